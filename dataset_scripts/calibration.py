"""How far the arguments' probabilities are from the share of them that is right."""

from collections import defaultdict
from collections.abc import Iterable

from modeling_pnma.records import Sentence

_BINS = 10


def calibration_error(gold: Iterable[Sentence], system: Iterable[Sentence]) -> float:
    """The expected calibration error in percent, over ten bins of equal width and the predicates that both have."""
    excess: dict[int, float] = defaultdict(float)
    count = 0
    for right, found in zip(gold, system, strict=True):
        answers = {frame.predicate: {(a.role, a.words) for a in frame.arguments} for frame in right.frames}
        for frame in found.frames:
            for argument in frame.arguments:
                if frame.predicate in answers and argument.score is not None:
                    is_right = (argument.role, argument.words) in answers[frame.predicate]
                    excess[min(int(argument.score * _BINS), _BINS - 1)] += argument.score - is_right
                    count += 1
    return 100 * sum(map(abs, excess.values())) / max(count, 1)
