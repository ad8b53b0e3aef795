"""The default memory: stored arguments vote on the role of each span that the base found.

Keys come from the embedder and not from the stack, whose states say no more than the tag that it believes in.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from ..embedding.layout import Layout
from ..roles.spans import Spans, range_sums
from ..roles.tags import TagScheme
from .search import MISSING
from .store import Memory

_HIDDEN, _FARTHEST_ARGUMENT, _LONGEST = 256, 16, 8
_KEY_DROPOUT = 0.25
# An entry weighs exp(_SHARPNESS * cosine), and in training exp(_SAME_LEMMA) times that under the same lemma.
_SHARPNESS, _SAME_LEMMA = 12.5, 2.75
# What a role is granted that no neighbour has, and the support at which a lemma's entries begin to count.
_LEAST_SHARE, _LEAST_SUPPORT = 0.02, 0.05
# The weights of `ArgumentHead.evidence` that leave the base's probabilities as they are.
BASE_ALONE = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


def argument_inputs(words: Tensor, layout: Layout, rows: Tensor, firsts: Tensor, stops: Tensor) -> Tensor:
    """[spans, 3 * size + 2] the vectors of the first word, the whole span and the predicate; distance; length."""
    words, starts, predicates, lengths = words.float(), layout.words[rows, 0], layout.predicates[rows], stops - firsts
    mean = range_sums(words, starts + firsts, starts + stops) / lengths[:, None]
    shape = torch.stack(
        [(firsts - predicates).clamp(-_FARTHEST_ARGUMENT, _FARTHEST_ARGUMENT), lengths.clamp(max=_LONGEST)], 1
    )
    return torch.cat([words[starts + firsts], mean, words[starts + predicates], shape], 1)


@dataclass
class Votes:
    """Each is [spans, K]: first the nearest entries of the predicate's lemma, then as many of any lemma."""

    entries: Tensor  # `MISSING` where there are too few
    similarities: Tensor
    weights: Tensor  # each half sums to at most 1


class ArgumentHead(nn.Module):
    key_size = 32

    def __init__(self, word_size: int, scheme: TagScheme, neighbours: int) -> None:
        super().__init__()
        self.scheme, self.half_count = scheme, -(-neighbours // 2)
        self.vectors = nn.Linear(3 * word_size, _HIDDEN)
        self.distance, self.length = (
            nn.Embedding(2 * _FARTHEST_ARGUMENT + 1, _HIDDEN),
            nn.Embedding(_LONGEST + 1, _HIDDEN),
        )
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.normal_(self.length.weight, std=0.1)
        self.network = nn.Sequential(
            nn.GELU(), nn.Linear(_HIDDEN, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, self.key_size)
        )
        # Fitted on held-out data after each epoch: on its training data the base is nearly always right.
        self.mixing: Tensor
        self.register_buffer("mixing", torch.tensor(BASE_ALONE))

    def keys(self, inputs: Tensor) -> Tensor:
        """[spans, key size] of length 1."""
        vectors, (distance, length) = inputs[:, :-2].float(), inputs[:, -2:].long().unbind(1)
        if self.training:
            # One mask for the three vectors: drawing the random numbers would else take longer than the product.
            kept = nn.functional.dropout(vectors.new_ones(len(vectors), 1, vectors.shape[1] // 3), _KEY_DROPOUT)
            vectors = (vectors.unflatten(1, (3, -1)) * kept).flatten(1)
        hidden = self.vectors(vectors.to(self.length.weight.dtype)) + self.distance(distance + _FARTHEST_ARGUMENT)
        return nn.functional.normalize(self.network(hidden + self.length(length)).float())

    def loss(self, inputs: Tensor, tags: Tensor, lemmas: Tensor, sentences: Tensor) -> Tensor:
        """The batch is its own memory: each argument should get its tag from those of other sentences."""
        keys = self.keys(inputs)
        with torch.autocast(keys.device.type, enabled=False):
            scores = _SHARPNESS * keys @ keys.T + _SAME_LEMMA * (lemmas[:, None] == lemmas)
        weights = scores.masked_fill(sentences[:, None] == sentences, -1e4).softmax(1)
        return -((weights * (tags[:, None] == tags)).sum(1) + 1e-3).log().sum()

    def votes(self, memory: Memory, keys: Tensor, lemmas: Tensor) -> Votes:
        own = memory.neighbours_of_lemma(keys, lemmas, self.half_count)
        entries = torch.cat([own, memory.neighbours(keys, self.half_count)], 1)
        similarities = (memory.vectors[entries] * keys[:, None]).sum(2).masked_fill(entries == MISSING, -1)
        of_lemma, of_any = ((_SHARPNESS * (similarities - 1)).exp() * (entries != MISSING)).chunk(2, 1)
        shares = [of_lemma / (of_lemma.sum(1, keepdim=True) + _LEAST_SUPPORT), of_any / of_any.sum(1, keepdim=True)]
        return Votes(entries, similarities, torch.cat(shares, 1))

    def evidence(self, memory: Memory, votes: Votes, scores: Tensor) -> Tensor:
        """[spans, tags, kinds], to be weighed by `mixing`. Tag 0 stands for "these words are no argument"."""
        scores = scores.float().clamp(min=-50)
        tags = memory.tags[votes.entries].long().chunk(2, 1)
        of_lemma, of_any = (
            torch.zeros_like(scores).scatter_add_(1, *half)
            for half in zip(tags, votes.weights.chunk(2, 1), strict=True)
        )
        # A lemma's entries have only as much to say as they have support; the rest is spread evenly.
        of_lemma = of_lemma + (1 - of_lemma.sum(1, keepdim=True)).clamp(min=1e-3) / 8
        is_argument = scores.logsumexp(1).clamp(max=-1e-6)
        closeness = votes.similarities.amax(1)
        evidence = scores.new_zeros(*scores.shape, len(BASE_ALONE))
        evidence[:, 1:, :3] = torch.stack([scores, of_lemma.log(), (of_any + _LEAST_SHARE).log()], 2)[:, 1:]
        against = [(-is_argument.expm1()).log(), is_argument, _SHARPNESS * (1 - closeness), torch.ones_like(closeness)]
        evidence[:, 0, 3:] = torch.stack(against, 1)
        return evidence

    def beliefs(self, evidence: Tensor, mixing: Tensor) -> Tensor:
        """[spans, tags] log probabilities."""
        possible = [tag == 0 or tag in self.scheme.openings for tag in range(len(self.scheme))]
        scores = (evidence * mixing).sum(2)
        return scores.masked_fill(~scores.new_tensor(possible, dtype=torch.bool), -1e4).log_softmax(1)

    def revised(self, spans: Spans, chosen: Tensor, evidence: Tensor) -> Spans:
        """The `chosen` spans take their likeliest roles. Of two that want one numbered role, the likelier gets it."""
        tags, scores = spans.tags.clone(), spans.scores.float().clone()
        beliefs, rows = self.beliefs(evidence, self.mixing), spans.rows[chosen]
        beliefs[:, 0] = -torch.inf
        unique = tags.new_tensor(sorted(self.scheme.unique))
        while len(beliefs):
            best, wanted = beliefs.max(1)
            order = best.argsort(descending=True, stable=True)
            claims, by_claim = (rows * beliefs.shape[1] + wanted)[order].sort(stable=True)
            late = order[by_claim[1:][claims[1:] == claims[:-1]]]
            late = late[torch.isin(wanted[late], unique)]
            if not len(late):
                tags[chosen], scores[chosen] = wanted, beliefs
                break
            beliefs[late, wanted[late]] = -torch.inf
        return replace(spans, tags=tags, scores=scores)
