"""The `semantic-role-labeling` pipeline."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from transformers import Pipeline

from .errors import PnmaError
from .records import Sentence
from .text.splitting import split_text


class SemanticRolePipeline(Pipeline):
    """A text gives a list of sentences as dicts. A list of texts gives a list of those; other iterables a stream."""

    _load_tokenizer = False
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Pipelines pick Apple's GPU by default, and it lacks the float64 that the CRF sums in.
        if self.model.device.type == "mps":
            self.device = self.model.cpu().device

    def _sanitize_parameters(self, memory: bool | None = None, **others: Any) -> tuple[dict[str, Any], ...]:
        return {}, {} if memory is None else {"memory": memory}, {}

    def __call__(
        self, inputs: Any, *, memory: bool | None = None, batch_size: int | None = None, field: str = "text"
    ) -> Any:
        """A dataset's rows have their text under `field`. `batch_size` has no effect: the model batches by length."""
        options = self._forward_params | self._sanitize_parameters(memory)[1]
        one = isinstance(inputs, str | Mapping)
        texts = (_text_of(item, field) for item in ([inputs] if one else inputs))
        results = map(self.postprocess, self._forward(map(self.preprocess, texts), **options))
        return next(results) if one else list(results) if isinstance(inputs, list | tuple) else results

    def preprocess(self, text: str) -> list[Sentence]:
        return split_text(text, self.model.config.language)

    def _forward(self, texts: Iterable[list[Sentence]], memory: bool | None = None) -> Iterator[list[Sentence]]:
        """All texts' sentences go through the model as one stream, and are dealt back to their texts."""
        counts: deque[int] = deque()

        def sentences() -> Iterator[Sentence]:
            for text in texts:
                counts.append(len(text))
                yield from text

        labelled: list[Sentence] = []
        for sentence in self.model.label_sentences(sentences(), memory=memory):
            while counts[0] == len(labelled):
                counts.popleft()
                yield labelled
                labelled = []
            labelled.append(sentence)
        for _ in counts:
            yield labelled
            labelled = []

    def postprocess(self, sentences: list[Sentence]) -> list[dict[str, Any]]:
        return [sentence.to_dict() for sentence in sentences]


def _text_of(item: Any, field: str) -> str:
    text = item.get(field) if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise PnmaError(f"the pipeline takes strings, or rows with a string under {field!r}, not {type(item).__name__}")
    return text
