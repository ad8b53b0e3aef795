"""Rules that edit the arguments of a lemma's frames after decoding, such as "ARG1 becomes ARG5"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....errors import counted
from ....frames import NUMBERED_ROLE
from ..taught import Proposition, RoleSpan, mean_direction, shared_words
from .edits import Edge, Move, Prototype, Rename, quoted_entry, role_class, with_edge
from .outlines import A_NUMBER, is_placeholder, kinds_of

ANY_ROLE = "any argument"
HAS_A_NUMBER, OPENS_WITH, IN_THE_SENSE = "holds a number", "opens with ", "belongs to "
SIDES, LENGTHS = ("precedes the predicate", "follows the predicate"), ("is one word", "has several words")
# Each of a frame's arguments after editing, with the model's argument that it was made from, if any.
Edited = dict[RoleSpan, RoleSpan | None]


def argument_features(proposition: Proposition, argument: RoleSpan) -> set[str]:
    """What a rule's condition can ask of an argument, each as the end of a sentence that begins with "it"."""
    outline = proposition.outline[argument.first : argument.stop]
    openings = kinds_of(outline[0]) | (set() if is_placeholder(outline[0]) else {quoted_entry(outline[0])})
    return {
        SIDES[argument.first > proposition.verb[0]],
        LENGTHS[len(outline) > 1],
        *(OPENS_WITH + opening for opening in openings),
        *([HAS_A_NUMBER] if A_NUMBER in outline else []),
        *([IN_THE_SENSE + proposition.roleset] if proposition.roleset else []),
    }


def span_vector(sketches: np.ndarray, argument: RoleSpan) -> np.ndarray:
    return mean_direction(sketches[argument.first : argument.stop])


@dataclass(frozen=True)
class Condition:
    """An argument has a feature, or lacks it, or is near a prototype."""

    feature: str = ""
    wanted: bool = True
    prototype: Prototype | None = None

    def holds(self, proposition: Proposition, argument: RoleSpan) -> bool:
        if self.prototype is not None:
            return bool(span_vector(proposition.sketches, argument) @ self.prototype.direction >= self.prototype.least)
        return not self.feature or (self.feature in argument_features(proposition, argument)) == self.wanted

    def __str__(self) -> str:
        if self.prototype is not None:
            return ", where it is like those in the lessons"
        return f", {'where' if self.wanted else 'unless'} it {self.feature}" if self.feature else ""


@dataclass(frozen=True)
class Rule:
    scope: str  # a role, a class of roles, or `ANY_ROLE`
    edit: Rename | Move
    condition: Condition
    # How many of the lessons' arguments bear the rule out, and to how many it applies.
    support: int
    cases: int
    # The role of the words that a move takes off the argument, if they get one.
    rest: str | None = None

    def outcome(self, proposition: Proposition, argument: RoleSpan) -> tuple[str | int | None, int | None] | None:
        if in_scope(self.scope, argument.role) and (found := self.edit.outcome(proposition, argument)):
            return found if self.condition.holds(proposition, argument) else None
        return None

    def __str__(self) -> str:
        rest = f", and the rest becomes {self.rest}" if self.rest else ""
        return f"{self.scope} {self.edit}{self.condition}{rest} ({self.support} of {counted(self.cases, 'case')})"


def in_scope(scope: str, role: str) -> bool:
    return scope in (role, ANY_ROLE, role_class(role))


@dataclass(frozen=True)
class Addition:
    """Finds an argument that the model does not, by the vectors at its edges."""

    role: str
    first: Prototype
    last: Prototype
    # Of the sum of the vectors just outside the taught spans' starts, and of those outside their ends.
    before: np.ndarray
    after: np.ndarray
    longest: int
    support: int = 0
    cases: int = 0

    def find(self, proposition: Proposition) -> RoleSpan | None:
        """The span whose edges fit best, if they fit well enough. It never holds the predicate."""
        sketches, (verb_first, verb_stop) = proposition.sketches, proposition.verb
        opens, closes = (sketches @ edge.direction - edge.least for edge in (self.first, self.last))
        starts = opens + np.append(0, sketches[:-1] @ self.before)
        ends = closes + np.append(sketches[1:] @ self.after, 0)
        spans = [
            (starts[first] + ends[last] - 0.01 * abs(first - verb_first), first, last + 1)
            for first in np.flatnonzero(opens >= 0).tolist()
            for last in range(first, min(first + (1 if proposition.on_heads else self.longest), len(sketches)))
            if opens[first] + closes[last] >= 0 and (last < verb_first or first >= verb_stop)
        ]
        return RoleSpan(self.role, *max(spans)[1:]) if spans else None

    def __str__(self) -> str:
        return f"words like those in the lessons become {self.role} ({self.support} of {counted(self.cases, 'case')})"


@dataclass
class RuleSet:
    """One lemma's rules. Roles change first, then each edge moves; each time the first rule that applies decides."""

    renames: list[Rule] = field(default_factory=list)
    firsts: list[Rule] = field(default_factory=list)
    stops: list[Rule] = field(default_factory=list)
    additions: list[Addition] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.renames or self.firsts or self.stops or self.additions)

    def describe(self) -> list[str]:
        rules: list[Rule | Addition] = [*self.renames, *self.firsts, *self.stops, *self.additions]
        return [str(rule) for rule in rules if rule.support]

    def apply(self, proposition: Proposition) -> Edited:
        edited = _renamed(self.renames, proposition)
        moves: dict[Edge, list[Rule]] = {"first": self.firsts, "stop": self.stops}
        for edge, rules in moves.items():
            for argument in list(edited) if rules else ():
                if argument in edited:
                    _move(rules, edge, replace(proposition, arguments=list(edited)), argument, edited)
        for addition in self.additions:
            if all(argument.role != addition.role for argument in edited) and (found := addition.find(proposition)):
                _make_room(edited, found)
                edited[found] = None
        return edited


def _renamed(rules: Sequence[Rule], proposition: Proposition) -> Edited:
    """Applies the rules that change roles.

    All roles change at once, so two can swap. An argument keeps its own if it would repeat a numbered role.
    """
    roles = {
        old: next((rule.edit.role for rule in rules if rule.outcome(proposition, old)), old.role)  # type: ignore[union-attr]
        for old in proposition.arguments
    }
    while rules:
        repeated = {role for role, count in Counter(roles.values()).items() if count > 1}
        clashing = [
            old for old, role in roles.items() if role in repeated - {old.role} and NUMBERED_ROLE.fullmatch(role or "")
        ]
        if not clashing:
            break
        roles[clashing[-1]] = clashing[-1].role
    return {old._replace(role=role): old for old, role in roles.items() if role}


def _move(rules: Sequence[Rule], edge: Edge, proposition: Proposition, argument: RoleSpan, edited: Edited) -> None:
    for rule in rules:
        if found := rule.outcome(proposition, argument):
            moved, source = with_edge(argument, edge, int(found[0] or 0)), edited.pop(argument)
            _make_room(edited, moved)
            edited[moved] = source
            if rule.rest and all(other.role != rule.rest for other in edited):
                edited[lost_words(argument, moved)._replace(role=rule.rest)] = source
            return


def lost_words(argument: RoleSpan, part: RoleSpan) -> RoleSpan:
    """What is left of an argument beside a part of it: the words after the part, or if there are none those before."""
    return argument._replace(first=part.stop) if part.stop < argument.stop else argument._replace(stop=part.first)


def _make_room(edited: Edited, new: RoleSpan) -> None:
    """Takes the new argument's words away from the others."""
    for other in [other for other in edited if shared_words(other, new)]:
        source, rest = edited.pop(other), lost_words(other, new)
        if rest.first < rest.stop:
            edited[rest] = source
