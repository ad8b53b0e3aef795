"""From one vector per word to the stack's input, which is different for each predicate."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..embedding.layout import Layout
from .features import FeatureVectors

_FARTHEST = 16
# Training sees the annotated roleset, and labelling only a guess, so training must also manage without.
_ROLESET_DROPOUT = 0.2
# Marks training sentences from another source, so that the habits of its annotators stay with them.
_EXTRA = "extra"


class RoleFeatures(Protocol):
    """What conditioning needs of the lexicon: features of each roleset's roles, and which of them have a vector."""

    role_feature_names: list[str]

    def role_features(self, roleset: str) -> list[str]: ...


class IndicatorInput(nn.Module):
    """The papers' input: the word's vector beside an embedding of whether it is the predicate."""

    def __init__(self, word_size: int, shape: Architecture, lexicon: RoleFeatures) -> None:
        super().__init__()
        self.indicator = nn.Embedding(2, shape.indicator_size)
        self.size = word_size + shape.indicator_size

    def per_word(self, words: Tensor) -> Tensor:
        return words

    def forward(
        self, words: Tensor, layout: Layout, rolesets: Sequence[str | None], extra: Sequence[bool] = ()
    ) -> Tensor:
        """[words, size] to [propositions, width, size]"""
        indicator = self.indicator((layout.distances == 0).long())
        return torch.cat([nn.functional.embedding(layout.words, words), indicator], dim=2)


class PredicateInput(nn.Module):
    """FiLM: the predicate's vector and its roleset's roles scale and shift each word. Its distance is then added.

    The wide projections run once per word or predicate, which leaves only narrow work for each pair of them.
    """

    def __init__(self, word_size: int, shape: Architecture, lexicon: RoleFeatures) -> None:
        super().__init__()
        self.size = shape.stack_size
        hidden = 4 * self.size
        self.hidden = nn.Sequential(nn.Linear(word_size, hidden), nn.GELU(), nn.Dropout(shape.stack_dropout))
        self.word = nn.Linear(hidden, self.size)
        self.predicate = nn.Linear(hidden, 2 * self.size)
        # Without the predicate finder, labelling has no rolesets to look up.
        self.lexicon = lexicon if shape.predicate_size else None
        self.features = FeatureVectors([_EXTRA, *lexicon.role_feature_names], 2 * self.size)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, self.size)
        # At first the distances say little but "before", "the predicate" and "after".
        sides = torch.randn(3, self.size)[torch.arange(-_FARTHEST, _FARTHEST + 1).sign()]
        self.distance.weight = nn.Parameter(0.4 * sides + 0.1 * torch.randn_like(sides))
        self.norm = nn.LayerNorm(self.size)

    def per_word(self, words: Tensor) -> Tensor:
        """What `forward` takes: each word as an argument's word, and beside that as a predicate."""
        hidden = self.hidden(words)
        return torch.cat([self.word(hidden), hidden], 1)

    def forward(
        self, words: Tensor, layout: Layout, rolesets: Sequence[str | None], extra: Sequence[bool] = ()
    ) -> Tensor:
        if self.training:
            draws = torch.rand(len(rolesets)).tolist()
            rolesets = [name if draw > _ROLESET_DROPOUT else None for name, draw in zip(rolesets, draws, strict=True)]
        bags = [self.lexicon.role_features(roleset) if self.lexicon and roleset else [] for roleset in rolesets]
        if any(extra):
            bags = [[*bag, _EXTRA] if marked else bag for bag, marked in zip(bags, extra, strict=True)]
        word = nn.functional.embedding(layout.words, words[:, : self.size])
        predicates = nn.functional.embedding(layout.words.gather(1, layout.predicates[:, None]), words[:, self.size :])
        shift, scale = (self.predicate(predicates) + self.features(bags)[:, None]).chunk(2, dim=2)
        distance = self.distance(layout.distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        return self.norm(word * (1 + scale) + shift + distance)


CONDITIONINGS: dict[str, type[IndicatorInput | PredicateInput]] = {
    "indicator": IndicatorInput,
    "predicate": PredicateInput,
}
