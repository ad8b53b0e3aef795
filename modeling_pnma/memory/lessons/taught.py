"""What a lesson holds: a sentence's annotation, what the model said of the same words, and the words' vectors.

It holds role names and the embedder's vectors, where tag numbers or the stack's states would not outlast fine-tuning.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from .word_errors import WordErrors

_SKETCH_SIZE = 256


class RoleSpan(NamedTuple):
    role: str
    first: int
    stop: int


class Chances(NamedTuple):
    """The model's probabilities for the three things that a taught argument says."""

    role: float
    first: float
    stop: float


class Beliefs(NamedTuple):
    """What the model makes of one of its own arguments."""

    score: float
    # The probabilities that its words are no argument, that none opens on its first and that none ends with its last.
    none: float
    first: float
    stop: float
    # Of the lemma's arguments with this role in the trained memory, the shares that lie on its side of the predicate,
    # and that are like it in having one word or several.
    same_side: float
    same_length: float


@dataclass(eq=False)
class TaughtWord:
    """A word that a lesson declares to be a predicate or, if it has no frame, to be none."""

    predicate: int
    # The lemma that the model gives the word. A lesson carries over only to words that get the same.
    model_lemma: str
    model_roleset: str | None = None
    # Whether the model takes the word for a predicate by itself.
    found: bool = True
    # The embedder's vector for predicates, and the finder's state that comes of it. Lessons of format 1 have neither.
    vector: np.ndarray | None = field(default=None, repr=False)
    state: np.ndarray | None = field(default=None, repr=False)


@dataclass(eq=False)
class TaughtFrame(TaughtWord):
    roleset: str | None = None
    known_sense: bool = False  # whether the model has that roleset
    lemma: str | None = None
    predicate_words: tuple[int, int] | None = None
    arguments: list[RoleSpan] = field(default_factory=list)
    chances: list[Chances] = field(default_factory=list)
    # The model's own arguments, and what it makes of each.
    model_arguments: list[RoleSpan] = field(default_factory=list)
    beliefs: list[Beliefs] = field(default_factory=list)
    # What a lesson of format 1 has in place of the model's answers and the vectors.
    word_errors: WordErrors | None = field(default=None, repr=False)

    @property
    def is_correction(self) -> bool:
        """Whether the frame differs from the model's."""
        return (
            not self.found or self.roleset not in (None, self.model_roleset) or self.arguments != self.model_arguments
        )


@dataclass(eq=False)
class Lesson:
    id: str
    # Whether these are all of the sentence's predicates.
    complete: bool
    frames: list[TaughtFrame] = field(default_factory=list)
    words: list[str] | None = None
    non_predicates: list[TaughtWord] = field(default_factory=list)
    # For each word, its entry in the sentence's outline and a sketch of its vector.
    outline: list[str] = field(default_factory=list)
    sketches: np.ndarray | None = field(default=None, repr=False)

    def with_each(self, change: Callable[[Any], Any]) -> "Lesson":
        """The lesson with each of its taught words changed."""
        frames, non_predicates = list(map(change, self.frames)), list(map(change, self.non_predicates))
        return replace(self, frames=frames, non_predicates=non_predicates)


@dataclass
class Proposition:
    """A predicate with its arguments, as rules see it in a lesson and in a new sentence alike."""

    outline: list[str]
    sketches: np.ndarray  # [words, size]
    verb: tuple[int, int]
    roleset: str | None
    arguments: list[RoleSpan]
    on_heads: bool = False

    @classmethod
    def of(cls, lesson: Lesson, frame: TaughtFrame, arguments: list[RoleSpan]) -> "Proposition":
        assert lesson.sketches is not None
        verb = frame.predicate_words or (frame.predicate, frame.predicate + 1)
        return cls(lesson.outline, lesson.sketches, verb, frame.roleset or frame.model_roleset, arguments)


def unit_vectors(vectors: Tensor) -> np.ndarray:
    """The rows scaled to length 1, and rounded as the lessons' file rounds them."""
    return nn.functional.normalize(vectors.float(), dim=-1).half().cpu().float().numpy()


def sketch_vectors(vectors: Tensor) -> np.ndarray:
    """Shorter vectors with nearly the same cosines: a count sketch, which adds up every 256th number."""
    size = min(_SKETCH_SIZE, vectors.shape[1])
    return unit_vectors(nn.functional.pad(vectors, (0, -vectors.shape[1] % size)).unflatten(1, (-1, size)).sum(1))


def mean_direction(vectors: np.ndarray) -> np.ndarray:
    total = vectors.sum(0)
    return total / max(np.linalg.norm(total), 1e-6)


def cohesion(vectors: np.ndarray) -> float:
    """The mean cosine between each vector of length 1 and the mean of the others."""
    rests = vectors.sum(0) - vectors
    return float(((vectors * rests).sum(1) / np.linalg.norm(rests, axis=1).clip(1e-6)).mean())


def shared_words(one: RoleSpan, other: RoleSpan) -> int:
    return max(0, min(one.stop, other.stop) - max(one.first, other.first))
