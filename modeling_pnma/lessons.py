"""Taught sentences: a part of the memory whose annotation acts on the tag scores directly, with no training."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from .errors import PnmaError
from .layout import Layout
from .lexicon import lexicon_key
from .memory import sentence_id
from .records import Frame, Sentence

LESSONS_FILE = "taught.safetensors"
# An entry's weight is exp(-mean squared difference / _REACH), and fades out once the weights sum to less than _DOUBT.
_REACH, _DOUBT = 0.15, 0.1
# What the vote adds to a tag's score: for another sentence, and for the taught one itself.
_ADVICE, _ORDER = 5.0, 100.0


@dataclass
class TaughtFrame:
    predicate: int
    roleset: str | None
    lemma: str | None
    # The lemma that the model gives this predicate. The frame speaks only to predicates that get the same.
    topic: str
    tags: list[int]


@dataclass
class Lesson:
    id: str
    # Whether these are all of the sentence's predicates.
    complete: bool
    frames: list[TaughtFrame] = field(default_factory=list)
    words: list[str] | None = None


@dataclass
class Topic:
    """The taught words under one lemma."""

    keys: Tensor  # [entries, size]
    tags: Tensor  # [entries]
    places: list[tuple[str, int, int]]  # lesson, predicate, word

    def weights(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Each entry's share of each word's vote, and its distance, both [words, entries]."""
        distances = torch.cdist(states.float(), self.keys.to(states.device))
        closeness = (-distances.square() / (_REACH * states.shape[1])).exp()
        return closeness / (closeness.sum(1, keepdim=True) + _DOUBT), distances


def topic_of(frame: Frame, sentence: Sentence) -> str:
    """For a frame that the model made."""
    return frame.lemma or lexicon_key(sentence.words[frame.predicate])


class Lessons:
    def __init__(self) -> None:
        self._lessons: dict[str, Lesson] = {}
        self._keys: dict[str, Tensor] = {}  # "lesson/predicate" -> [words, size]
        self._topics: dict[str, Topic] | None = None

    def __len__(self) -> int:
        return len(self._lessons)

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self._lessons.values())

    def __getitem__(self, id: str) -> Lesson:
        return self._lessons[id]

    def of(self, sentence: Sentence) -> Lesson | None:
        return self._lessons.get(sentence_id(sentence.words)) if self._lessons else None

    def add(self, lesson: Lesson, keys: Sequence[Tensor]) -> None:
        """A complete lesson replaces an earlier one on its sentence; a partial one only the frames that it has."""
        earlier = self._lessons.pop(lesson.id, None)
        if earlier is not None and not lesson.complete:
            frames = {frame.predicate: frame for frame in earlier.frames + lesson.frames}
            merged = Lesson(lesson.id, earlier.complete, [frames[at] for at in sorted(frames)], lesson.words)
        else:
            merged = lesson
        self._lessons[lesson.id] = merged
        self._keys |= {f"{lesson.id}/{f.predicate}": k.half().cpu() for f, k in zip(lesson.frames, keys, strict=True)}
        self._topics = None

    def remove(self, ids: Iterable[str]) -> None:
        ids = set(ids)
        if unknown := ids - self._lessons.keys():
            raise PnmaError(f"no taught sentence has the id {min(unknown)}")
        self._lessons = {id: lesson for id, lesson in self._lessons.items() if id not in ids}
        self._keys = {name: keys for name, keys in self._keys.items() if name.partition("/")[0] not in ids}
        self._topics = None

    @property
    def topics(self) -> dict[str, Topic]:
        if self._topics is None:
            members = defaultdict(list)
            for lesson in self:
                for frame in lesson.frames:
                    members[frame.topic].append((lesson.id, frame))
            self._topics = {
                topic: Topic(
                    torch.cat([self._keys[f"{id}/{frame.predicate}"] for id, frame in frames]).float(),
                    torch.tensor([tag for _, frame in frames for tag in frame.tags]),
                    [(id, frame.predicate, word) for id, frame in frames for word in range(len(frame.tags))],
                )
                for topic, frames in members.items()
            }
        return self._topics

    def bonus(self, states: Tensor, frames: Sequence[tuple[Sentence, Frame]], layout: Layout, tags: int) -> Tensor:
        """[propositions, width, tags] to add to the scores of these frames, each with its sentence."""
        bonus = torch.zeros(*layout.mask.shape, tags, device=states.device)
        for row, (sentence, frame) in enumerate(frames):
            length, lesson = len(sentence.words), self.of(sentence)
            taught = next((f for f in lesson.frames if f.predicate == frame.predicate), None) if lesson else None
            if taught is not None:
                bonus[row, range(length), taught.tags] = _ORDER
            elif (entries := self.topics.get(topic_of(frame, sentence))) is not None:
                weights, _ = entries.weights(states[row, :length])
                bonus[row, :length].index_add_(1, entries.tags.to(states.device), weights, alpha=_ADVICE)
        return bonus

    def save(self, path: Path) -> None:
        names = [f"{lesson.id}/{frame.predicate}" for lesson in self for frame in lesson.frames]
        lessons = json.dumps([asdict(lesson) for lesson in self], separators=(",", ":"))
        save_file({name: self._keys[name].clone() for name in names}, path, {"lessons": lessons})

    @classmethod
    def load(cls, path: Path) -> "Lessons":
        lessons = cls()
        with safe_open(path, "pt") as file:
            for stored in json.loads(file.metadata()["lessons"]):
                lesson = Lesson(**stored | {"frames": [TaughtFrame(**frame) for frame in stored["frames"]]})
                lessons.add(lesson, [file.get_tensor(f"{lesson.id}/{frame.predicate}") for frame in lesson.frames])
        return lessons


def as_taught(lesson: Lesson, found: list[Frame], finding: bool) -> list[Frame]:
    """The predicates and senses of a taught sentence. Predicates that the caller gave stay as they are."""
    frames = {} if finding and lesson.complete else {frame.predicate: frame for frame in found}
    for taught in lesson.frames:
        if finding or taught.predicate in frames:
            own = next((frame for frame in found if frame.predicate == taught.predicate), Frame(taught.predicate))
            # A correction of the roleset alone leaves the old lemma in the record, so the two are taken together.
            roleset, lemma = (taught.roleset, taught.lemma) if taught.roleset else (own.roleset, own.lemma)
            frames[taught.predicate] = Frame(taught.predicate, roleset, score=1.0, lemma=lemma or taught.topic)
    return [frames[position] for position in sorted(frames)]
