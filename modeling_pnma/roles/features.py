"""Learned vectors for named features, such as "seen 3" or "ARG0 agent"."""

from collections.abc import Iterable
from itertools import accumulate, chain

import torch
from torch import Tensor, nn


class FeatureVectors(nn.Module):
    def __init__(self, names: Iterable[str], size: int) -> None:
        super().__init__()
        self.rows = {name: row for row, name in enumerate(names)}
        self.weight = nn.Parameter(0.02 * torch.randn(len(self.rows), size))

    def extend(self, names: Iterable[str]) -> None:
        """Adds a vector of zeros for each feature that has none. The other rows stay where they are."""
        for name in names:
            self.rows.setdefault(name, len(self.rows))
        grown = nn.functional.pad(self.weight.detach(), (0, 0, 0, len(self.rows) - len(self.weight)))
        self.weight = nn.Parameter(grown, self.weight.requires_grad)

    def forward(self, bags: list[list[str]]) -> Tensor:
        """[bags, size] the sum of each bag's vectors. A feature that has none is passed over."""
        # The lexicon gives the same list whenever it is asked the same, so few of them are distinct.
        distinct = {id(bag): bag for bag in bags}
        numbers = {key: number for number, key in enumerate(distinct)}
        rows = [[self.rows[feature] for feature in bag if feature in self.rows] for bag in distinct.values()]
        columns = ([*chain.from_iterable(rows)], [0, *accumulate(map(len, rows[:-1]))], [numbers[id(b)] for b in bags])
        flat, starts, order = (torch.tensor(column, dtype=torch.long, device=self.weight.device) for column in columns)
        return nn.functional.embedding(order, nn.functional.embedding_bag(flat, self.weight, starts, mode="sum"))
