"""The default memory: stored arguments vote on the role of each span that the base found.

Keys come from the embedder and not from the stack, whose states say no more than the tag that it believes in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..configuration import PnmaConfig
from ..embedding.layout import Layout, long_tensor
from ..frames import OUTSIDE, Frame
from ..roles.scores import RoleScores
from ..roles.spans import Spans, range_sums
from ..roles.tagger import Tagger
from ..roles.tags import TagScheme
from .search import MISSING
from .store import lemma_digest
from .trained import Neighbourhood, TrainedMemory

_KEY_SIZE, _HIDDEN_SIZE, _KEY_DROPOUT = 32, 256, 0.25
# An argument's distance from its predicate and its length are clamped to these.
_MAX_DISTANCE, _MAX_LENGTH = 16, 8
# An entry weighs exp(_SHARPNESS * cosine), and in training exp(_SAME_LEMMA) times that under the same lemma.
_SHARPNESS, _SAME_LEMMA = 12.5, 2.75
# What a role is granted that no neighbour has, and the support at which a lemma's entries begin to count.
_LEAST_SHARE, _LEAST_SUPPORT = 0.02, 0.05


class VoteWeights(NamedTuple):
    """The log-linear weights that join the votes with the base. The defaults leave the base's probabilities alone."""

    # A role's score weighs the logs of: the base's probability, its share among the lemma's entries, and among all.
    base_role: float = 1.0
    lemma_vote: float = 0.0
    global_vote: float = 0.0
    # The score of "these words are no argument" weighs the logs of the base's probabilities against and for any role,
    # the distance to the nearest entry, and a constant.
    base_no_argument: float = 1.0
    base_any_role: float = 0.0
    nearest_distance: float = 0.0
    no_argument_bias: float = 0.0


def argument_inputs(words: Tensor, layout: Layout, rows: Tensor, firsts: Tensor, stops: Tensor) -> Tensor:
    """[spans, 3 * size + 2] the vectors of the first word, the whole span and the predicate; distance; length."""
    words, starts, predicates, lengths = words.float(), layout.words[rows, 0], layout.predicates[rows], stops - firsts
    mean = range_sums(words, starts + firsts, starts + stops) / lengths[:, None]
    shape = torch.stack([(firsts - predicates).clamp(-_MAX_DISTANCE, _MAX_DISTANCE), lengths.clamp(max=_MAX_LENGTH)], 1)
    return torch.cat([words[starts + firsts], mean, words[starts + predicates], shape], 1)


def argument_queries(scores: RoleScores, rows: Tensor, firsts: Tensor, stops: Tensor) -> tuple[Tensor, Tensor]:
    """What the memory is asked about these spans: the inputs of their keys, and their predicates' lemma digests."""
    lemmas = long_tensor(map(lemma_digest, scores.lemmas), rows.device)
    return argument_inputs(scores.words, scores.layout, rows, firsts, stops), lemmas[rows]


@dataclass
class Votes:
    """The neighbours that vote on each span.

    Each is [spans, K]: first the nearest entries of the predicate's lemma, then as many of any lemma.
    """

    entries: Tensor  # `MISSING` where there are too few
    similarities: Tensor
    weights: Tensor  # each half sums to at most 1


class ArgumentMemory(TrainedMemory):
    """Stored arguments, whose nearest vote on the role of each span that the base finds."""

    unit = "arguments"
    filed_by_lemma = True
    reads_stack = False

    def __init__(self, config: PnmaConfig, word_size: int, base: Tagger) -> None:
        super().__init__(_KEY_SIZE)
        self.scheme, self.half_count = base.scheme, -(-config.neighbours // 2)
        self.votes_on_continuations = config.votes_on_continuations
        self.vectors = nn.Linear(3 * word_size, _HIDDEN_SIZE)
        self.distance = nn.Embedding(2 * _MAX_DISTANCE + 1, _HIDDEN_SIZE)
        self.length = nn.Embedding(_MAX_LENGTH + 1, _HIDDEN_SIZE)
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.normal_(self.length.weight, std=0.1)
        self.network = nn.Sequential(
            nn.GELU(), nn.Linear(_HIDDEN_SIZE, _HIDDEN_SIZE), nn.GELU(), nn.Linear(_HIDDEN_SIZE, _KEY_SIZE)
        )
        # Fitted on held-out data after each epoch: on its training data the base is nearly always right.
        self.vote_weights: Tensor
        self.register_buffer("vote_weights", torch.tensor(VoteWeights()))

    def widen(self, scheme: TagScheme, widened: Callable[[Tagger], Tagger]) -> None:
        self.scheme = scheme

    def spans(self, scores: RoleScores, base: Tagger, temperature: float) -> Spans:
        spans = base.spans(scores, temperature)
        chosen = self.revisable(spans)
        return self.revised(spans, chosen, self._evidence_for(scores, spans[chosen]))

    def candidates(self, scores: RoleScores, base: Tagger, temperature: float, least: float) -> Spans:
        spans = super().candidates(scores, base, temperature, least)
        chosen, voted = self.revisable(spans), spans.scores.float().clone()
        voted[chosen] = self.log_probabilities(self._evidence_for(scores, spans[chosen]), self.vote_weights)
        voted[:, 0] = -torch.inf
        return replace(spans, tags=voted.argmax(1), scores=voted)

    def _evidence_for(self, scores: RoleScores, spans: Spans) -> Tensor:
        inputs, lemmas = argument_queries(scores, spans.rows, spans.firsts, spans.stops)
        return self.evidence(self.votes(self.keys(inputs), lemmas), spans.scores)

    def revisable(self, spans: Spans) -> Tensor:
        """[spans] which the neighbours vote on: arguments, but not `V`.

        Nor continuations, because a key does not show whether an earlier span has the same role.
        """
        left = () if self.votes_on_continuations else "C-"
        tags = [tag for tag in self.scheme.openings if not f"{self.scheme.roles[tag]}".startswith(left)]
        return torch.isin(spans.tags, spans.tags.new_tensor(tags))

    def keys(self, inputs: Tensor) -> Tensor:
        """[spans, key size] the key of length 1 for each row of `argument_inputs`."""
        vectors, (distance, length) = inputs[:, :-2].float(), inputs[:, -2:].long().unbind(1)
        if self.training:
            # One mask for the three vectors: drawing the random numbers would else take longer than the product.
            kept = nn.functional.dropout(vectors.new_ones(len(vectors), 1, vectors.shape[1] // 3), _KEY_DROPOUT)
            vectors = (vectors.unflatten(1, (3, -1)) * kept).flatten(1)
        hidden = self.vectors(vectors.to(self.length.weight.dtype)) + self.distance(distance + _MAX_DISTANCE)
        return nn.functional.normalize(self.network(hidden + self.length(length)).float())

    def loss(self, inputs: Tensor, tags: Tensor, lemmas: Tensor, sentences: Tensor) -> Tensor:
        """The summed NCA loss: within the batch, each argument should get its tag from those of other sentences."""
        keys = self.keys(inputs)
        with torch.autocast(keys.device.type, enabled=False):
            scores = _SHARPNESS * keys @ keys.T + _SAME_LEMMA * (lemmas[:, None] == lemmas)
        weights = scores.masked_fill(sentences[:, None] == sentences, -1e4).softmax(1)
        return -((weights * (tags[:, None] == tags)).sum(1) + 1e-3).log().sum()

    def votes(self, keys: Tensor, lemmas: Tensor) -> Votes:
        """Retrieves each key's neighbours, and weighs them by their similarity."""
        own = self.store.neighbours_of_lemma(keys, lemmas, self.half_count)
        entries = torch.cat([own, self.store.neighbours(keys, self.half_count)], 1)
        similarities = (self.store.vectors[entries] * keys[:, None]).sum(2).masked_fill(entries == MISSING, -1)
        of_lemma, of_any = ((_SHARPNESS * (similarities - 1)).exp() * (entries != MISSING)).chunk(2, 1)
        shares = [of_lemma / (of_lemma.sum(1, keepdim=True) + _LEAST_SUPPORT), of_any / of_any.sum(1, keepdim=True)]
        return Votes(entries, similarities, torch.cat(shares, 1))

    def evidence(self, votes: Votes, scores: Tensor) -> Tensor:
        """[spans, tags, 7] what each of the `VoteWeights` weighs. Tag 0 stands for "these words are no argument"."""
        scores = scores.float().clamp(min=-50)
        tags = self.store.tags[votes.entries].long().chunk(2, 1)
        of_lemma, of_any = (
            torch.zeros_like(scores).scatter_add_(1, *half)
            for half in zip(tags, votes.weights.chunk(2, 1), strict=True)
        )
        # A lemma's entries have only as much to say as they have support; the rest is spread evenly.
        of_lemma = of_lemma + (1 - of_lemma.sum(1, keepdim=True)).clamp(min=1e-3) / 8
        # The keys have not learnt a role that came later, so the votes must not count against it.
        for shares in (of_lemma, of_any) if self.store.later_tags else ():
            shares[:, self.store.later_tags] = shares.amax(1, keepdim=True)
        is_argument = scores.logsumexp(1).clamp(max=-1e-6)
        closeness = votes.similarities.amax(1)
        for_roles = [scores, of_lemma.log(), (of_any + _LEAST_SHARE).log()]
        against = [(-is_argument.expm1()).log(), is_argument, _SHARPNESS * (1 - closeness), torch.ones_like(closeness)]
        evidence = scores.new_zeros(*scores.shape, len(VoteWeights._fields))
        evidence[:, 1:, : len(for_roles)] = torch.stack(for_roles, 2)[:, 1:]
        evidence[:, 0, len(for_roles) :] = torch.stack(against, 1)
        return evidence

    def log_probabilities(self, evidence: Tensor, vote_weights: Tensor) -> Tensor:
        """[spans, tags] the log probability of each role, and under tag 0 of none."""
        possible = [tag == 0 or tag in self.scheme.openings for tag in range(len(self.scheme))]
        scores = (evidence * vote_weights).sum(2)
        return scores.masked_fill(~scores.new_tensor(possible, dtype=torch.bool), -1e4).log_softmax(1)

    def revised(self, spans: Spans, chosen: Tensor, evidence: Tensor) -> Spans:
        """Gives the `chosen` spans their likeliest roles. Of two that want one numbered role, the likelier gets it."""
        tags, scores = spans.tags.clone(), spans.scores.float().clone()
        voted, rows = self.log_probabilities(evidence, self.vote_weights), spans.rows[chosen]
        voted[:, 0] = -torch.inf
        unique = tags.new_tensor(sorted(self.scheme.unique))
        while len(voted):
            best, wanted = voted.max(1)
            order = best.argsort(descending=True, stable=True)
            claims, by_claim = (rows * voted.shape[1] + wanted)[order].sort(stable=True)
            late = order[by_claim[1:][claims[1:] == claims[:-1]]]
            late = late[torch.isin(wanted[late], unique)]
            if not len(late):
                tags[chosen], scores[chosen] = wanted, voted
                break
            voted[late, wanted[late]] = -torch.inf
        return replace(spans, tags=tags, scores=scores)

    def neighbourhoods(self, scores: RoleScores, frames: Sequence[Frame]) -> list[Neighbourhood]:
        places = [[argument.words for argument in frame.arguments] for frame in frames]
        spans = scores.layout.lengths.new_tensor([(row, *words) for row, own in enumerate(places) for words in own])
        inputs, lemmas = argument_queries(scores, *spans.view(-1, 3).unbind(1))
        keys = self.keys(inputs)
        votes = self.votes(keys, lemmas)
        # An entry of the lemma that is also among the nearest of all votes twice, and is shown once.
        same = votes.entries[:, :, None] == votes.entries[:, None]
        entries = votes.entries.masked_fill(same.tril(-1).any(2), MISSING)
        weights = (same * votes.weights[:, None]).sum(2) * (entries != MISSING)
        return self._by_frame(places, keys, entries, weights / weights.sum(1, keepdim=True))

    def row_tags(self, frame: Frame, length: int, places: Sequence[tuple[int, int]]) -> list[str]:
        tags = {argument.words: self.scheme.opening_name(argument.role) for argument in frame.arguments}
        return [tags.get(words, OUTSIDE) for words in places]
