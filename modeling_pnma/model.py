"""The model that users call: labelling, explaining, teaching, saving and loading."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any, Literal

from .correcting.preview import Change, changed_frames
from .correcting.review import Doubt, Reviewer
from .correcting.teaching import LessonInput, read_lesson_inputs, taught_lessons
from .errors import PnmaError
from .hub.loading import load_checkpoint
from .hub.packing import Packing, packing_of
from .hub.publishing import push
from .hub.saving import save_checkpoint, update_lessons
from .labelling import OnRefusal, Request, check_requests, checked_records, label_stream, role_scores, word_requests
from .memory.comparison import Comparison, compare_frames
from .memory.explanation import Example, Explainer, Explanation, MissingRole, fill_in_words
from .memory.lessons.collection import Lessons
from .memory.missing import find_candidates, with_candidates
from .memory.store import sentence_id
from .memory.trained import NO_UNLABELLED_TEXT
from .network import PnmaNetwork
from .records import Sentence
from .roles.scores import RoleScores
from .text.columns import texts_and_columns
from .text.grouping import label_groups
from .text.splitting import Splitter
from .views.dataframe import events_dataframe
from .views.events import event_columns
from .views.notebook import SentenceList


class PnmaModel(PnmaNetwork):
    """A semantic role labeller. `label` takes text, `label_words` words, and `label_sentences` a stream of records."""

    # How the encoder is made from a published one, if the model was loaded or saved packed.
    packing: Packing | None = None

    def label(self, text: str, *, lines: bool | None = None, memory: bool | None = None) -> list[Sentence]:
        """Splits text into sentences and finds their frames.

        `lines` says whether each line end ends a sentence; left out, the text decides. `memory` overrides the
        checkpoint's default. A sentence that is clearly in another language gets a `notice` and no frames.
        """
        if not isinstance(text, str):
            raise PnmaError('label takes one string: label("She left."). For words use label_words([["She", "left"]])')
        return SentenceList(self.label_sentences(self.splitter(lines).split(text), memory=memory))

    def label_texts(
        self, texts: Iterable[str], *, lines: bool | None = None, memory: bool | None = None
    ) -> Iterator[list[Sentence]]:
        """Yields what `label` gives for each text, lazily and in order. Short texts share batches, which is faster."""
        splitter = self.splitter(lines)

        def split(text: str) -> list[Sentence]:
            if isinstance(texts, str) or not isinstance(text, str):
                raise PnmaError('label_texts takes several strings: label_texts(["She left.", "He stayed."])')
            return splitter.split(text)

        return label_groups(
            map(split, texts if isinstance(texts, Iterable) else [texts]), partial(self.label_sentences, memory=memory)
        )

    def events(self, data: Any, field: str = "text", *, lines: bool | None = None, memory: bool | None = None) -> Any:
        """Turns a table of texts into a pandas DataFrame with one row for each event, beside the table's own columns.

        `data` is a DataFrame, a Dataset, or a list of strings or dicts. `field` names the column that holds the text.
        """
        columns = event_columns(self.config.roles)
        texts, own = texts_and_columns(data, field, taken={"record", *columns})
        return events_dataframe(self.label_texts(texts, lines=lines, memory=memory), own, columns)

    def splitter(self, lines: bool | None = None) -> Splitter:
        """What splits raw text into sentences for this model, and checks their language."""
        return Splitter(self.config.language, lines, self.config.check_language)

    def label_words(
        self,
        sentences: Iterable[Sequence[str]],
        predicates: Iterable[Sequence[int] | None] | None = None,
        *,
        memory: bool | None = None,
    ) -> list[Sentence]:
        """Finds the frames of sentences given as words, for the predicates at the given positions or for its own."""
        return SentenceList(self._label(word_requests(sentences, predicates), memory))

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
        return self._label(_requests(sentences, find_predicates), memory, on_refusal)

    def _label(
        self, requests: Iterable[Request], memory: bool | None, on_refusal: OnRefusal | None = None
    ) -> Iterator[Sentence]:
        return label_stream(self.eval() if self.training else self, requests, on_refusal, **self._switches(memory))

    def _switches(self, memory: bool | None) -> dict[str, Any]:
        """`memory` is users' one switch: True or False for both the trained memory and the lessons, or the default."""
        if memory is not None and not isinstance(memory, bool):
            raise PnmaError(f"memory must be True, False or None, not {memory!r}")
        if memory:
            self._require_memory()
        return {"use_memory": self.uses_memory(memory), "use_lessons": memory is not False and bool(self.lessons)}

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
        sentences = list(checked_records(sentences))
        explanations = self._explainer(examples).explain(sentences, self.compare(sentences))
        self._fill_in_words([example for own in explanations for one in own for example in one.examples], corpus)
        return explanations

    def explain_missing(
        self,
        sentences: Iterable[Sentence],
        role: str | None = None,
        corpus: Iterable[Sentence] = (),
        *,
        examples: int = 3,
        memory: bool | None = None,
    ) -> list[list[MissingRole]]:
        """For each labelled sentence, why its frames lack `role`, or else the numbered roles of their rolesets.

        `memory` should be what the sentences were labelled with.
        """
        sentences, explainer = list(checked_records(sentences)), self._explainer(examples)
        missing = explainer.missing_roles(sentences, role, self.config.least_score)
        consulted = self.memory if self.uses_memory(memory) else None
        batches = self._scores(sentences)
        find_candidates(missing, sentences, batches, self.tagger, consulted, self.config.temperature)
        if examples > 0 and (self.memory is not None or self.lessons):
            explainer.add_examples(missing, self.compare(with_candidates(missing, sentences)))
        self._fill_in_words([e for own in missing for one in own for e in one.examples + one.role_examples], corpus)
        return missing

    def _explainer(self, examples: int) -> Explainer:
        return Explainer(self.scheme, self.memory, self.lessons, self.vocabulary.lexicon, max(examples, 0))

    def _fill_in_words(self, examples: list[Example], corpus: Iterable[Sentence]) -> None:
        if examples:
            own = {lesson.id: lesson.words for lesson in self.lessons if lesson.words} | self.texts
            fill_in_words(examples, own, self.public_texts, corpus)

    def teach(self, sentences: Iterable[LessonInput] | LessonInput, *, store_text: bool = False) -> list[str]:
        """Adds annotated sentences to the lessons, which leaves the weights as they are, and returns their ids.

        Each is a line such as "[ARG0: She] [V: left] .", a dict or a `Sentence`. If one is refused, none is taught.
        """
        records = read_lesson_inputs(self, sentences)
        self.lessons = taught_lessons(self, records, store_text)
        return [sentence_id(record.words) for record in records]

    def preview(
        self, lessons: Iterable[LessonInput] | LessonInput, sentences: Iterable[Sentence], **options: Any
    ) -> list[Change]:
        """The other frames of `sentences` that teaching `lessons` would change. It takes `label_sentences`' options."""
        pupil = copy.copy(self)
        pupil.teach(lessons)
        return list(pupil.changes_since(self.lessons, sentences, **options))

    def changes_since(self, earlier: Lessons, sentences: Iterable[Sentence], **options: Any) -> Iterator[Change]:
        """The untaught frames of `sentences` that differ from what the model gives with the `earlier` lessons."""
        former, (first, second) = (
            copy.copy(self),
            tee(self.lessons.affected(checked_records(sentences), earlier, self.vocabulary.lexicon)),
        )
        former.lessons = earlier
        # A refused sentence is reported once.
        quiet: dict[str, Any] = options | {"on_refusal": options.get("on_refusal") and (lambda _: None)}
        before, after = former.label_sentences(first, **quiet), self.label_sentences(second, **options)
        return changed_frames(before, after, self.lessons)

    def review(
        self,
        sentences: Iterable[Sentence],
        limit: int | None = None,
        *,
        find_predicates: bool = False,
        memory: bool | None = None,
        on_refusal: OnRefusal | None = None,
    ) -> list[Doubt]:
        """The untaught frames that `label_sentences` would give, and near misses, with the most doubtful first."""
        switches = self._switches(memory)
        reviewer, requests = Reviewer(self, limit, **switches), _requests(sentences, find_predicates)
        for _ in label_stream(self.eval(), requests, on_refusal, on_pass=reviewer.watch, **switches):
            pass
        return reviewer.most_doubtful()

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
        self.lessons = self.lessons.without(ids)

    def save_pretrained(
        self,
        save_directory: str | os.PathLike[str],
        is_main_process: bool = True,
        *,
        packed: bool | Literal["auto"] = False,
        push_to_hub: bool = False,
        **options: Any,
    ) -> None:
        """Saves the model into a folder, of which only an earlier checkpoint's files are replaced.

        A `packed` checkpoint names its encoder and does not hold it; "auto" packs a model that was loaded packed, if
        it still can be. With `push_to_hub`, the `options` are `repo_id` and those of that method.
        """
        if not is_main_process:
            return
        folder = Path(save_directory)
        if packed == "auto":
            try:
                self.packing = self.packing and packing_of(self, self.packing)
            except PnmaError:  # its encoder has been fully tuned since
                self.packing = None
        elif packed:
            self.packing = packing_of(self, self.packing)
        saving = {key: value for key, value in options.items() if not push_to_hub or key == "max_shard_size"}
        save_checkpoint(self, folder, self.packing if packed else None, **saving)
        if push_to_hub:
            self.push_to_hub(options.pop("repo_id", folder.resolve().name), **options)

    def save_lessons(self, save_directory: str | os.PathLike[str]) -> None:
        """Saves a model in which only the lessons have changed since it was loaded or last saved.

        If the folder holds that checkpoint, its large files stay. Otherwise this is saving with `packed="auto"`.
        """
        if not update_lessons(self, Path(save_directory)):
            self.save_pretrained(save_directory, packed="auto")

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        """Uploads the checkpoint in one commit, and returns the commit's address.

        A new repo is private unless `private=False`, and stored sentences stay here unless `with_text=True`. It also
        takes `revision`, `replace_card`, `tags`, `token`, `create_pr`, `commit_message` and `commit_description`.
        """
        return push(self, repo_id, **options)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Any:
        """Loads a folder or a Hub repo. An option that is named as a setting, such as `least_score`, overrides it."""
        model, report, packing = load_checkpoint(super().from_pretrained, pretrained_model_name_or_path, **options)
        model.packing = packing
        return (model, report) if options.get("output_loading_info") else model


def _requests(sentences: Iterable[Sentence], find_predicates: bool) -> Iterator[Request]:
    return (
        (s, None if find_predicates or (s.coverage == "none" and not s.frames) else s.predicates)
        for s in checked_records(sentences)
    )
