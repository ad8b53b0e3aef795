"""What the two trained memories have in common. `arguments.py` has the default one, `states.py` the PNMA paper's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from ..errors import PnmaError
from ..frames import Frame
from ..records import Sentence
from ..roles.scores import RoleScores
from ..roles.spans import Spans
from ..roles.tagger import Tagger
from ..roles.tags import TagScheme
from .search import MISSING
from .store import Store, lemma_digest

NO_UNLABELLED_TEXT = "only the paper's memory takes unlabelled text: make one with adapt.py --memory-kind states"


@dataclass
class Neighbourhood:
    """The entries that one frame retrieves. There is a row for each of its words or arguments, on the CPU."""

    places: list[tuple[int, int]]  # each row's range of words
    queries: Tensor  # [rows, size]
    entries: Tensor  # [rows, K] nearest first, then `MISSING`
    distances: Tensor  # [rows, K]
    weights: Tensor  # [rows, K]

    def row_of(self, words: tuple[int, int]) -> int:
        """The row of an argument, or else of its first word."""
        return self.places.index(words if words in self.places else (words[0], words[0] + 1))


class TrainedMemory(nn.Module):
    """A store of entries from a corpus, and the layers that the second phase trains to read it."""

    unit: ClassVar[str]  # what one entry stands for, in the plural
    filed_by_lemma: ClassVar[bool]  # whether entries are arguments that lie under their predicate's lemma
    reads_stack: ClassVar[bool]  # whether keys come from the stack, so that training it leaves them stale

    def __init__(self, key_size: int) -> None:
        super().__init__()
        self.key_size = key_size
        self.store = Store.empty(key_size)

    def __len__(self) -> int:
        return len(self.store)

    def spans(self, scores: RoleScores, base: Tagger, temperature: float) -> Spans:
        """Decodes with the help of the neighbours, in place of `base.spans`."""
        raise NotImplementedError

    def candidates(self, scores: RoleScores, base: Tagger, temperature: float, least: float) -> Spans:
        """The decoder's `candidates`, with the probabilities that the neighbours give them."""
        tagger, emissions = self.tag_scores(scores, base)
        return tagger.decoder.candidates(emissions, scores.layout, temperature, least)

    def tag_scores(self, scores: RoleScores, base: Tagger) -> tuple[Tagger, Tensor]:
        """The tagger that finds the spans when this memory is used, and the emissions that it reads."""
        return base, scores.emissions

    def entries_with_tag(self, query: Tensor, lemma: str, tag: int) -> tuple[Tensor, Tensor]:
        """The entries that have this tag under this lemma, nearest to the query first, and their distances."""
        entries = ((self.store.lemmas == lemma_digest(lemma)) & (self.store.tags == tag)).nonzero()[:, 0]
        distances, order = (self.store.vectors[entries] - query.to(entries.device)).norm(dim=1).sort(stable=True)
        return entries[order], distances

    def neighbourhoods(self, scores: RoleScores, frames: Sequence[Frame]) -> list[Neighbourhood]:
        """The neighbours behind each frame. `frames` has the arguments to ask about."""
        raise NotImplementedError

    def row_tags(self, frame: Frame, length: int, places: Sequence[tuple[int, int]]) -> list[str]:
        """The tag that a frame gives to each row of a neighbourhood."""
        raise NotImplementedError

    def widen(self, scheme: TagScheme, widened: Callable[[Tagger], Tagger]) -> None:
        """Takes on a scheme with more tags. `widened` makes a copy of a tagger that has them."""
        raise NotImplementedError

    def add_unlabelled(self, batches: Iterable[tuple[Sequence[Sentence], RoleScores]]) -> int:
        """Adds entries from sentences without annotation, and returns how many."""
        raise PnmaError(NO_UNLABELLED_TEXT)

    def _by_frame(
        self, places: list[list[tuple[int, int]]], queries: Tensor, entries: Tensor, weights: Tensor
    ) -> list[Neighbourhood]:
        """Sorts each row's neighbours by distance, and deals the rows out to their frames."""
        distances = (self.store.vectors[entries] - queries[:, None]).norm(dim=2)
        distances = distances.masked_fill(entries == MISSING, torch.inf)
        order = distances.argsort(dim=1, stable=True)
        tensors = [queries, *(tensor.gather(1, order) for tensor in (entries, distances, weights))]
        return list(map(Neighbourhood, places, *(tensor.cpu().split(list(map(len, places))) for tensor in tensors)))
