"""The vectors of a batch's words, as arrays on the CPU."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from torch import Tensor

from ...predicates.finder import PredicateFinder
from ...records import Sentence
from .taught import sketch_vectors
from .uses import use_states


class BatchWords:
    """A batch's word vectors as lessons need them. Each kind is made at most once, and only if a lesson asks for it."""

    def __init__(
        self, sentences: Sequence[Sentence], for_roles: Tensor, for_predicates: Tensor, finder: PredicateFinder | None
    ) -> None:
        self._for_roles, self._for_predicates, self._finder = for_roles.detach(), for_predicates.detach(), finder
        self._starts = list(accumulate((len(sentence.words) for sentence in sentences), initial=0))

    @cached_property
    def _sketches(self) -> np.ndarray:
        return sketch_vectors(self._for_roles)

    @cached_property
    def _states(self) -> np.ndarray:
        return use_states(self._finder, self._for_predicates)

    def sketches(self, sentence: int) -> np.ndarray:
        return self._sketches[self._starts[sentence] : self._starts[sentence + 1]]

    def state(self, sentence: int, word: int) -> np.ndarray:
        return self._states[self._starts[sentence] + word]

    def vector(self, sentence: int, word: int) -> np.ndarray:
        return self._for_predicates[self._starts[sentence] + word].half().float().cpu().numpy()
