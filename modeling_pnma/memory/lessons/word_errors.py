"""How lessons of format 1 carry over. They have no words, so they cannot be turned into today's lessons.

Each taught word stores how far the model was from its tag, and passes that on to similar words under the same lemma.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from ...roles.tags import TagScheme

# An entry weighs exp(-mean squared difference / _BANDWIDTH). Weights that sum to less than _LEAST_WEIGHT fade out.
_BANDWIDTH, _LEAST_WEIGHT = 0.15, 0.1
# That threshold doubles for a lemma that training saw this often: a few lessons should not outweigh it.
_WELL_KNOWN = 100
# The most that is added to a tag's score.
_SIMILAR_BONUS = 6.0


class WordErrors(NamedTuple):
    keys: Tensor  # [words, size] the stack's normalised input
    errors: Tensor  # [words, tags] the right tag minus the model's probabilities
    tag_names: list[str]  # of those columns, since fine-tuning can add tags

    @classmethod
    def joined(cls, parts: Sequence["WordErrors"]) -> "WordErrors":
        keys, errors, tag_names = zip(*parts, strict=True)
        return cls(torch.cat(keys).float(), torch.cat(errors).float(), tag_names[0])

    def distances(self, inputs: Tensor) -> Tensor:
        """[words, taught words] from words with these inputs to the stack."""
        return torch.cdist(layer_norm(inputs.float(), inputs.shape[-1:]), self.keys.to(inputs.device))

    def bias(self, inputs: Tensor, times_trained: int, scheme: TagScheme) -> Tensor:
        """[words, tags] what to add to the tag scores of words with these inputs to the stack."""
        closeness = (-self.distances(inputs).square() / (_BANDWIDTH * inputs.shape[1])).exp()
        weights = closeness / (closeness.sum(1, keepdim=True) + _LEAST_WEIGHT * (1 + times_trained / _WELL_KNOWN))
        bias = weights.new_zeros(len(inputs), len(scheme))
        bias[:, [scheme.ids[name] for name in self.tag_names]] = _SIMILAR_BONUS * weights @ self.errors.to(bias.device)
        return bias
