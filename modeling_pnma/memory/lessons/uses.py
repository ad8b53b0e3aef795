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

from ...frames import Frame
from ...predicates.finder import PredicateFinder
from .taught import TaughtFrame, TaughtWord, cohesion, mean_direction, unit_vectors

# The cosine from which a use is like one lesson, if that is the only one with its answer and if there are more.
_LIKE_THE_LESSON, _LIKE_A_LESSON = 0.8, 0.88
# Otherwise its cosine with the lessons' mean must reach half of their cohesion plus a margin. The margin is strict by
# default, stricter if the model gave none of the lessons this use's sense, and lenient if it gave it to most of them.
_STRICT_MARGIN, _OTHER_SENSE, _LENIENT_MARGIN = 0.4, 0.1, 0.1
# Where the model is unsure of a use's sense, both margins move towards each other by up to this much.
_UNSURE = 0.2
# In any case a use may be only so many times as far from the lessons' mean as they are themselves.
_SPREAD = 1.8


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
    # The senses that the model gave them, or None for no predicate, each with how many of them lay claim to it.
    model_senses: Counter[str | None]

    def claims(self, state: np.ndarray, frame: Frame | None) -> bool:
        count, nearest = len(self.words), (self.states @ state).max()
        if count == 1 or nearest >= _LIKE_A_LESSON:
            return bool(nearest >= _LIKE_THE_LESSON)
        sense = None if frame is None else frame.roleset or ""
        unsure = _UNSURE * (0 if frame is None or frame.roleset_score is None else 1 - frame.roleset_score)
        strict = _STRICT_MARGIN - unsure + _OTHER_SENSE * (sense not in self.model_senses)
        claim = np.clip((self.model_senses[sense] / max(count, 3) - 0.4) / 0.35, 0, 1)
        margin = strict + claim * min(_LENIENT_MARGIN + unsure - strict, 0)
        least = max(self.cohesion / 2 + margin, 1 - _SPREAD * (1 - self.cohesion))
        return bool(state @ self.direction >= min(least, _LIKE_THE_LESSON))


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
            states = np.stack([word.state for word in own if word.state is not None])
            senses: dict[str | None, int] = defaultdict(int)
            for word in own:
                # A sense that the model knows and did not choose is a rival of its own, and lays no claim to that.
                is_rival = isinstance(answer, str) and isinstance(word, TaughtFrame) and word.known_sense
                senses[(word.model_roleset or "") if word.found else None] += not is_rival
            self._answers[answer] = _Answer(own, states, mean_direction(states), cohesion(states), Counter(senses))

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
