"""Carrying a taught sense, or a word's being a predicate or not, over to like uses of the same lemma.

Uses are compared by the predicate finder's states. Lessons that the model puts into one of its own senses claim other
uses of that sense unless these are clearly unlike them. Any other use must be as near as the lessons are to each other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..frames import Frame
from ..predicates.finder import PredicateFinder
from .taught import TaughtFrame, TaughtWord, cohesion, mean_direction, unit_vectors

# The cosine from which a use is like a single lesson.
_SAME_USE = 0.8
# Else the cosine with the lessons' mean must reach a constant plus a share of their cohesion, less something where the
# model is unsure of its own sense.
_STRICT, _STRICT_SHARE, _UNSURE = 0.38, 0.5, 0.3
_LENIENT, _LENIENT_SHARE = -0.05, 0.7
# So many lessons must agree on the model's sense before they claim it in full.
_CLAIMING = 4


@torch.no_grad()
def use_states(finder: PredicateFinder | None, vectors: Tensor) -> np.ndarray:
    """What uses are compared by, from the embedder's vectors for predicates."""
    if finder is not None:
        vectors = finder.projection(vectors.to(next(finder.parameters())))
    return unit_vectors(vectors)


@dataclass
class _Answer:
    """The lessons that give one answer."""

    words: list[TaughtWord]
    states: np.ndarray
    direction: np.ndarray
    cohesion: float
    # How many of them the model gave each of its senses, or with None took for no predicate.
    model_senses: Counter[str | None]

    def claims(self, state: np.ndarray, frame: Frame | None) -> bool:
        if (self.states @ state).max() >= _SAME_USE:
            return True
        if len(self.words) < 2:
            return False
        sure = 1 if frame is None or frame.roleset_score is None else frame.roleset_score
        strict = _STRICT + _STRICT_SHARE * self.cohesion - _UNSURE * (1 - sure)
        lenient = min(_LENIENT + _LENIENT_SHARE * self.cohesion, strict)
        agreeing = self.model_senses[frame and (frame.roleset or "")]
        claim = min(max(agreeing - 1, 0) / (min(_CLAIMING, max(len(self.words), 3)) - 1), 1)
        return bool(state @ self.direction >= strict + claim * (lenient - strict))


class TaughtUses:
    """One lemma's taught words, with the model's and the lessons' answers to one question about each."""

    def __init__(
        self,
        words: Sequence[TaughtWord],
        said: Callable[[TaughtWord], Hashable],
        taught: Callable[[TaughtWord], Hashable],
    ) -> None:
        members = defaultdict(list)
        for word in words:
            members[taught(word)].append(word)
        # How many lessons give each answer against the model's.
        self.corrections = Counter(taught(word) for word in words if said(word) != taught(word))
        self._answers = {}
        for answer, own in members.items():
            states = np.stack([word.state for word in own])
            # Where the model could have chosen the taught sense, its own is a rival that it must keep for other uses.
            claiming = [
                w for w in own if not (isinstance(answer, str) and isinstance(w, TaughtFrame) and w.known_sense)
            ]
            senses = Counter((word.model_roleset or "") if word.found else None for word in claiming)
            self._answers[answer] = _Answer(own, states, mean_direction(states), cohesion(states), senses)

    def __bool__(self) -> bool:
        return bool(self.corrections)

    def overruling(self, state: np.ndarray, frame: Frame | None, said: Hashable) -> TaughtWord | None:
        """The nearest lesson, if its answer is to replace what the model `said` of a use with this frame or none."""
        cosines = {answer: own.states @ state for answer, own in self._answers.items()}
        answer = max(cosines, key=lambda answer: cosines[answer].max() + state @ self._answers[answer].direction)
        own = self._answers[answer]
        if answer != said and answer in self.corrections and own.claims(state, frame):
            return own.words[int(cosines[answer].argmax())]
        return None
