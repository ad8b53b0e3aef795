"""The model that users call: labelling, explaining, teaching, saving and loading."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import PreTrainedConfig

from .configuration import FORMAT_VERSION, PnmaConfig, checked_precision
from .embedding.encoder import TransformerEncoder
from .errors import PnmaError
from .hub.checkpoint import CONFIG_FILE, HUB_OPTIONS, TOKENIZER_FILE, staged, verified_files
from .hub.export import AUTO_MAP, CODE_FILE, PIPELINE_ENTRY, shipped_code
from .hub.packing import unpacked
from .hub.publishing import push
from .hub.storage import read_parts, read_weights, write_parts
from .labelling import OnRefusal, Request, check_requests, label_stream, role_scores, word_requests
from .memory.comparison import Comparison, compare_frames
from .memory.explanation import Explainer, Explanation, fill_in_words
from .memory.teaching import add_lessons
from .memory.trained import NO_UNLABELLED_TEXT
from .network import PnmaNetwork
from .predicates.vocabulary import VOCABULARY_FILE, Vocabulary
from .records import Sentence
from .roles.scores import RoleScores
from .text.splitting import split_text


class PnmaModel(PnmaNetwork):
    """A semantic role labeller. `label` takes text, `label_words` words, and `label_sentences` a stream of records."""

    def label(self, text: str, *, memory: bool | None = None) -> list[Sentence]:
        """Splits text into sentences and finds their frames. `memory` overrides the checkpoint's default."""
        if not isinstance(text, str):
            raise PnmaError('label takes one string: label("She left."). For words use label_words([["She", "left"]])')
        return list(self.label_sentences(split_text(text, self.config.language), memory=memory))

    def label_words(
        self,
        sentences: Iterable[Sequence[str]],
        predicates: Iterable[Sequence[int] | None] | None = None,
        *,
        memory: bool | None = None,
    ) -> list[Sentence]:
        """Finds the frames of sentences given as words, for the predicates at the given positions or for its own."""
        return list(self._label(word_requests(sentences, predicates), memory))

    def label_sentences(
        self,
        sentences: Iterable[Sentence],
        *,
        find_predicates: bool = False,
        memory: bool | None = None,
        on_refusal: OnRefusal | None = None,
    ) -> Iterator[Sentence]:
        """Labels a stream of records in order. Those whose predicates are marked keep them.

        A sentence past the limits raises, or goes to `on_refusal` and comes back with `coverage` "none".
        """
        requests = (
            (s, None if find_predicates or (s.coverage == "none" and not s.frames) else s.predicates) for s in sentences
        )
        return self._label(requests, memory, on_refusal)

    def _label(
        self, requests: Iterable[Request], memory: bool | None, on_refusal: OnRefusal | None = None
    ) -> Iterator[Sentence]:
        """`memory` is users' one switch: True or False for both the trained memory and the lessons, or the default."""
        if memory:
            self._require_memory()
        switches = {"use_memory": self.uses_memory(memory), "use_lessons": memory is not False and bool(self.lessons)}
        return label_stream(self.eval() if self.training else self, requests, on_refusal, **switches)

    def uses_memory(self, memory: bool | None = None) -> bool:
        """Whether labelling with this `memory` argument consults the trained memory."""
        return self.memory is not None and (self.config.use_memory if memory is None else memory)

    def _require_memory(self) -> None:
        if self.memory is None and not self.lessons:
            raise PnmaError("this model has no memory: give it one with adapt.py")

    def _scores(self, annotated: Sequence[Sentence]) -> Iterator[RoleScores]:
        check_requests(self, annotated)
        return role_scores(self.eval(), annotated)

    def compare(self, sentences: Sequence[Sentence]) -> Iterator[Comparison]:
        """Decodes each frame that the sentences have with and without the trained memory, in no particular order."""
        self._require_memory()
        return compare_frames(sentences, self._scores(sentences), self.tagger, self.memory, self.calibration)

    def explain(
        self, sentences: Iterable[Sentence], corpus: Iterable[Sentence] = (), *, examples: int = 3
    ) -> list[list[Explanation]]:
        """For each labelled sentence, the nearest stored examples to each argument. `corpus` supplies their words."""
        sentences, store = list(sentences), None if self.memory is None else self.memory.store
        explainer = Explainer(self.scheme, store, self.lessons, self.vocabulary.lexicon.lemma_totals, max(examples, 0))
        explanations = explainer.explain(sentences, self.compare(sentences))
        taught = {lesson.id: lesson.words for lesson in self.lessons if lesson.words}
        fill_in_words(explanations, taught | self.texts, corpus)
        return explanations

    def teach(self, sentences: Iterable[Sentence], *, store_text: bool = False) -> list[str]:
        """Adds annotated sentences to the lessons, which leaves the weights as they are, and returns their ids."""
        sentences = list(sentences)
        return add_lessons(self.lessons, sentences, self._scores(sentences), self.tagger, store_text)

    def add_unlabelled(self, sentences: Iterable[Sentence]) -> int:
        """Adds the states of plain sentences to a memory of states, as the paper suggests. Returns how many."""
        if self.memory is None:
            raise PnmaError(NO_UNLABELLED_TEXT)

        def batches() -> Iterator[tuple[list[Sentence], RoleScores]]:
            found = list(self.label_sentences(sentences, find_predicates=True, memory=False))
            yield from ((found, scores) for scores in role_scores(self, found))

        return self.memory.add_unlabelled(batches())

    def forget(self, ids: Iterable[str]) -> None:
        """Takes taught sentences out again. `lessons` lists them."""
        self.lessons.remove(ids)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Writes weights, memory, vocabulary, tokenizer, code, card and config. No file is left half written."""
        if kwargs.get("push_to_hub"):
            raise PnmaError("save first, then call push_to_hub(repo_id), which uploads the memory too")
        if not kwargs.get("is_main_process", True):
            return
        self.config.custom_pipelines, self.config.auto_map = PIPELINE_ENTRY, AUTO_MAP
        with staged(Path(save_directory)) as folder:
            super().save_pretrained(folder, *args, **kwargs)
            if isinstance(self.embedder.encoder, TransformerEncoder):
                self.embedder.encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
            (folder / CODE_FILE).write_text(shipped_code(), encoding="utf-8", newline="\n")
            write_parts(self, folder)

    def push_to_hub(self, repo_id: str, *, with_text: bool = False, tags: Sequence[str] = (), **options: Any) -> str:
        """Uploads the checkpoint in one commit. A new repo is private, and stored sentences stay here, by default."""
        published = copy.copy(self)
        published.model_tags = [*(self.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
        if not with_text:
            published.texts, published.lessons = {}, self.lessons.without_text()
        return push(published, repo_id, **options)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **kwargs: Any) -> Any:
        """Loads a folder or a Hub repo, and refuses one with a missing, damaged or foreign file."""
        source = pretrained_model_name_or_path
        hub_options = {name: kwargs[name] for name in HUB_OPTIONS if kwargs.get(name) is not None}
        config = kwargs.get("config")
        # As remote code, the config's class comes from another copy of its module.
        if not isinstance(config, PreTrainedConfig):
            config = PnmaConfig.from_pretrained(config or source, **hub_options)
        files = verified_files(source, config.files, **hub_options)
        wants_report = kwargs.get("output_loading_info", False)
        config.precision = checked_precision(kwargs.pop("precision", config.precision))
        kwargs.setdefault("use_kernels", False)  # Transformers would fetch GPU kernels, which are code, from the Hub
        kwargs |= {
            "vocabulary": Vocabulary.load(files[VOCABULARY_FILE]),
            "tokenizer": Tokenizer.from_file(str(files[TOKENIZER_FILE])) if TOKENIZER_FILE in files else None,
            "use_safetensors": True,
            "output_loading_info": True,
            "ignore_mismatched_sizes": True,  # reported below, with the file's name
        }
        config, format_version = copy.deepcopy(config), config.format_version
        config.format_version = FORMAT_VERSION
        kwargs |= {"config": config, "state_dict": read_weights(files, format_version)}
        if config.encoder_digest:
            kwargs |= unpacked(config, kwargs["state_dict"], hub_options)
        model, report = super().from_pretrained(None, **kwargs)
        for kind in ("missing", "unexpected", "mismatched"):
            if keys := sorted(map(str, report[f"{kind}_keys"])):
                raise PnmaError(f"{source}: model.safetensors does not fit {CONFIG_FILE}: {kind} {keys[0]}")
        read_parts(model, source, files, format_version, hub_options)
        return (model, report) if wants_report else model
