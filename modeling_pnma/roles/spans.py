"""The spans that a decoder found in a batch, as tensors, and the frames that they make."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..embedding.layout import Layout
from ..frames import Argument, Frame
from .tags import TagScheme


class Calibration(NamedTuple):
    """What the decoder's scores are divided by, and the probability below which an argument is left out."""

    temperature: float = 1.0
    least_score: float = 0.0


@dataclass
class Spans:
    """The spans of a batch, in the order of their propositions and words. `V` is among them."""

    rows: Tensor  # [spans] the proposition
    firsts: Tensor
    stops: Tensor
    tags: Tensor  # the tag that opens the span
    scores: Tensor  # [spans, tags] the log probability of each role on exactly these words, under its opening tag

    def __getitem__(self, chosen: Tensor) -> "Spans":
        return Spans(*(part[chosen] for part in (self.rows, self.firsts, self.stops, self.tags, self.scores)))

    @property
    def probabilities(self) -> Tensor:
        return self.scores.gather(1, self.tags[:, None])[:, 0].double().clamp(max=0).exp()

    def frames(self, layout: Layout, scheme: TagScheme, least_score: float = 0) -> list[Frame]:
        """One frame for each proposition, with the arguments whose probability is at least `least_score`."""
        found = list(map(Frame, layout.predicates.tolist()))
        probabilities = self.probabilities
        is_verb = self.tags == (-1 if scheme.verb is None else scheme.verb)
        kept = torch.where(is_verb, self.stops - self.firsts > 1, probabilities >= least_score).nonzero()[:, 0]
        columns = (self.rows, self.firsts, self.stops, self.tags, probabilities.round(decimals=4))
        roles = list(map(str, scheme.roles))
        for row, first, stop, tag, probability in zip(*(part[kept].tolist() for part in columns), strict=True):
            if tag == scheme.verb:
                found[row].predicate_words = (first, stop)
            else:
                found[row].arguments.append(Argument(roles[tag], (first, stop), probability))
        return found


def range_sums(table: Tensor, firsts: Tensor, stops: Tensor) -> Tensor:
    """[ranges, size] the sum of each range of rows. A running sum would round differently in each batch."""
    lengths = stops - firsts
    offsets = lengths.cumsum(0) - lengths
    rows = (firsts - offsets).repeat_interleave(lengths)
    return nn.functional.embedding_bag(rows + torch.arange(len(rows), device=rows.device), table, offsets, mode="sum")
