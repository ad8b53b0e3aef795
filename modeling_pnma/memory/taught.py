"""What a lesson holds: a sentence's annotation, what the model said of the same words, and the words' vectors.

It holds role names and the embedder's vectors, and nothing from the layers above, so it outlasts fine-tuning.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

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


@dataclass(eq=False)
class TaughtWord:
    """A word that a lesson declares to be a predicate or, if it has no frame, to be none."""

    predicate: int
    # The lemma that the model gives the word. A lesson carries over only to words that get the same.
    model_lemma: str
    model_roleset: str | None = None
    # Whether the model takes the word for a predicate by itself.
    found: bool = True
    # The vector from which the model finds predicates and senses. Lessons of format 1 have none.
    vector: np.ndarray | None = field(default=None, repr=False)


@dataclass(eq=False)
class TaughtFrame(TaughtWord):
    roleset: str | None = None
    lemma: str | None = None
    predicate_words: tuple[int, int] | None = None
    arguments: list[RoleSpan] = field(default_factory=list)
    chances: list[Chances] = field(default_factory=list)
    # The model's own arguments, and for each the probability that its words are no argument.
    model_arguments: list[RoleSpan] = field(default_factory=list)
    chances_of_none: list[float] = field(default_factory=list)
    # What a lesson of format 1 has in place of the model's answers and the vectors.
    word_errors: WordErrors | None = field(default=None, repr=False)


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


@dataclass
class Proposition:
    """A predicate with its arguments, as rules see it in a lesson and in a new sentence alike."""

    outline: list[str]
    sketches: np.ndarray  # [words, size]
    verb: tuple[int, int]
    roleset: str | None
    arguments: list[RoleSpan]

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


def shared_words(one: RoleSpan, other: RoleSpan) -> int:
    return max(0, min(one.stop, other.stop) - max(one.first, other.first))
