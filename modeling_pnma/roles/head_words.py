"""Finding each argument's head word: "parties" in "by both parties"."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate

import torch
from torch import Tensor, nn

from ..embedding.layout import long_tensor
from ..frames import Argument, Frame
from ..records import Sentence
from .spans import range_sums

# Words further than this from an end of their span share one vector for that distance.
_FARTHEST_FROM_AN_END = 15


def _placed_arguments(sentences: Sequence[Sentence], frames: Sequence[Sequence[Frame]]) -> list[tuple[int, Argument]]:
    """Each argument, after the row of its sentence's first word."""
    starts = accumulate((len(sentence.words) for sentence in sentences), initial=0)
    return [(start, a) for start, own in zip(starts, frames, strict=False) for frame in own for a in frame.arguments]


def shows_head_word(argument: Argument) -> bool:
    """Whether an annotated argument has a head, and other words to tell it from."""
    return argument.head is not None and argument.words[1] - argument.words[0] > 1


class HeadWordScorer(nn.Module):
    """Scores each word of a span from its vector, its place, the span's first word and the span's mean."""

    def __init__(self, word_size: int, size: int) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.Linear(word_size, size), nn.GELU(), nn.Linear(size, 3 * size))
        self.places = nn.Parameter(torch.zeros(2, _FARTHEST_FROM_AN_END + 1, size))
        self.output = nn.Sequential(nn.GELU(), nn.Linear(size, 1, bias=False))

    def forward(self, words: Tensor, placed: Sequence[tuple[int, Argument]]) -> Tensor:
        """[spans, longest span] logits. The word vectors get no gradient, so they stay shaped by the roles alone."""
        ranges = long_tensor([start + at for start, argument in placed for at in argument.words]).view(-1, 2)
        firsts, stops = ranges.to(words.device).unbind(1)
        lengths = stops - firsts
        inside = torch.arange(int(ranges.diff().max()), device=words.device) < lengths[:, None]
        spans, steps = inside.nonzero().unbind(1)  # [words of all spans]
        as_word, as_first, as_member = self.projection(words.detach()).float().chunk(3, dim=1)
        contexts = as_first[firsts] + range_sums(as_member, firsts, stops) / lengths[:, None]
        from_first, from_last = (n.clamp(max=_FARTHEST_FROM_AN_END) for n in (steps, lengths[spans] - 1 - steps))
        rows = (firsts[spans] + steps, spans, from_first, from_last)
        hidden = reduce(torch.add, map(nn.functional.embedding, rows, (as_word, contexts, *self.places)))
        scores = self.output(hidden.to(self.places.dtype))[:, 0].float()
        return scores.new_full(inside.shape, -torch.inf).masked_scatter(inside, scores)

    def loss(self, words: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        """The summed cross-entropy over the annotated arguments that have a head."""
        placed = _placed_arguments(sentences, [sentence.frames for sentence in sentences])
        if not (placed := [(start, argument) for start, argument in placed if shows_head_word(argument)]):
            return words.new_zeros((), dtype=torch.float)
        heads = torch.tensor([(argument.head or 0) - argument.words[0] for _, argument in placed], device=words.device)
        return nn.functional.cross_entropy(self(words, placed), heads, reduction="sum")


@torch.no_grad()
def mark_head_words(
    scorer: HeadWordScorer | None, words: Tensor, sentences: Sequence[Sentence], frames: Sequence[Sequence[Frame]]
) -> None:
    """Sets `head` on the arguments of each sentence's `frames`. Without a scorer, only single words get one."""
    longer = []
    for start, argument in _placed_arguments(sentences, frames):
        first, stop = argument.words
        if stop - first == 1:
            argument.head = first
        else:
            longer.append((start, argument))
    if scorer is not None and longer:
        for (_, argument), step in zip(longer, scorer(words, longer).argmax(1).tolist(), strict=True):
            argument.head = argument.words[0] + step
