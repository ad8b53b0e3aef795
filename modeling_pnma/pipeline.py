"""The `semantic-role-labeling` pipeline."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration import Precision
from .embedding.layout import fill_batches
from .errors import PnmaError
from .frames import Argument, Frame
from .model import PnmaModel
from .records import Sentence

PIPELINE_TASK = "semantic-role-labeling"
_CALL_OPTIONS: dict[str, Any] = {"field": str, "batch_size": int, "lines": bool, "memory": bool}


class _TypedResults(list[list[dict[str, Any]]]):
    """The results for a list of texts. It tells Arrow its type, which a batch without frames would not show."""

    def __arrow_array__(self, type: Any = None) -> Any:
        pyarrow = sys.modules["pyarrow"]  # the caller; importing it would make every checkpoint require it
        frame = Frame(0, "", [Argument("", (0, 1), 1.0, "", head=0)], 1.0, "", roleset_score=1.0)
        without_nulls = Sentence(["a"], [frame], lemmas=[""], pos=[""], offsets=[(0, 1)], text="a", notice="")
        return pyarrow.array(list(self), type or pyarrow.array([[without_nulls.to_dict()]]).type)


class SemanticRolePipeline(Pipeline):
    """A text gives a list of sentences as dicts. A list of texts gives a list of those; other iterables a stream."""

    _load_tokenizer = False
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False

    def __init__(
        self,
        model: PnmaModel,
        *,
        task: str = PIPELINE_TASK,
        device: Any = None,
        precision: Precision | None = None,
        dtype: Any = "auto",
        local_files_only: bool = False,
        **defaults: Any,
    ) -> None:
        """Wraps a model.

        `defaults` are options of a call. `pipeline` passes on `dtype` and `local_files_only` after loading.
        """
        if dtype not in (None, "auto") and str(dtype).removeprefix("torch.") != str(model.dtype).removeprefix("torch."):
            raise PnmaError(f'the model is already loaded, so dtype cannot be {dtype}: use precision="bf16" or "int8"')
        self.defaults = self._sanitize_parameters(**defaults)[1]
        super().__init__(model, task=task, device=device)
        # Pipelines pick Apple's GPU by default, and it lacks the float64 that the CRF sums in.
        if model.device.type == "mps":
            self.device = model.cpu().device
        if precision is not None:
            model.set_precision(precision)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        for name, value in options.items():
            if name not in _CALL_OPTIONS:
                known = f"a call takes {', '.join(_CALL_OPTIONS)}; pipeline() also takes precision and device"
                raise PnmaError(f"the pipeline cannot take {name} here: {known}")
            if value is not None and ((type(value) is int and value < 1) or type(value) is not _CALL_OPTIONS[name]):
                raise PnmaError(f"the pipeline's {name} cannot be {value!r}")
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """Labels texts. `field` names the text in a row; `lines` and `memory` are those of `PnmaModel.label`.

        `batch_size` is the most texts that are labelled together. Without it the model batches by length.
        """
        options = self.defaults | self._sanitize_parameters(**options)[1]
        field, batch_size = options.pop("field", "text"), options.pop("batch_size", None)
        one = isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable)
        texts = (self.preprocess(item, field) for item in ([inputs] if one else inputs))
        batches = [texts] if batch_size is None else fill_batches(texts, lambda _: 1, batch_size)
        labelled = (text for batch in batches for text in self._forward(batch, **options))
        results = map(self.postprocess, labelled)
        return next(results) if one else _TypedResults(results) if isinstance(inputs, list | tuple) else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """Saves the model, whose checkpoint holds the pipeline's code too."""
        self.model.save_pretrained(save_directory, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        """Uploads the model as `PnmaModel.push_to_hub` does: privately and without stored text, by default."""
        return self.model.push_to_hub(repo_id, **options)

    def preprocess(self, item: Any, field: str) -> str:
        text = item.get(field) if isinstance(item, Mapping) else item
        if not isinstance(text, str):
            found = type(item).__name__
            raise PnmaError(f"the pipeline takes strings, or rows with a string under {field!r}, not {found}")
        return text

    def _forward(self, texts: Iterable[str], **options: Any) -> Iterator[list[Sentence]]:
        return self.model.label_texts(texts, **options)

    def postprocess(self, sentences: list[Sentence]) -> list[dict[str, Any]]:
        return [sentence.to_dict() for sentence in sentences]


# With this, `pipeline` takes a model that is already loaded. A checkpoint's name finds the class through its config.
if PIPELINE_TASK not in PIPELINE_REGISTRY.get_supported_tasks():
    PIPELINE_REGISTRY.register_pipeline(PIPELINE_TASK, SemanticRolePipeline, AutoModel, type="text")
