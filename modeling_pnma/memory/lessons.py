"""Taught sentences: a part of the memory that acts on the tag scores directly, with no training.

Each taught word stores how far the model was from its tag, and passes that on to similar words under the same lemma.
A vote for the tags themselves would also push where the model is already right, and costs several points of F1.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import layer_norm, one_hot

from ..errors import PnmaError
from ..frames import Frame
from ..records import Sentence
from ..roles.scores import RoleScores
from .store import sentence_id

LESSONS_FILE = "taught.safetensors"
# An entry weighs exp(-mean squared difference / _BANDWIDTH). Weights that sum to less than _LEAST_WEIGHT fade out.
_BANDWIDTH, _LEAST_WEIGHT = 0.15, 0.1
# That threshold doubles for a lemma that training saw this often: a few lessons should not outweigh it.
_WELL_KNOWN = 100
# The most that is added to a tag's score: for another sentence, and for the taught one itself.
_SIMILAR_BONUS, _EXACT_BONUS = 6.0, 100.0


@dataclass
class TaughtFrame:
    predicate: int
    roleset: str | None
    lemma: str | None
    # The lemma that the model gives this predicate. The frame speaks only to predicates that get the same.
    model_lemma: str
    tags: list[int]


@dataclass
class Lesson:
    id: str
    # Whether these are all of the sentence's predicates.
    complete: bool
    frames: list[TaughtFrame] = field(default_factory=list)
    words: list[str] | None = None


def _key(inputs: Tensor) -> Tensor:
    """From the stack's input, because its output has collapsed to the tag that the model believes in."""
    return layer_norm(inputs.float(), inputs.shape[-1:])


class Entries(NamedTuple):
    """The words of one taught frame."""

    keys: Tensor  # [words, size]
    errors: Tensor  # [words, tags] the right tag minus the model's probabilities

    @classmethod
    def of(cls, inputs: Tensor, beliefs: Tensor, tags: list[int]) -> "Entries":
        return cls(_key(inputs).half(), (one_hot(torch.tensor(tags), beliefs.shape[1]) - beliefs).half())


@dataclass
class TaughtWords:
    """The taught words under one lemma."""

    keys: Tensor  # [entries, size]
    errors: Tensor  # [entries, tags]
    tags: list[int]
    places: list[tuple[str, int, int]]  # lesson, predicate, word

    def weights(self, inputs: Tensor, times_trained: int) -> tuple[Tensor, Tensor]:
        """Each entry's weight for each word, and its distance, both [words, entries]."""
        distances = torch.cdist(_key(inputs), self.keys.to(inputs.device))
        closeness = (-distances.square() / (_BANDWIDTH * inputs.shape[1])).exp()
        return closeness / (
            closeness.sum(1, keepdim=True) + _LEAST_WEIGHT * (1 + times_trained / _WELL_KNOWN)
        ), distances


class Lessons:
    def __init__(self) -> None:
        self._lessons: dict[str, Lesson] = {}
        self._entries: dict[str, list[Entries]] = {}  # for each of a lesson's frames
        self._by_lemma: dict[str, TaughtWords] | None = None

    def __len__(self) -> int:
        return len(self._lessons)

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self._lessons.values())

    def of(self, sentence: Sentence) -> Lesson | None:
        return self._lessons.get(sentence_id(sentence.words)) if self._lessons else None

    def add(self, lesson: Lesson, entries: list[Entries]) -> None:
        """A complete lesson replaces an earlier one on its sentence; a partial one only the frames that it has."""
        earlier = self._lessons.pop(lesson.id, None)
        if earlier is not None and not lesson.complete:
            pairs = zip(earlier.frames + lesson.frames, self._entries[lesson.id] + entries, strict=True)
            latest = {frame.predicate: (frame, own) for frame, own in pairs}.values()
            lesson = Lesson(lesson.id, earlier.complete, [frame for frame, _ in latest], lesson.words)
            entries = [own for _, own in latest]
        self._lessons[lesson.id], self._entries[lesson.id], self._by_lemma = lesson, entries, None

    def remove(self, ids: Iterable[str]) -> None:
        ids = {ids} if isinstance(ids, str) else set(ids)
        if unknown := ids - self._lessons.keys():
            raise PnmaError(f"no taught sentence has the id {min(unknown)}")
        for id in ids:
            del self._lessons[id], self._entries[id]
        self._by_lemma = None

    def without_text(self) -> "Lessons":
        lessons = Lessons()
        for lesson in self:
            lessons.add(replace(lesson, words=None), self._entries[lesson.id])
        return lessons

    def _frames(self) -> Iterator[tuple[str, TaughtFrame, Entries]]:
        for id, lesson in self._lessons.items():
            yield from ((id, *pair) for pair in zip(lesson.frames, self._entries[id], strict=True))

    @property
    def by_lemma(self) -> dict[str, TaughtWords]:
        if self._by_lemma is None:
            members = defaultdict(list)
            for id, frame, entries in self._frames():
                members[frame.model_lemma].append((id, frame, entries))
            self._by_lemma = {
                lemma: TaughtWords(
                    torch.cat([entries.keys for _, _, entries in frames]).float(),
                    torch.cat([entries.errors for _, _, entries in frames]).float(),
                    [tag for _, frame, _ in frames for tag in frame.tags],
                    [(id, frame.predicate, word) for id, frame, _ in frames for word in range(len(frame.tags))],
                )
                for lemma, frames in members.items()
            }
        return self._by_lemma

    def corrected_predicates(
        self, sentences: Sequence[Sentence], given: Sequence[Sequence[int] | None], found: list[list[Frame]]
    ) -> list[list[Frame]]:
        """Gives taught sentences their taught predicates and senses. Predicates that the caller gave stay."""
        return [
            _as_taught(lesson, frames, finding=positions is None) if (lesson := self.of(sentence)) else frames
            for sentence, positions, frames in zip(sentences, given, found, strict=True)
        ]

    def corrected_scores(
        self, sentences: Sequence[Sentence], scores: RoleScores, training_counts: Counter[str]
    ) -> RoleScores:
        """Moves the tag scores towards the lessons. `training_counts` says how often training saw each lemma."""
        is_taught = torch.zeros(len(scores.frames), dtype=torch.bool, device=scores.logits.device)
        bias = torch.zeros_like(scores.logits, dtype=torch.float32)
        for row, ((number, frame), lemma) in enumerate(zip(scores.frames, scores.lemmas, strict=True)):
            length, lesson = len(sentences[number].words), self.of(sentences[number])
            taught = next((f for f in lesson.frames if f.predicate == frame.predicate), None) if lesson else None
            if taught is not None:
                bias[row, range(length), taught.tags], is_taught[row] = _EXACT_BONUS, True
            elif (words := self.by_lemma.get(lemma)) is not None:
                weights, _ = words.weights(scores.inputs[row, :length], training_counts[lemma])
                bias[row, :length] = _SIMILAR_BONUS * weights @ words.errors.to(bias.device)
        return replace(scores, bias=bias if scores.bias is None else scores.bias + bias, taught=is_taught)

    def save(self, path: Path) -> None:
        frames = [entries for _, _, entries in self._frames()]
        tensors = dict(zip(Entries._fields, map(torch.cat, zip(*frames, strict=True)), strict=False))
        save_file(tensors, path, {"lessons": json.dumps([asdict(lesson) for lesson in self], separators=(",", ":"))})

    @classmethod
    def load(cls, path: Path, migrate: Callable[[list[dict[str, Any]]], list[dict[str, Any]]]) -> "Lessons":
        lessons = cls()
        with safe_open(path, "pt") as file:
            stored = migrate(json.loads(file.metadata()["lessons"]))
            lengths = [len(frame["tags"]) for lesson in stored for frame in lesson["frames"]]
            columns = [file.get_tensor(name).clone().split(lengths) if lengths else () for name in Entries._fields]
        entries = map(Entries, *columns)
        for lesson in stored:
            frames = [TaughtFrame(**frame) for frame in lesson["frames"]]
            lessons.add(
                Lesson(lesson["id"], lesson["complete"], frames, lesson["words"]), [next(entries) for _ in frames]
            )
        return lessons


def _as_taught(lesson: Lesson, found: list[Frame], finding: bool) -> list[Frame]:
    frames = {} if finding and lesson.complete else {frame.predicate: frame for frame in found}
    for taught in lesson.frames:
        if finding or taught.predicate in frames:
            own = next((frame for frame in found if frame.predicate == taught.predicate), Frame(taught.predicate))
            roleset, lemma = (taught.roleset, taught.lemma) if taught.roleset else (own.roleset, own.lemma)
            frames[taught.predicate] = Frame(taught.predicate, roleset, score=1.0, lemma=lemma or taught.model_lemma)
    return [frames[position] for position in sorted(frames)]
