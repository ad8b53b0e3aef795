"""From tag scores to a loss, or to frames with probabilities."""

import math
from collections import Counter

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
        found = []
        rows = (part.tolist() for part in (*self.search(emissions, layout), layout.lengths, layout.predicates))
        for tags, opening, closing, length, predicate in zip(*rows, strict=True):
            frame = Frame(predicate)
            for role, first, stop in self.scheme.spans(tags[:length]):
                if role != "V":
                    probability = math.exp(min(opening[first] + closing[stop - 1], 0))
                    frame.arguments.append(Argument(role, (first, stop), round(probability, 4)))
                elif stop - first > 1:
                    frame.predicate_words = (first, stop)
            found.append(frame)
        return found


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
        inside = tags.new_tensor([tag or 0 for tag in self.scheme.continuation])[tags[:, :-1]]
        onward = transitions[tags[:, :-1], inside] + along((lattice.emissions + lattice.backward)[:, 1:], inside)
        carries_on = (onward - remaining[:, :-1]).clamp(max=0).exp().where(layout.mask[:, 1:] & (inside > 0), 0)
        return tags, opening, so_far + remaining + nn.functional.pad(torch.log1p(-carries_on), (0, 1))

    def _pin_verb(self, emissions: Tensor, layout: Layout) -> Tensor:
        if self.scheme.verb is None:
            return emissions
        is_verb_tag = torch.arange(emissions.shape[2], device=emissions.device) == self.scheme.verb
        return emissions.float().masked_fill((layout.distances == 0)[..., None] != is_verb_tag, FORBIDDEN)

    def _without_repeats(self, lattice: Lattice, transitions: Tensor, layout: Layout) -> Tensor:
        """Viterbi. A numbered role that comes twice keeps its likeliest start, and the rest is decoded again."""
        emissions, lengths = lattice.emissions.clone(), layout.lengths.tolist()
        tags = torch.zeros_like(layout.words)
        pending = list(range(len(tags)))
        while pending:
            tags[pending] = paths = viterbi(emissions[pending], transitions, layout.lengths[pending])
            repeating = []
            for row, path in zip(pending, paths.tolist(), strict=True):
                counts = Counter(tag for tag in path[: lengths[row]] if tag in self.scheme.unique)
                if counts.total() > len(counts):
                    tag = counts.most_common(1)[0][0]
                    belief = lattice.forward[row, :, tag] + lattice.backward[row, :, tag]
                    kept = belief.where((tags[row] == tag) & layout.mask[row], -torch.inf).argmax()
                    emissions[row, :kept, tag] = emissions[row, kept + 1 :, tag] = FORBIDDEN
                    repeating.append(row)
            pending = repeating
        return tags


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
