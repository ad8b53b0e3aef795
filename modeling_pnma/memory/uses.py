"""Carrying a taught sense, or a word's being a predicate or not, over to like uses of the same lemma."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .taught import TaughtWord

Answer = TypeVar("Answer", bound=Hashable)
_LEAST_COSINE = 0.8


@dataclass
class TaughtUses(Generic[Answer]):
    """One lemma's taught words, with the model's and the lesson's answers to one question about each."""

    words: Sequence[TaughtWord]
    said: Sequence[Answer]
    taught: Sequence[Answer]

    def __bool__(self) -> bool:
        return self.said != self.taught

    def overruling(self, vector: np.ndarray, said: Answer) -> TaughtWord | None:
        cosines = np.stack([word.vector for word in self.words]) @ vector
        nearest = int(cosines.argmax())
        return self.words[nearest] if cosines[nearest] > _LEAST_COSINE and self.taught[nearest] != said else None
