"""From one vector per word to the stack's input, which is different for each predicate."""

import torch
from torch import Tensor, nn

from .architecture import Architecture
from .layout import Layout

_FARTHEST = 16


class IndicatorInput(nn.Module):
    """The papers' input: the word's vector beside an embedding of whether it is the predicate."""

    def __init__(self, word_size: int, shape: Architecture) -> None:
        super().__init__()
        self.indicator = nn.Embedding(2, shape.indicator_size)
        self.size = word_size + shape.indicator_size

    def forward(self, words: Tensor, layout: Layout) -> Tensor:
        """[words, size] to [propositions, width, size]"""
        indicator = self.indicator((layout.distances == 0).long())
        return torch.cat([nn.functional.embedding(layout.words, words), indicator], dim=2)


class PredicateInput(nn.Module):
    """Each word also meets the predicate's vector and its distance from it; distance 0 is the indicator.

    The wide projections run once per word or predicate, which leaves only narrow work for each pair of them.
    """

    def __init__(self, word_size: int, shape: Architecture) -> None:
        super().__init__()
        self.size = shape.stack_size
        hidden = 4 * self.size
        self.hidden = nn.Sequential(nn.Linear(word_size, hidden), nn.GELU(), nn.Dropout(shape.stack_dropout))
        self.word = nn.Linear(hidden, self.size)
        self.predicate = nn.Linear(hidden, 2 * self.size)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, self.size)
        # At first the distances say little but "before", "the predicate" and "after".
        sides = torch.randn(3, self.size)[torch.arange(-_FARTHEST, _FARTHEST + 1).sign()]
        self.distance.weight = nn.Parameter(0.4 * sides + 0.1 * torch.randn_like(sides))
        self.norm = nn.LayerNorm(self.size)

    def forward(self, words: Tensor, layout: Layout) -> Tensor:
        words = self.hidden(words)
        word = nn.functional.embedding(layout.words, self.word(words))
        predicates = nn.functional.embedding(layout.words.gather(1, layout.predicates[:, None]), words)
        shift, scale = self.predicate(predicates).chunk(2, dim=2)
        distance = self.distance(layout.distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        return self.norm(word * (1 + scale) + shift + distance)


CONDITIONINGS: dict[str, type[IndicatorInput | PredicateInput]] = {
    "indicator": IndicatorInput,
    "predicate": PredicateInput,
}
