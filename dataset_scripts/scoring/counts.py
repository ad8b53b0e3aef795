"""The three numbers behind a precision, a recall and an F1."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Counts:
    correct: int = 0
    gold: int = 0
    predicted: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.gold + other.gold, self.predicted + other.predicted)

    @property
    def precision(self) -> float:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.correct, self.gold + self.predicted)

    def to_dict(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in ("precision", "recall", "f1", "correct", "gold", "predicted")}


def count_matches(gold: Iterable[Hashable], system: Iterable[Hashable]) -> Counts:
    """Counts the correct, gold and predicted items. Each gold item can make one equal system item correct."""
    expected, found = Counter(gold), Counter(system)
    return Counts((expected & found).total(), expected.total(), found.total())


def add_by_name(first: Mapping[str, Counts], second: Mapping[str, Counts]) -> dict[str, Counts]:
    return {**first, **{name: first.get(name, Counts()) + counts for name, counts in second.items()}}
