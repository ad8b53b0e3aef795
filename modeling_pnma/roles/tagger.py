"""The two ways from the stack's states to tag scores: directly, and through the neighbours in memory."""

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..memory.search import MISSING
from .decoders import DECODERS
from .tags import TagScheme

# Bounds the [words, neighbours, size] differences: to a CPU's cache, or to a small part of a GPU's memory.
_WORDS_AT_ONCE = {"cpu": 64, "cuda": 8192}
_OPENING_SCORE = -7.0


class RoleHead(nn.Module):
    def __init__(self, size: int, scheme: TagScheme, shape: Architecture) -> None:
        super().__init__()
        self.classifier = nn.Linear(size, len(scheme))
        if shape.stack == "alternating" and not shape.residual:
            # That stack ends in a bare tanh. Left to learn that arguments are rare, it saturates and stalls for epochs.
            opens = [tag not in (0, scheme.continuation[tag]) for tag in range(len(scheme))]
            self.classifier.bias = nn.Parameter(_OPENING_SCORE * torch.tensor(opens))
        self.decoder = DECODERS[shape.decoder](scheme)


class StateHead(RoleHead):
    """The PNMA paper's: classifies a weighted sum of a word's neighbours in place of the word's own state."""

    def __init__(self, size: int, scheme: TagScheme, shape: Architecture, neighbours: int) -> None:
        super().__init__(size, scheme, shape)
        self.key_size = size
        self.rank_vectors = nn.Parameter(torch.zeros(neighbours, size))

    def weights(self, states: Tensor, vectors: Tensor, neighbours: Tensor) -> Tensor:
        """[words, neighbours] softmax over i of n_i . |m_i - h|. A missing neighbour gets no weight."""
        step = _WORDS_AT_ONCE.get(states.device.type, 64)
        scores = []
        for state, found in zip(states.split(step), neighbours.split(step), strict=True):
            # [neighbours, size, words], so that each rank is one product.
            separation = nn.functional.embedding(found.T.clamp(min=0), vectors).sub_(state.detach()).abs_().mT
            scores.append((self.rank_vectors[:, None].to(separation.dtype) @ separation)[:, 0].T)
        present = neighbours != MISSING
        return torch.cat(scores).float().masked_fill(~present, -1e30).softmax(1) * present

    def neighbourhood(self, states: Tensor, vectors: Tensor, neighbours: Tensor) -> Tensor:
        """[words, size]. A word with no neighbour at all keeps its own state."""
        weights = self.weights(states, vectors, neighbours).to(vectors.dtype)
        summed = nn.functional.embedding_bag(neighbours.clamp(min=0), vectors, per_sample_weights=weights, mode="sum")
        return summed.to(states.dtype).where(neighbours[:, :1] != MISSING, states)
