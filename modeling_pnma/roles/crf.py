"""A linear-chain CRF with forbidden transitions. Sums over paths are in float64."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..embedding.layout import Layout

# Finite, so that a probability of zero times a forbidden score is zero.
FORBIDDEN = -1e30
# Up to this spread of one step's scores, every path that matters survives exp() in float64.
_SAFE_SPREAD = 300.0


@dataclass
class Lattice:
    """The forward and backward sums of a batch, all [propositions, width, tags] and in logs."""

    emissions: Tensor
    transitions: Tensor  # [tags, tags]
    forward: Tensor  # paths from the start up to and including this tag
    backward: Tensor  # paths from this tag, not included, to the end
    log_total: Tensor  # [propositions]

    @property
    def marginals(self) -> Tensor:
        """Each tag's probability at each word. Padding holds no meaning."""
        return (self.forward + self.backward - self.log_total[:, None, None]).clamp(max=0).exp()


class _Step:
    """log(exp(scores) @ exp(transitions)): a matrix product where that is safe, else the slow and sure way."""

    def __init__(self, transitions: Tensor, safe: bool) -> None:
        self.transitions = transitions
        self.peak = transitions.detach().max()
        self.factors = (transitions - self.peak).exp() if safe else None

    def __call__(self, scores: Tensor) -> Tensor:
        if self.factors is None:
            return (scores[..., None] + self.transitions.unsqueeze(-3)).logsumexp(-2)
        peak = scores.amax(-1, keepdim=True)
        return ((scores - peak).exp() @ self.factors).clamp(min=1e-300).log() + (peak + self.peak)


class Crf(nn.Module):
    def __init__(self, may_start: list[bool], may_follow: list[list[bool]]) -> None:
        """Makes a CRF that forbids some transitions. `may_follow[a][b]` says whether tag b may come after tag a."""
        super().__init__()
        self.start = nn.Parameter(torch.zeros(len(may_start)))
        self.end = nn.Parameter(torch.zeros(len(may_start)))
        self.transitions = nn.Parameter(torch.zeros(len(may_start), len(may_start)))
        self.may_start: Tensor
        self.may_follow: Tensor
        self.register_buffer("may_start", torch.tensor(may_start))
        self.register_buffer("may_follow", torch.tensor(may_follow))

    def constrained_transitions(self) -> Tensor:
        return self.transitions.double().masked_fill(~self.may_follow, FORBIDDEN)

    def potentials(self, emissions: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """Emissions with the start and end scores folded in, and the transitions with their constraints."""
        steps = torch.arange(emissions.shape[1], device=emissions.device)[:, None]
        start = self.start.double().masked_fill(~self.may_start, FORBIDDEN)
        is_last = steps == layout.lengths[:, None, None] - 1
        emissions = emissions.double() + (steps == 0) * start + is_last * self.end.double()
        return emissions, self.constrained_transitions()

    def loss(self, emissions: Tensor, tags: Tensor, layout: Layout) -> Tensor:
        """The summed negative log likelihood of `tags` [propositions, width]."""
        emissions, transitions = self.potentials(emissions, layout)
        safe = _is_safe(emissions, transitions)
        lattice = _sum_paths(emissions.detach(), transitions.detach(), layout, safe)
        # The log total's gradient is the expected score's, with the marginals held fixed. One step over all
        # words at once gives it, and autograd never walks the recurrence.
        marginals = lattice.marginals * layout.mask[..., None]
        arrivals = _Step(transitions, safe)(lattice.forward[:, :-1])
        expected = (marginals * emissions).sum() + (marginals[:, 1:] * arrivals).sum()
        log_total = lattice.log_total.sum() + (expected - expected.detach())
        return log_total - (path_steps(emissions, transitions, tags) * layout.mask).sum()

    @torch.no_grad()
    def lattice(self, emissions: Tensor, layout: Layout, temperature: float = 1.0) -> Lattice:
        emissions, transitions = (scores / temperature for scores in self.potentials(emissions, layout))
        return _sum_paths(emissions, transitions, layout, _is_safe(emissions, transitions))


def path_steps(emissions: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """[propositions, width] what each word adds to the score of the path `tags`."""
    moves = transitions.flatten().gather(0, (tags[:, :-1] * len(transitions) + tags[:, 1:]).flatten())
    moves = moves.view(len(tags), tags.shape[1] - 1)
    return emissions.gather(2, tags[..., None])[..., 0] + nn.functional.pad(moves, (1, 0))


@torch.no_grad()
def viterbi(emissions: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    """[propositions, width] the best path under the given potentials."""
    emissions, arriving = emissions.float(), transitions.T.float().contiguous()  # [to, from]
    best = [emissions[:, 0]]
    for emission in emissions.unbind(1)[1:]:
        previous = best[-1] - best[-1].amax(1, keepdim=True)
        best.append((previous[:, None, :] + arriving).amax(2) + emission)
    # Finding the one back pointer that is needed is far cheaper than an argmax for every tag above.
    path = [best[-1].argmax(1)]
    for step in range(len(best) - 2, -1, -1):
        goes_on = (step + 1 < lengths)[:, None]
        path.append((best[step] + goes_on * arriving[path[-1]]).argmax(1))
    return torch.stack(path[::-1], dim=1)


@torch.no_grad()
def _is_safe(*potentials: Tensor) -> bool:
    spread = sum(scores.max() - scores.where(scores > FORBIDDEN / 1e3, torch.inf).min() for scores in potentials)
    return bool(spread < _SAFE_SPREAD)


def _sum_paths(emissions: Tensor, transitions: Tensor, layout: Layout, safe: bool) -> Lattice:
    # Both directions share the loop: the backward sums are the forward sums of the reversed sentence.
    advance = _Step(torch.stack([transitions, transitions.T]), safe)
    both = torch.stack([emissions, layout.reverse(emissions)])  # [2, propositions, width, tags]
    arrivals = [torch.zeros_like(both[:, :, 0])]
    for emission in both.unbind(2)[:-1]:
        arrivals.append(advance(arrivals[-1] + emission))
    before, after = torch.stack(arrivals, dim=2)
    forward, backward = before + emissions, layout.reverse(after)
    return Lattice(emissions, transitions, forward, backward, (forward[:, 0] + backward[:, 0]).logsumexp(1))
