"""Learned vectors for named features, such as "seen 3" or "ARG0 agent"."""

from collections.abc import Iterable
from itertools import accumulate, chain, count, repeat

import torch
from torch import Tensor, nn

from ..embedding.layout import long_tensor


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
        distinct, device = dict(zip(map(id, bags), bags, strict=True)), self.weight.device
        numbers = dict(zip(distinct, count()))
        rows = long_tensor(map(self.rows.get, chain.from_iterable(distinct.values()), repeat(-1)), device)
        starts = long_tensor(accumulate(map(len, distinct.values()), initial=0), device)[:-1]
        known = (rows >= 0).to(self.weight.dtype)
        sums = nn.functional.embedding_bag(rows.clamp(min=0), self.weight, starts, mode="sum", per_sample_weights=known)
        return nn.functional.embedding(long_tensor(map(numbers.__getitem__, map(id, bags)), device), sums)
