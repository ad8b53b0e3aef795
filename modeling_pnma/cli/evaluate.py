"""`pnma evaluate`: a model's score on an annotated corpus."""

import argparse
from typing import TYPE_CHECKING

from dataset_scripts.calibration import calibration_error

from ..errors import PnmaError
from ..output.progress import with_progress
from ..records import Sentence
from .models import add_corpus_arguments, add_labelling_arguments, load_model, read_corpus
from .score import has_senses, report

if TYPE_CHECKING:
    from ..model import PnmaModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_corpus_arguments(parser)
    add_labelling_arguments(parser)
    add("--senses", action="store_true", help="for heads, make the main score the official one, with senses")
    add("--against", metavar="MODEL", help="compare by paired bootstrap with another model, or with 'no-memory'")
    add("--json", action="store_true", help="print one JSON object instead of the table")


def run(arguments: argparse.Namespace) -> None:
    gold = read_corpus(arguments)

    from ..labelling import check_requests  # imports torch

    def label(model: "PnmaModel", memory: bool | None) -> list[Sentence]:
        # What gold does not annotate is not scored, so it is not labelled either.
        wanted = [sentence for sentence in gold if sentence.coverage != "none"]
        check_requests(model, wanted)
        # The input is counted, because the output comes in bursts.
        counted = with_progress(wanted, len(wanted))
        labelled = model.label_sentences(counted, find_predicates=arguments.find_predicates, memory=memory)
        return [sentence if sentence.coverage == "none" else next(labelled) for sentence in gold]

    model = load_model(arguments.model, arguments.device, arguments.precision)
    system, other = label(model, arguments.memory), None
    if arguments.senses and not has_senses(system):
        raise PnmaError("this model predicts no senses, so --senses has nothing to score")
    if arguments.against == "no-memory":
        other = label(model, False)
    elif arguments.against:
        other = label(load_model(arguments.against, arguments.device, arguments.precision), None)
    found_any = any(frame.arguments for sentence in system if sentence.coverage != "none" for frame in sentence.frames)
    extra = {
        "memory": model.uses_memory(arguments.memory),
        "gold_predicates": not arguments.find_predicates,
        "calibration_error": calibration_error(gold, system) if found_any else None,
    }
    report(gold, system, other, senses=arguments.senses, as_json=arguments.json, extra=extra)
