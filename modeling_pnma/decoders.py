"""From tag scores to a loss, or to frames with probabilities."""

import math

import torch
from torch import Tensor, nn

from .crf import FORBIDDEN, Crf, Lattice, path_steps, viterbi
from .layout import Layout
from .records import Argument, Frame
from .tags import BOUNDARIES, TagScheme


class Decoder(nn.Module):
    def __init__(self, scheme: TagScheme) -> None:
        super().__init__()
        self.scheme = scheme

    def loss(self, emissions: Tensor, tags: Tensor, layout: Layout) -> Tensor:
        """Summed over the batch. Emissions are [propositions, width, tags]."""
        raise NotImplementedError

    def search(self, emissions: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """Tags, `opening` and `closing`, all [propositions, width].

        The span from word i to word j of that path has the log probability `opening[i] + closing[j]`.
        """
        raise NotImplementedError

    def marginals(self, emissions: Tensor, layout: Layout) -> Tensor:
        """[propositions, width, tags] each tag's probability at each word."""
        return emissions.float().softmax(2)

    def frames(self, emissions: Tensor, layout: Layout) -> list[Frame]:
        tags, opening, closing = self.search(emissions, layout)
        has_role = tags.new_tensor([role is not None for role in self.scheme.roles]).bool()[tags] & layout.mask
        carries_on = (self._continuations(tags) == tags) & has_role
        rows, firsts = (has_role & ~carries_on).nonzero(as_tuple=True)
        lasts = (has_role & ~nn.functional.pad(carries_on[:, 1:], (0, 1))).nonzero()[:, 1]
        probabilities = (opening[rows, firsts] + closing[rows, lasts]).double().clamp(max=0).exp()
        found = [Frame(predicate) for predicate in layout.predicates.tolist()]
        columns = (part.tolist() for part in (rows, firsts, lasts + 1, tags[rows, firsts], probabilities))
        for row, first, stop, tag, probability in zip(*columns, strict=True):
            if (role := self.scheme.roles[tag]) != "V":
                found[row].arguments.append(Argument(role, (first, stop), round(probability, 4)))
            elif stop - first > 1:
                found[row].predicate_words = (first, stop)
        return found

    def _continuations(self, tags: Tensor) -> Tensor:
        """For each tag the one that carries its span on to the next word, or 0."""
        return tags.new_tensor([tag or 0 for tag in self.scheme.continuation])[tags]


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

    def lattice(self, emissions: Tensor, layout: Layout) -> Lattice:
        return self.crf.lattice(self._pin_verb(emissions, layout), layout)

    def marginals(self, emissions: Tensor, layout: Layout) -> Tensor:
        return self.lattice(emissions, layout).marginals

    def search(self, emissions: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        lattice = self.lattice(emissions, layout)
        transitions = self.crf.constrained_transitions()
        tags = self._without_repeats(lattice, transitions, layout)

        def along(scores: Tensor, path: Tensor) -> Tensor:
            return scores.gather(2, path[..., None])[..., 0]

        so_far = (path_steps(lattice.emissions, transitions, tags) * layout.mask).cumsum(1)
        remaining = along(lattice.backward, tags)
        opening = along(lattice.forward, tags) - so_far - lattice.log_total[:, None]
        # A span is only right if it also ends here: take away the chance that the next word carries it on.
        inside = self._continuations(tags[:, :-1])
        onward = transitions[tags[:, :-1], inside] + along((lattice.emissions + lattice.backward)[:, 1:], inside)
        carries_on = (onward - remaining[:, :-1]).clamp(max=0).exp().where(layout.mask[:, 1:] & (inside > 0), 0)
        return tags, opening, so_far + remaining + nn.functional.pad(torch.log1p(-carries_on), (0, 1))

    def _pin_verb(self, emissions: Tensor, layout: Layout) -> Tensor:
        if self.scheme.verb is None:
            return emissions
        is_verb_tag = torch.arange(emissions.shape[2], device=emissions.device) == self.scheme.verb
        return emissions.float().masked_fill((layout.distances == 0)[..., None] != is_verb_tag, FORBIDDEN)

    def _without_repeats(self, lattice: Lattice, transitions: Tensor, layout: Layout) -> Tensor:
        """The best path. A numbered role that comes twice keeps its likeliest start, and the rest is decoded again."""
        emissions, belief = lattice.emissions, lattice.forward + lattice.backward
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

    def search(self, emissions: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        log_probability, tags = emissions.float().log_softmax(2).max(2)
        if self.scheme.boundaries:
            is_boundary = torch.isin(tags, tags.new_tensor([self.scheme.ids[name] for name in BOUNDARIES]))
            after_end = (is_boundary & (layout.distances > 0)).cumsum(1)
            before_start = (is_boundary & (layout.distances < 0)).flip(1).cumsum(1).flip(1)
            tags = tags.masked_fill(after_end + before_start > 0, 0)
        return tags, log_probability, torch.zeros_like(log_probability)


DECODERS: dict[str, type[Decoder]] = {"crf": CrfDecoder, "greedy": GreedyDecoder}
