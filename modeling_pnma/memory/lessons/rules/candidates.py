"""The edits that might explain some corrections, each with the cost of its description in nats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..taught import Proposition
from .cases import PROTOTYPE_COST, RuleCase, outcomes_of
from .edits import Edge, Motion, Move, Prototype, Rename, WordSet, neighbour_at, role_class
from .outlines import A_PAUSE, ANY_WORD, PUNCTUATION, is_kind, is_placeholder, kinds_of

_MOTION_COSTS: dict[Motion, float] = {
    "drop": 0,
    "take": 0,
    "drop all": 1,
    "take all": 1,
    "absorb": 1,
    "cut far": 2,
    "cut near": 2.2,
    "reach": 3,
    "reach far": 3.2,
}
_RENAMING_COST, _LEAVING_OUT_COST = 2.0, 4.0
_WORD_COST, _FURTHER_NAME_COST, _EXCEPTION_COST = 0.9, 1.5, 1.5


def candidate_renames(cases: Sequence[RuleCase]) -> dict[Rename | Move, float]:
    roles = dict.fromkeys(case.taught for case in cases if case.differs)
    return {Rename((role and str(role)) or None): _RENAMING_COST if role else _LEAVING_OUT_COST for role in roles}


def candidate_moves(cases: Sequence[RuleCase], edge: Edge) -> dict[Rename | Move, float]:
    """The moves that could explain some case, each with the cost of its description."""
    triggers: dict[tuple[Motion, bool], list[tuple[Proposition, int]]] = defaultdict(list)
    moves: dict[Rename | Move, float] = {}
    for case in (case for case in cases if case.differs):
        for motion, tidy, at in _triggers(case, edge):
            triggers[motion, tidy].append((case.proposition, at))
        other = neighbour_at(case.proposition, edge, int(case.said))
        if other and getattr(other, edge) == case.taught:
            triggers["absorb", False].append((case.proposition, other.first))
            for name, cost in ((other.role, 0.5), (role_class(other.role), 0.7)):
                moves[Move(edge, "absorb", WordSet(frozenset([name])))] = _MOTION_COSTS["absorb"] + cost
    all_words = np.concatenate([case.proposition.sketches for case in cases[:200]])
    for (motion, tidy), places in triggers.items():
        for words, cost in _word_sets(places, motion, all_words):
            move = Move(edge, motion, words, tidy)
            moves[move] = cost = cost + _MOTION_COSTS[motion] + 0.1 * (motion.startswith("cut") and not tidy)
            if motion in ("cut near", "cut far", "drop", "take") and any(map(is_kind, words.names)):
                narrower, count = _with_exceptions(move, cases)
                moves[narrower] = cost + _EXCEPTION_COST * count
    return moves


def _with_exceptions(move: Move, cases: Sequence[RuleCase]) -> tuple[Move, int]:
    """The move without the function words for which it is never right, and how many those are."""
    _, right, entries = outcomes_of(move, cases)
    failing = set(entries) - {entry for entry, ok in zip(entries, right, strict=True) if ok}
    excepted = frozenset(entry for entry in failing if entry and not is_placeholder(entry))
    return replace(move, words=replace(move.words, excepted=excepted | move.words.excepted)), len(excepted)


def narrowness_of(edit: Rename | Move) -> float:
    """How much each further case speaks for one word against its kind. Articles are alike too often to tell."""
    if isinstance(edit, Rename) or len(edit.words.names) != 1 or edit.motion.startswith("cut"):
        return 0
    (name,) = edit.words.names
    if is_kind(name) or "an article" in kinds_of(name):
        return 0
    return 0.25 if A_PAUSE in kinds_of(name) else 0.35


def _triggers(case: RuleCase, edge: Edge) -> Iterator[tuple[Motion, bool, int]]:
    """The motions that might lead to the taught edge, each with a word that would have set it off."""
    was, now = int(case.said), int(case.taught or 0)
    between = range(was, now) if was < now else range(was - 1, now - 1, -1)  # from the model's edge to the taught one
    if (was < now) == (edge == "first"):
        yield from (("drop all", False, at) for at in between if len(between) <= 3 or now == _last_possible(case, edge))
        if len(between) == 1:
            yield "drop", False, between[0]
        words = [at for at in between if PUNCTUATION not in kinds_of(case.proposition.outline[at])]
        for motion in ("cut far", "cut near"):
            yield from ((motion, False, between[-1]), (motion, True, between[-1]))
            yield from ((motion, True, at) for at in words[-1:] if at != between[-1])
    else:
        yield from (("take all", False, at) for at in between if len(between) <= 3)
        motions: list[Motion] = ["take"] if len(between) == 1 else ["reach", "reach far"]
        yield from ((motion, False, between[0]) for motion in motions)


def _last_possible(case: RuleCase, edge: Edge) -> int:
    """Where this edge lies when one word of the argument is left."""
    return case.argument.stop - 1 if edge == "first" else case.argument.first + 1


def _word_sets(
    places: Sequence[tuple[Proposition, int]], motion: Motion, all_words: np.ndarray
) -> Iterator[tuple[WordSet, float]]:
    """Ways to describe the words at some places: one word, one kind, several of either, any word, or a prototype."""
    entries = sorted({proposition.outline[at] for proposition, at in places})
    words = [entry for entry in entries if not is_placeholder(entry)]
    # "That" is of three kinds. At an argument's edge it stands for itself, and inside one for the start of a clause.
    dear = {"a determiner": 1.0, PUNCTUATION: 0.5} | dict.fromkeys(
        ["a relative word", "a subordinator"], 0.1 if "cut" in motion else 1.0
    )
    kinds = sorted({kind for entry in entries for kind in kinds_of(entry)})
    costs = dict.fromkeys(words, _WORD_COST) | {kind: dear.get(kind, 2.0 * is_placeholder(kind)) for kind in kinds}
    # Inside an argument, "to" mostly opens an infinitive.
    excepted = frozenset(["to"] if "cut" in motion and "to" not in words and "a preposition" in kinds else [])
    for name, cost in costs.items():
        yield WordSet(frozenset([name]), excepted), cost
    pairs = [(one, other) for one in kinds for other in kinds if one < other]
    for names in [*pairs, *(own for own in (words, kinds) if len(own) > 1)]:
        yield WordSet(frozenset(names), excepted), sum(costs[name] + _FURTHER_NAME_COST for name in names)
    if "cut" not in motion:
        yield WordSet(frozenset([ANY_WORD])), PROTOTYPE_COST + 1
    content = [p.sketches[at] for p, at in places if is_placeholder(p.outline[at])]
    if prototype := Prototype.of(np.array(content), all_words):
        yield WordSet(prototype=prototype), PROTOTYPE_COST
