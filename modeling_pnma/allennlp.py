"""A stand-in for AllenNLP's SRL predictor, so that an old program changes only its import and its path."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import load
from .errors import PnmaError
from .predicates.verbs import verb_frames
from .records import Sentence
from .text.grouping import label_groups
from .views.allennlp import to_allennlp

if TYPE_CHECKING:
    from .model import PnmaModel

JsonDict = dict[str, Any]

# Each verb has a tag for every word, so a result grows with the square of its text.
MAX_RESULT_WORDS = 5000


class Predictor:
    """Gives one result for each input: `{"verbs": [{"verb", "description", "tags"}], "words": [...]}`."""

    def __init__(self, model: "PnmaModel") -> None:
        self.model = model
        self.cuda_device = (model.device.index or 0) if model.device.type == "cuda" else -1

    @classmethod
    def from_path(
        cls,
        archive_path: str | os.PathLike[str] = "starter",
        predictor_name: str | None = None,
        cuda_device: int = -1,
        *allennlp_arguments: Any,
        **allennlp_options: Any,
    ) -> "Predictor":
        """Loads "starter", a checkpoint's folder or a Hub repo, onto the GPU with that number or with -1 the CPU.

        AllenNLP's other arguments chose its reader and plugins. They are accepted and have no effect.
        """
        if os.fspath(archive_path).lower().endswith((".tar.gz", ".tgz")):
            raise PnmaError(
                f'{archive_path}: AllenNLP\'s archives do not load here; use Predictor.from_path("starter")'
            )
        return cls(load(archive_path, device="cpu" if cuda_device < 0 else f"cuda:{cuda_device}"))

    def predict(self, sentence: str) -> JsonDict:
        """The result for a text. Several sentences are labelled one by one and come back as one result."""
        return self.predict_json({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> JsonDict:
        """The result for one sentence whose words are given."""
        if isinstance(tokenized_sentence, str):
            raise PnmaError('predict_tokenized takes words, as in ["She", "left", "."]. For text use predict')
        return allennlp_result(self.model.label_words([tokenized_sentence]), self.model)

    def predict_json(self, inputs: Mapping[str, Any]) -> JsonDict:
        """The result for `{"sentence": text}`."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, Any]]) -> list[JsonDict]:
        """One result for each `{"sentence": text}`, in order. This is much faster than one call for each."""
        splitter, texts = self.model.splitter(), []
        for number, item in enumerate(inputs):
            if not isinstance(item, Mapping) or not isinstance(item.get("sentence"), str):
                raise PnmaError(f'input {number} must hold a string, as in {{"sentence": "She left."}}')
            texts.append(splitter.split(item["sentence"]))
            if cause := too_long_for_a_result(texts[-1]):
                raise PnmaError(f"input {number}: {cause}")
            if notice := next((sentence.notice for sentence in texts[-1] if sentence.notice), None):
                warnings.warn(f"input {number} has a sentence that gets no verbs: {notice}", stacklevel=2)
        return [allennlp_result(text, self.model) for text in label_groups(texts, self.model.label_sentences)]

    def load_line(self, line: str) -> JsonDict:
        """Reads one input from a line of JSON."""
        return json.loads(line)

    def dump_line(self, outputs: JsonDict) -> str:
        """Writes one result as a line of JSON."""
        return json.dumps(outputs) + "\n"


def too_long_for_a_result(sentences: Sequence[Sentence]) -> str | None:
    """Why these sentences cannot be one result, or None if they can."""
    if sum(len(sentence.words) for sentence in sentences) <= MAX_RESULT_WORDS:
        return None
    return f"the text has more than the {MAX_RESULT_WORDS:,} words that one AllenNLP result may have; split it"


def allennlp_result(sentences: Sequence[Sentence], model: "PnmaModel") -> JsonDict:
    """One text's labelled sentences as one result. For English it has only the verbs' frames, as AllenNLP's had."""
    lexicon = model.vocabulary.lexicon
    # Without the frame files' parts of speech, nothing tells a verb from a noun.
    if model.config.language == "en" and lexicon.aliases:
        sentences = [verb_frames(sentence, lexicon) for sentence in sentences]
    return to_allennlp(sentences)
