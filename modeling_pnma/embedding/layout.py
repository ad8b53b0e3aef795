"""How flat rows of words become padded batches."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

Item = TypeVar("Item")


@dataclass
class Layout:
    """Propositions (a sentence and one of its predicates) as padded rows over the batch's flat list of words."""

    words: Tensor  # [propositions, width] positions in the flat list; padding repeats the last word
    mask: Tensor  # [propositions, width]
    lengths: Tensor  # [propositions]
    predicates: Tensor  # [propositions] positions in the sentence
    cells: Tensor  # [real words] where the mask is true, in the flattened rows
    families: Tensor  # [propositions] numbers from 0, equal for those that may see each other

    @classmethod
    def of(
        cls,
        lengths: Sequence[int],
        propositions: Sequence[tuple[int, int]],
        device: torch.device,
        families: Sequence[int] = (),
    ) -> "Layout":
        """Lays out a batch.

        `lengths` are the sentences'; a proposition is a sentence's number and a predicate's position. Without
        `families`, each proposition is one of its own.
        """
        sentence, predicate = long_tensor(chain.from_iterable(propositions)).view(-1, 2).T.contiguous()
        start, length = long_tensor(accumulate(lengths, initial=0))[sentence], long_tensor(lengths)[sentence]
        steps = torch.arange(int(length.max()))
        words = start[:, None] + steps.minimum(length[:, None] - 1)
        mask = steps < length[:, None]
        family = long_tensor(families).unique(return_inverse=True)[1] if families else torch.arange(len(length))
        parts = (words, mask, length, predicate, mask.flatten().nonzero()[:, 0], family)
        return cls(*(part.to(device, non_blocking=True) for part in parts))

    @property
    def distances(self) -> Tensor:
        """[propositions, width] each word's position, counted from its predicate."""
        return torch.arange(self.mask.shape[1], device=self.mask.device) - self.predicates[:, None]

    def unpad(self, padded: Tensor) -> Tensor:
        """[propositions, width, ...] to [real words, ...]"""
        return padded.flatten(0, 1).index_select(0, self.cells)

    def rows(self, padded: Tensor) -> tuple[Tensor, ...]:
        """[propositions, width, ...] to each proposition's real words, on the CPU."""
        return self.unpad(padded).cpu().split(self.lengths.tolist())

    def pad(self, flat: Tensor) -> Tensor:
        """[real words, ...] to [propositions, width, ...], with zeros as padding."""
        padded = flat.new_zeros(self.mask.numel(), *flat.shape[1:]).index_copy(0, self.cells, flat)
        return padded.unflatten(0, self.mask.shape)

    def reverse(self, padded: Tensor) -> Tensor:
        """Turns each row's real words round; the padding stays at the end."""
        count, width = self.mask.shape
        steps = torch.arange(width, device=padded.device)
        order = torch.where(self.mask, self.lengths[:, None] - 1 - steps, steps)
        order = order + width * torch.arange(count, device=padded.device)[:, None]
        return padded.flatten(0, 1).index_select(0, order.flatten()).view_as(padded)


def long_tensor(numbers: Iterable[int], device: torch.device | str = "cpu") -> Tensor:
    """A vector of whole numbers. NumPy reads them from Python several times as fast as `torch.tensor` does."""
    return torch.from_numpy(np.fromiter(numbers, np.int64)).to(device, non_blocking=True)


def rounded_up(size: int, bits: int) -> int:
    """The least number from `size` on that has at most so many significant bits: with 2, one of 8, 12, 16, 24, 32..."""
    step = 1 << max(size.bit_length() - bits, 0)
    return -(-size // step) * step


def fill_batches(items: Iterable[Item], cost: Callable[[Item], int], budget: int) -> Iterator[list[Item]]:
    """Cuts a stream into runs that cost at most `budget`. An item that costs more stands alone."""
    batch: list[Item] = []
    spent = 0
    for item in items:
        price = cost(item)
        if batch and spent + price > budget:
            yield batch
            batch, spent = [], 0
        batch.append(item)
        spent += price
    if batch:
        yield batch


def similar_lengths(lengths: Sequence[int], budget: int, most_padding: float = math.inf) -> list[list[int]]:
    """Groups items of similar length so that no group, padded to its longest, passes `budget`."""
    groups: list[list[int]] = []
    filled = 0
    for item in sorted(range(len(lengths)), key=lengths.__getitem__):
        size = (len(groups[-1]) + 1) * lengths[item] if groups else math.inf
        if size > budget or size - filled - lengths[item] > most_padding:
            groups.append([])
            filled = 0
        groups[-1].append(item)
        filled += lengths[item]
    return groups
