"""The edits that a rule can make to an argument: another role, or an edge that moves in a describable way."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from ..taught import Proposition, RoleSpan, cohesion, mean_direction
from .outlines import ANY_WORD, PAUSES, PUNCTUATION, is_placeholder, kinds_of

Edge = Literal["first", "stop"]
Motion = Literal["drop", "drop all", "cut near", "cut far", "take", "take all", "reach", "reach far", "absorb"]

MODIFIERS = "any modifier"
_MOTION_TEXTS: dict[Motion, tuple[str, str]] = {
    "drop": ("loses its first word if that is {}", "loses its last word if that is {}"),
    "drop all": ("loses its first words while they are {}", "loses its last words while they are {}"),
    "cut near": ("starts after the first word in it that is {}", "ends before the last word in it that is {}"),
    "cut far": ("starts after the last word in it that is {}", "ends before the first word in it that is {}"),
    "take": ("takes in the word before it if that is {}", "takes in the word after it if that is {}"),
    "take all": ("takes in the words before it while they are {}", "takes in the words after it while they are {}"),
    "reach": ("reaches back to the last pause if it follows {}", "reaches on to the next pause if {} follows"),
    "reach far": ("reaches back as far as it can if it follows {}", "reaches on as far as it can if {} follows"),
    "absorb": ("takes in the argument before it if that is {}", "takes in the argument after it if that is {}"),
}


@dataclass(frozen=True, eq=False)
class Prototype:
    """The mean direction of some vectors, and the cosine from which another counts as one of them."""

    direction: np.ndarray
    least: float

    @classmethod
    def of(cls, members: np.ndarray, others: np.ndarray) -> "Prototype | None":
        """Draws the line halfway between the members, each judged by the rest, and the nearest of the others."""
        if len(members) < 2 or not len(others):
            return None
        inside, direction = cohesion(members), mean_direction(members)
        outside = float(np.quantile(others @ direction, 0.95))
        return cls(direction, (inside + outside) / 2) if inside > outside else None


@dataclass(frozen=True)
class WordSet:
    """The words that set an edit off: function words and kinds of words by name, or those near a prototype."""

    names: frozenset[str] = frozenset()
    excepted: frozenset[str] = frozenset()
    prototype: Prototype | None = None

    def holds(self, proposition: Proposition, at: int) -> bool:
        if self.prototype is not None:
            return bool(proposition.sketches[at] @ self.prototype.direction >= self.prototype.least)
        entry, names = proposition.outline[at], self.names
        return entry not in self.excepted and (entry in names or ANY_WORD in names or bool(names & kinds_of(entry)))

    def __str__(self) -> str:
        if self.prototype is not None:
            return "a word like those in the lessons"
        excepted = f" other than {' and '.join(map(quoted_entry, sorted(self.excepted)))}" if self.excepted else ""
        return " or ".join(map(quoted_entry, sorted(self.names))) + excepted


def quoted_entry(name: str) -> str:
    """A function word in quotes. The names of kinds and roles need none."""
    return name if " " in name or is_placeholder(name) or name.isupper() else f'"{name}"'


@dataclass(frozen=True)
class Rename:
    """Gives an argument another role, or with None takes it away."""

    role: str | None

    def outcome(self, proposition: Proposition, argument: RoleSpan) -> tuple[str | None, None] | None:
        return None if argument.role == self.role else (self.role, None)

    def __str__(self) -> str:
        return f"becomes {self.role}" if self.role else "is left out"


@dataclass(frozen=True)
class Move:
    """Moves one edge of an argument. It never empties the argument, and only "absorb" enters another."""

    edge: Edge
    motion: Motion
    words: WordSet
    # Whether a cut also drops the punctuation that it leaves at the edge.
    tidy: bool = False

    def outcome(self, proposition: Proposition, argument: RoleSpan) -> tuple[int, int] | None:
        """The edge's new position and the word that set the move off, or None if nothing does."""
        inner, outer = inner_words(argument, self.edge), free_words(proposition, argument, self.edge)
        outward = 1 if self.edge == "stop" else -1

        def holds(at: int) -> bool:
            return self.words.holds(proposition, at)

        def is_mark(at: int) -> bool:
            return PUNCTUATION in kinds_of(proposition.outline[at])

        edge = getattr(argument, self.edge)
        match self.motion:
            case "drop" | "drop all":
                run = list(takewhile(holds, inner if self.motion == "drop all" else inner[:1]))
                return (edge - outward * len(run), run[0]) if run else None
            case "cut near" | "cut far":
                trigger = next(filter(holds, inner if self.motion == "cut near" else reversed(inner)), None)
                if trigger is None:
                    return None
                dropped = inner.index(trigger) + 1
                dropped += len(list(takewhile(is_mark, inner[dropped:]))) if self.tidy else 0
                return edge - outward * dropped, trigger
            case "absorb":
                return self._absorbed(proposition, edge)
            case "take" | "take all":
                run = list(takewhile(holds, outer if self.motion == "take all" else [*outer][:1]))
            case _:
                run = list(outer)
                if not (run and holds(run[0])):
                    return None
                if self.motion == "reach":
                    run[1:] = takewhile(lambda at: proposition.outline[at] not in PAUSES, run[1:])
                while run and is_mark(run[-1]):
                    run.pop()
        return (edge + outward * len(run), run[0]) if run else None

    def _absorbed(self, proposition: Proposition, edge: int) -> tuple[int, int] | None:
        """The edge after taking in the neighbouring argument, if `words` names its role or its first word."""
        other = neighbour_at(proposition, self.edge, edge)
        if other and (
            self.words.names & {other.role, role_class(other.role)} or self.words.holds(proposition, other.first)
        ):
            return getattr(other, self.edge), other.first
        return None

    def __str__(self) -> str:
        return _MOTION_TEXTS[self.motion][self.edge == "stop"].format(self.words)


def with_edge(argument: RoleSpan, edge: Edge, position: int) -> RoleSpan:
    return argument._replace(first=position) if edge == "first" else argument._replace(stop=position)


def role_class(role: str) -> str:
    return MODIFIERS if role.startswith(("ARGM", "AM-")) else "any core role"


def neighbour_at(proposition: Proposition, edge: Edge, position: int) -> RoleSpan | None:
    """The argument that touches this edge of another, or is parted from it by a comma."""
    for other in proposition.arguments:
        first, stop = (position, other.first) if edge == "stop" else (other.stop, position)
        if first <= stop and proposition.outline[first:stop] in ([], [","]):
            return other
    return None


def inner_words(argument: RoleSpan, edge: Edge) -> range:
    """The words that an argument can lose at this edge, from the edge inwards."""
    return range(argument.first, argument.stop - 1) if edge == "first" else range(argument.stop - 1, argument.first, -1)


def free_words(proposition: Proposition, argument: RoleSpan, edge: Edge) -> Iterator[int]:
    """The words beyond this edge, outwards up to the predicate or another argument."""
    taken = [proposition.verb, *(other[1:] for other in proposition.arguments)]
    beyond = range(argument.first - 1, -1, -1) if edge == "first" else range(argument.stop, len(proposition.outline))
    yield from takewhile(lambda at: not any(first <= at < stop for first, stop in taken), beyond)
