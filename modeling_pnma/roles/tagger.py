"""The last layer of the role network: a classifier over the stack's states, and the decoder of its scores."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..embedding.layout import Layout
from ..frames import Frame
from .decoders import DECODERS
from .scores import RoleScores
from .spans import Spans
from .tags import TagScheme

_OPENING_SCORE = -7.0


class Tagger(nn.Module):
    def __init__(self, size: int, scheme: TagScheme, shape: Architecture) -> None:
        super().__init__()
        self.scheme = scheme
        self.classifier = nn.Linear(size, len(scheme))
        if shape.stack == "alternating" and not shape.residual:
            # That stack ends in a bare tanh. Left to learn that arguments are rare, it saturates and stalls for epochs.
            opens = [tag not in (0, scheme.continuation[tag]) for tag in range(len(scheme))]
            self.classifier.bias = nn.Parameter(_OPENING_SCORE * torch.tensor(opens))
        self.decoder = DECODERS[shape.decoder](scheme)

    def loss(self, emissions: Tensor, frames: Sequence[Frame], layout: Layout) -> Tensor:
        """The summed negative log likelihood of the annotated frames, one for each row of the layout."""
        tags = [tag for pair in zip(frames, layout.lengths.tolist(), strict=True) for tag in self.scheme.encode(*pair)]
        return self.decoder.loss(emissions, layout.pad(layout.lengths.new_tensor(tags)), layout).float()

    def spans(self, scores: RoleScores, temperature: float) -> Spans:
        """The best spans, each with the probability of every role."""
        return self.decoder.spans(scores.emissions, scores.layout, temperature)
