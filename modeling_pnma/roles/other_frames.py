"""Lets each proposition see the other propositions of its sentence, which show how the sentence is built."""

from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor, nn

# A sentence with more pairs of a predicate and a word is cut into families, so that memory stays bounded.
_FAMILY_PAIRS = 4096
# Callers may give only some predicates, so training must also manage without the others.
_OTHERS_DROPOUT = 0.1


def families_of(sentences: Sequence[int], lengths: Sequence[int]) -> list[int]:
    """Names each proposition's family by its first member. `sentences` has each one's sentence, in order."""
    families: list[int] = []
    for number, own in groupby(sentences):
        start, size = len(families), max(_FAMILY_PAIRS // lengths[number], 1)
        families += [start + place - place % size for place, _ in enumerate(own)]
    return families


def with_whole_families(groups: list[list[int]], families: Sequence[int]) -> list[list[int]]:
    """Moves each proposition into the group of its family's first member."""
    places = {row: place for place, rows in enumerate(groups) for row in rows}
    moved: list[list[int]] = [[] for _ in groups]
    for row in places:
        moved[places[families[row]]].append(row)
    return [rows for rows in moved if rows]


class OtherFrames(nn.Module):
    """Adds to each word's state a summary of its states under the other predicates. At first it adds nothing."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.message = nn.Linear(size, size)
        self.merge = nn.Linear(2 * size, size, bias=False)
        nn.init.zeros_(self.merge.weight)

    def forward(self, states: Tensor, families: Tensor) -> Tensor:
        """`states` is [propositions, width, size], and `families` numbers each one's family from 0."""
        messages = self.message(states).relu().float()
        others = torch.zeros_like(messages).index_add_(0, families, messages).index_select(0, families) - messages
        weights = (families.bincount()[families] - 1).clamp(min=1).rsqrt()
        if self.training:
            weights = weights * (torch.rand_like(weights) > _OTHERS_DROPOUT)
        others = others * weights[:, None, None]
        return states + self.merge(torch.cat([others, others * states], 2).to(states.dtype))
