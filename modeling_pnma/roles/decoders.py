"""From tag scores to a loss, or to spans with probabilities."""

import math

import torch
from torch import Tensor, nn

from ..embedding.layout import Layout
from .crf import FORBIDDEN, Crf, Lattice, path_steps, viterbi
from .spans import Spans, range_sums
from .tags import BOUNDARIES, TagScheme

# A role's likeliest span is looked for among those that open on so many words, where the role is likeliest to open.
_OPENINGS_TRIED = 4


class Decoder(nn.Module):
    def __init__(self, scheme: TagScheme) -> None:
        super().__init__()
        self.scheme = scheme

    def loss(self, emissions: Tensor, tags: Tensor, layout: Layout) -> Tensor:
        """The negative log likelihood, summed over the batch. Emissions are [propositions, width, tags]."""
        raise NotImplementedError

    def spans(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Spans:
        """The best spans. The temperature flattens their probabilities and leaves the choice of tags as it is."""
        raise NotImplementedError

    def candidates(self, emissions: Tensor, layout: Layout, temperature: float, least: float) -> Spans:
        """The spans, overlapping ones too, that are `V` or an argument with a probability of at least `least`."""
        return self.spans(emissions, layout, temperature)

    def spans_for_tags(
        self, emissions: Tensor, layout: Layout, temperature: float, rows: Tensor, tags: Tensor
    ) -> Spans:
        """For each pair of a proposition and an opening tag, some spans among which is its likeliest."""
        scores = (emissions.float() / temperature).log_softmax(2)
        firsts = scores[rows, :, tags].masked_fill(~layout.mask[rows], -torch.inf).argmax(1)
        return Spans(rows, firsts, firsts + 1, tags, scores[rows, firsts])

    def marginals(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Tensor:
        """[propositions, width, tags] each tag's probability at each word."""
        return (emissions.float() / temperature).softmax(2)

    def _has_role(self, device: torch.device) -> Tensor:
        return torch.tensor([role is not None for role in self.scheme.roles], device=device)

    def _continuations(self, device: torch.device) -> Tensor:
        """For each tag the one that carries its span on to the next word, or 0."""
        return torch.tensor([tag or 0 for tag in self.scheme.continuation], device=device)

    def _ranges(self, tags: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """The proposition, first word and end of each span of legal paths."""
        has_role = self._has_role(tags.device)[tags] & layout.mask
        carries_on = (self._continuations(tags.device)[tags] == tags) & has_role
        rows, firsts = (has_role & ~carries_on).nonzero(as_tuple=True)
        return rows, firsts, (has_role & ~nn.functional.pad(carries_on[:, 1:], (0, 1))).nonzero()[:, 1] + 1


class CrfDecoder(Decoder):
    """The best legal path. For spans, V is on the predicate and no numbered role comes twice."""

    def __init__(self, scheme: TagScheme) -> None:
        super().__init__(scheme)
        tags = range(len(scheme))
        self.crf = Crf(
            [scheme.may_follow(None, tag) for tag in tags],
            [[scheme.may_follow(previous, tag) for tag in tags] for previous in tags],
        )

    def loss(self, emissions: Tensor, tags: Tensor, layout: Layout) -> Tensor:
        return self.crf.loss(self._pin_verb(emissions, layout), tags, layout)

    def lattice(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Lattice:
        return self.crf.lattice(self._pin_verb(emissions, layout), layout, temperature)

    def marginals(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Tensor:
        return self.lattice(emissions, layout, temperature).marginals

    def spans(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Spans:
        lattice = self.lattice(emissions, layout, temperature)
        tags = self._without_repeats(lattice, layout)
        rows, firsts, stops = self._ranges(tags, layout)
        return Spans(rows, firsts, stops, tags[rows, firsts], self._span_scores(lattice, layout, rows, firsts, stops))

    def candidates(self, emissions: Tensor, layout: Layout, temperature: float, least: float) -> Spans:
        lattice = self.lattice(emissions, layout, temperature)
        marginals, inside = lattice.marginals * layout.mask[..., None], self._continuations(emissions.device)
        carries_on = (inside == torch.arange(len(inside), device=inside.device)) & (inside > 0)
        has_role, goes_on = (marginals @ torch.stack([self._has_role(inside.device), carries_on], 1).double()).unbind(2)
        # A span is no likelier than that one opens on its first word, goes on at each other, and ends with its last.
        opens, ends = has_role - goes_on >= least, has_role - nn.functional.pad(goes_on[:, 1:], (0, 1)) >= least
        breaks, steps = (goes_on < least).cumsum(1), torch.arange(emissions.shape[1], device=emissions.device)
        rows, firsts = opens.nonzero(as_tuple=True)
        reached = ends[rows] & (breaks[rows] == breaks[rows, firsts, None]) & (steps >= firsts[:, None])
        opening, lasts = reached.nonzero(as_tuple=True)
        rows, firsts, stops = rows[opening], firsts[opening], lasts + 1
        scores = self._span_scores(lattice, layout, rows, firsts, stops)
        return Spans(rows, firsts, stops, scores.argmax(1), scores)[scores.logsumexp(1) >= math.log(least)]

    def spans_for_tags(
        self, emissions: Tensor, layout: Layout, temperature: float, rows: Tensor, tags: Tensor
    ) -> Spans:
        lattice, width = self.lattice(emissions, layout, temperature), layout.mask.shape[1]
        openings = lattice.marginals[rows, :, tags].masked_fill(~layout.mask[rows], -1)
        firsts = openings.topk(min(_OPENINGS_TRIED, width)).indices[..., None]  # [pairs, openings, 1]
        stops = firsts + torch.arange(1, 1 + (width if self.scheme.style == "spans" else 1), device=rows.device)
        columns = torch.broadcast_tensors(rows[:, None, None], firsts, stops, tags[:, None, None])
        rows, firsts, stops, tags = (column[stops <= layout.lengths[columns[0]]] for column in columns)
        return Spans(rows, firsts, stops, tags, self._span_scores(lattice, layout, rows, firsts, stops))

    def _span_scores(self, lattice: Lattice, layout: Layout, rows: Tensor, firsts: Tensor, stops: Tensor) -> Tensor:
        """[spans, tags] the log probability that the tag opens on the first word and its span ends with the last."""
        inside, moves, width = self._continuations(rows.device), lattice.transitions, layout.mask.shape[1]
        tags, lengths = torch.arange(len(inside), device=rows.device), (stops - firsts)[:, None]
        later_words = range_sums(lattice.emissions.flatten(0, 1), rows * width + firsts + 1, rows * width + stops)
        within = moves[tags, inside] + (lengths - 2) * moves[inside, inside] + later_words[:, inside]
        last_tags = torch.where(lengths > 1, inside, tags)
        remaining = lattice.backward[rows, stops - 1].gather(1, last_tags)
        # Take away the chance that the next word carries the span on.
        following = stops.clamp(max=width - 1)
        onward = (
            moves[last_tags, inside]
            + (lattice.emissions[rows, following] + lattice.backward[rows, following])[:, inside]
        )
        may_go_on = (stops < layout.lengths[rows])[:, None] & (inside > 0)
        ends = torch.log1p(-(onward - remaining).clamp(max=0).exp().where(may_go_on, 0))
        scores = lattice.forward[rows, firsts] + within.where(lengths > 1, 0) + remaining + ends
        return (scores - lattice.log_total[rows, None]).masked_fill((inside == tags) | (tags == 0), FORBIDDEN)

    def _pin_verb(self, emissions: Tensor, layout: Layout) -> Tensor:
        if self.scheme.verb is None:
            return emissions
        is_verb_tag = torch.arange(emissions.shape[2], device=emissions.device) == self.scheme.verb
        return emissions.float().masked_fill((layout.distances == 0)[..., None] != is_verb_tag, FORBIDDEN)

    def _without_repeats(self, lattice: Lattice, layout: Layout) -> Tensor:
        """The best path. A numbered role that comes twice keeps its likeliest start, and the rest is decoded again."""
        emissions, transitions, belief = lattice.emissions, lattice.transitions, lattice.forward + lattice.backward
        tags = belief.argmax(2)
        # A path with more than half of the probability is the best, and has each word's likeliest tag.
        log_probability = (path_steps(emissions, transitions, tags) * layout.mask).sum(1) - lattice.log_total
        pending = log_probability <= math.log(0.5)
        unique = tags.new_tensor(sorted(self.scheme.unique))
        while True:
            if pending.any():
                lengths = layout.lengths[pending]
                width = int(lengths.max())
                tags[pending, :width] = viterbi(emissions[pending, :width], transitions, lengths)
            opens = (tags[..., None] == unique) & layout.mask[..., None]  # [propositions, width, numbered roles]
            pending = (opens.sum(1) > 1).any(1)
            if not pending.any():
                return tags
            rows, steps = pending.nonzero(), torch.arange(tags.shape[1], device=tags.device)
            role = opens[pending].sum(1).argmax(1, keepdim=True)
            cells = (rows, steps, unique[role])
            kept = belief[cells].where(opens[rows, steps, role], -torch.inf).argmax(1, keepdim=True)
            emissions = emissions.index_put(cells, emissions[cells].where(steps == kept, FORBIDDEN))


class GreedyDecoder(Decoder):
    """A softmax per word, read outward from the predicate until a boundary tag ends that direction."""

    def loss(self, emissions: Tensor, tags: Tensor, layout: Layout) -> Tensor:
        return nn.functional.cross_entropy(layout.unpad(emissions).float(), layout.unpad(tags), reduction="sum")

    def spans(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Spans:
        scores = (emissions.float() / temperature).log_softmax(2)
        tags = scores.argmax(2)
        if self.scheme.boundaries:
            is_boundary = torch.isin(tags, tags.new_tensor([self.scheme.ids[name] for name in BOUNDARIES]))
            after_end = (is_boundary & (layout.distances > 0)).cumsum(1)
            before_start = (is_boundary & (layout.distances < 0)).flip(1).cumsum(1).flip(1)
            tags = tags.masked_fill(after_end + before_start > 0, 0)
        rows, firsts, stops = self._ranges(tags, layout)
        has_role = self._has_role(tags.device)
        return Spans(rows, firsts, stops, tags[rows, firsts], scores[rows, firsts].where(has_role, FORBIDDEN))


DECODERS: dict[str, type[Decoder]] = {"crf": CrfDecoder, "greedy": GreedyDecoder}
