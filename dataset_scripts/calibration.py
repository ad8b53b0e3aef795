"""How far probabilities are from the share of answers that is right."""

from collections import defaultdict
from collections.abc import Iterable

from modeling_pnma.records import Sentence

_BINS = 10


def expected_calibration_error(outcomes: Iterable[tuple[float, bool]]) -> float:
    """The error in percent, over ten bins of equal width, of probabilities and whether their answers were right."""
    excess: dict[int, float] = defaultdict(float)
    count = 0
    for probability, is_right in outcomes:
        excess[min(int(probability * _BINS), _BINS - 1)] += probability - is_right
        count += 1
    return 100 * sum(map(abs, excess.values())) / max(count, 1)


def calibration_error(gold: Iterable[Sentence], system: Iterable[Sentence]) -> float:
    """The expected calibration error of the arguments, over the predicates that both have."""
    outcomes = []
    for right, found in zip(gold, system, strict=True):
        answers = {frame.predicate: {(a.role, a.words) for a in frame.arguments} for frame in right.frames}
        for frame in found.frames:
            for argument in frame.arguments:
                if frame.predicate in answers and argument.score is not None:
                    outcomes.append((argument.score, (argument.role, argument.words) in answers[frame.predicate]))
    return expected_calibration_error(outcomes)
