"""Copying a taught frame to a sentence that says nearly the same around its predicate."""

from itertools import pairwise

import numpy as np

from .taught import Proposition, RoleSpan

# In finding an argument's edge, the word outside it counts for less than the word inside. So does, slightly, a place
# that is further from the predicate than in the lesson.
_OUTER_WORD, _PER_WORD_OF_SHIFT = 0.7, 0.01


def copied_arguments(taught: Proposition, stretch: range, new: Proposition) -> tuple[float, list[RoleSpan], range]:
    """The taught arguments placed on the new words, after their likeness and before the words that they speak for.

    The likeness is the mean cosine between each word of the lesson's `stretch` and its best match. The same from
    the new sentence's side counts for a third. It is 0 where the arguments do not fit.
    """
    cosines = np.pad(taught.sketches @ new.sketches.T, 1)  # [taught words + 2, new words + 2]
    shift, gaps = new.verb[0] - taught.verb[0], np.arange(len(new.sketches) + 1)

    def place(gap: int, before: float, after: float) -> int:
        fit = before * cosines[gap, :-1] + after * cosines[gap + 1, 1:]
        return int((fit - _PER_WORD_OF_SHIFT * np.abs(gaps - gap - shift)).argmax())

    def placed(first: int, stop: int) -> tuple[int, int]:
        return place(first, _OUTER_WORD, 1), place(stop, 1, _OUTER_WORD)

    def copy_of(argument: RoleSpan) -> RoleSpan:
        if new.on_heads:
            return RoleSpan(argument.role, head := place(argument.first, 0, 1), head + 1)
        return RoleSpan(argument.role, *placed(argument.first, argument.stop))

    arguments = list(map(copy_of, taught.arguments))
    # Keyed by the taught range, since a head's predicate may be its own argument.
    places = {old[1:]: own[1:] for old, own in zip(taught.arguments, arguments, strict=True)} | {taught.verb: new.verb}
    ranges = [places[old] for old in sorted(places)]
    in_order = all(first < stop for first, stop in ranges) and all(a[1] <= b[0] for a, b in pairwise(ranges))
    if not in_order or ranges[-1][1] > len(new.sketches) or any(a[1:] not in ranges for a in arguments):
        return 0.0, [], range(0)
    first, stop = placed(stretch.start, stretch.stop)
    covered = range(min(first, ranges[0][0]), max(stop, ranges[-1][1]))
    block = cosines[stretch.start + 1 : stretch.stop + 1, covered.start + 1 : covered.stop + 1]
    return float(2 * block.max(1).mean() + block.max(0).mean()) / 3, arguments, covered
