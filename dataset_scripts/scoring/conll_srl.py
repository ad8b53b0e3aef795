"""The scores as an `evaluate` metric: `evaluate.load(dataset_scripts.scoring.METRIC_PATH)`."""

from collections.abc import Iterator
from typing import Any

import datasets
import evaluate

from dataset_scripts.scoring import score

# Absolute, because `evaluate` runs a copy of this file from its own cache.
from modeling_pnma.errors import PnmaError, SentenceError
from modeling_pnma.records import Sentence

_INPUTS = """
Args:
    predictions, references: sentences, each as `Sentence.to_dict()`, a JSON Lines object or a dataset's row.
    senses: for heads, whether the headline is the official score, which counts predicate senses.
Returns:
    What `pnma score --json` prints: `name`, `precision`, `recall` and `f1` in percent, counts, and each role's score.
"""


class ConllSrl(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Semantic role labelling: the CoNLL-2005 score for spans, the CoNLL-2009 score for heads.",
            citation="",
            inputs_description=_INPUTS,
            # Not the corpus's typed columns, because `evaluate` refuses a null in a column of strings.
            features=datasets.Features({"predictions": datasets.Json(), "references": datasets.Json()}),
        )

    def _compute(
        self, predictions: list[dict[str, Any]], references: list[dict[str, Any]], senses: bool = False
    ) -> dict[str, Any]:
        return score(_sentences(references, "references"), _sentences(predictions, "predictions"), senses).to_dict()


def _sentences(objects: list[dict[str, Any]], name: str) -> Iterator[Sentence]:
    for index, fields in enumerate(objects):
        try:
            yield Sentence.from_dict(fields)
        except SentenceError as error:
            raise PnmaError(f"{name}[{index}]: {error}") from None
