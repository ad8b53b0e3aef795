"""Inducing a lemma's rules from the differences between the model's frames and the taught ones.

A rule must tell a convention from a slip. Each argument that bears it out counts by how improbable the model found the
taught answer: a slip is usually its second guess, and a convention is something that it never considered. Each argument
that the rule would spoil counts against it, and so does the length of its description. The best rule is kept if the sum
is high enough, the arguments that it decides are set aside, and the search is repeated.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..frames import NUMBERED_ROLE
from .edits import MODIFIERS, Edge, Motion, Move, Prototype, Rename, WordSet, neighbour_at, role_class
from .outlines import A_PAUSE, ANY_WORD, PUNCTUATION, is_placeholder, kinds_of
from .rules import (
    ANY_ROLE,
    HAS_A_NUMBER,
    IN_THE_SENSE,
    LENGTHS,
    SIDES,
    Addition,
    Condition,
    Rule,
    RuleSet,
    argument_features,
    in_scope,
    lost_words,
    span_vector,
)
from .taught import Beliefs, Lesson, Proposition, RoleSpan, TaughtFrame, shared_words

# All of these are in nats. An argument that bears a rule out is worth its surprise, within these limits.
_LEAST_EVIDENCE, _MOST_EVIDENCE = 1.5, 9.0
_SURPRISE_OF_SLIPS = {"role": 3.0, "none": 3.5, "edge": 1.5}
_SLOPE, _CONFIDENCE = 1.5, 1.0
# What it costs to spoil an argument that the model had right, and to change one that it had wrong to no avail.
_SPOILING, _MISSING = 6.0, 1.0
_LEAST_BAR, _HIGHEST_BAR = 2.0, 6.5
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
_WORD_COST, _EXCEPTION_COST, _PROTOTYPE_COST, _CONDITION_COST = 0.9, 1.5, 3.0, 2.5
_WIDER_MOVE_COST, _WIDER_RENAMING_COST, _MODIFIERS_COST = 0.7, 11.0, 2.0
_MOST_RULES = 12
_LONE_COST = 3.0


@dataclass
class _Case:
    """One thing that the model said of an argument, its role or an edge, with what the lesson says instead."""

    proposition: Proposition
    argument: RoleSpan
    said: str | int
    taught: str | int | None
    evidence: float
    beliefs: Beliefs
    taught_arguments: list[RoleSpan]

    @property
    def differs(self) -> bool:
        return self.said != self.taught


@dataclass
class _Choice:
    rule: Rule
    score: float
    # The score with a bonus for a narrow rule whose cases would hardly all be so alike under a wider one.
    rank: float
    applies: np.ndarray


def induce_rules(taught: Sequence[tuple[Lesson, TaughtFrame]]) -> RuleSet:
    """The rules that the taught frames of one lemma bear out."""
    cases: dict[str, list[_Case]] = {"role": [], "first": [], "stop": []}
    for lesson, frame in taught:
        for aspect, case in _cases_of(lesson, frame):
            cases[aspect].append(case)
    corrected = sum(set(frame.arguments) != set(frame.model_arguments) for _, frame in taught)
    bar = _LEAST_BAR + (_HIGHEST_BAR - _LEAST_BAR) * (corrected / max(len(taught), 1)) ** 2
    renames = _decision_list(cases["role"], None, bar)
    rules = RuleSet(
        [*renames, *_for_references(renames, cases["role"])],
        _decision_list(cases["first"], "first", bar),
        _decision_list(cases["stop"], "stop", bar),
    )
    rules.additions = list(_additions(taught, rules, bar))
    return rules


def _evidence(aspect: str, chance: float, score: float = 0.9) -> float:
    """How much likelier a convention is than a slip, where the model gave the taught answer this chance."""
    surprise = -math.log(max(chance, 1e-9)) - _SURPRISE_OF_SLIPS[aspect]
    confidence = -math.log(max(1 - score, 0.01)) - 2
    return max(_SLOPE * surprise + _CONFIDENCE * confidence, _LEAST_EVIDENCE)


def _partners(frame: TaughtFrame) -> dict[RoleSpan, RoleSpan]:
    """The taught argument that each of the model's became, where they share words."""

    def closeness(pair: tuple[RoleSpan, RoleSpan]) -> float:
        old, new = pair
        share = shared_words(old, new) / (max(old.stop, new.stop) - min(old.first, new.first))
        return share and share + (old.role == new.role)

    partners: dict[RoleSpan, RoleSpan] = {}
    for old, new in sorted(filter(closeness, product(frame.model_arguments, frame.arguments)), key=closeness)[::-1]:
        if old not in partners and new not in partners.values():
            partners[old] = new
    return partners


def _cases_of(lesson: Lesson, frame: TaughtFrame) -> Iterator[tuple[str, _Case]]:
    partners, chances = _partners(frame), dict(zip(frame.arguments, frame.chances, strict=True))
    said = Proposition.of(lesson, frame, frame.model_arguments)
    # Edges move after roles have changed, so their cases have the taught roles.
    renamed = {old: old._replace(role=partners.get(old, old).role) for old in frame.model_arguments}
    moving = Proposition.of(lesson, frame, list(renamed.values()))
    for old, beliefs in zip(frame.model_arguments, frame.beliefs, strict=True):
        if new := partners.get(old):
            evidence = _evidence("role", chances[new].role, beliefs.score)
            yield "role", _Case(said, old, old.role, new.role, evidence, beliefs, frame.arguments)
            for edge in ("first", "stop"):
                was, now, for_new, against_old = (getattr(part, edge) for part in (old, new, chances[new], beliefs))
                evidence = _evidence("edge", min(for_new, against_old), beliefs.score)
                yield edge, _Case(moving, renamed[old], was, now, evidence, beliefs, frame.arguments)
        elif not any(shared_words(old, new) for new in frame.arguments):
            evidence = _evidence("none", beliefs.none, beliefs.score)
            yield "role", _Case(said, old, old.role, None, evidence, beliefs, frame.arguments)


def _decision_list(cases: list[_Case], edge: Edge | None, bar: float) -> list[Rule]:
    """The rules for one edge or, without an edge, for roles."""
    rules: list[Rule] = []
    while sum(case.evidence for case in cases if case.differs) >= bar and len(rules) < _MOST_RULES:
        conditions = _Conditions(cases)
        edits = _candidate_moves(cases, edge) if edge else _candidate_renames(cases)
        choices = [
            choice
            for edit, cost in edits.items()
            for choice in _choices(edit, cost, cases, conditions, bar)
            # A lone case beside a rule that does the same is the model's slip under that rule.
            if choice.score >= bar and (choice.rule.support > 1 or not _repeats(choice.rule, rules))
        ]
        if not choices:
            break
        best = max(choices, key=lambda choice: choice.rank)
        decided = [case for case, applies in zip(cases, best.applies, strict=True) if applies]
        rules.append(replace(best.rule, rest=_role_of_the_rest(decided, edge)) if edge else best.rule)
        cases = [case for case, applies in zip(cases, best.applies, strict=True) if not applies]
    return rules


def _repeats(rule: Rule, rules: Sequence[Rule]) -> bool:
    return any(isinstance(rule.edit, Move) or rule.edit == earlier.edit for earlier in rules)


class _Conditions:
    """Which of some cases each feature and each scope holds for."""

    def __init__(self, cases: Sequence[_Case]) -> None:
        self.features = [argument_features(case.proposition, case.argument) for case in cases]
        self.vectors = np.stack([span_vector(case.proposition.sketches, case.argument) for case in cases])
        self.rarities = dict.fromkeys(SIDES, -np.log([case.beliefs.same_side for case in cases]))
        self.rarities |= dict.fromkeys(LENGTHS, -np.log([case.beliefs.same_length for case in cases]))
        self.rarities[HAS_A_NUMBER] = -np.log(
            [1 - 0.98 ** (case.argument.stop - case.argument.first) for case in cases]
        )
        self.roles = [case.argument.role for case in cases]
        scopes = {ANY_ROLE, *self.roles, *map(role_class, self.roles)}
        self.scopes = {scope: np.array([in_scope(scope, role) for role in self.roles]) for scope in sorted(scopes)}
        self.masks = {name: np.array([name in own for own in self.features]) for name in set().union(*self.features)}

    def around(
        self, right: np.ndarray, wrong: np.ndarray, renames: bool
    ) -> Iterator[tuple[Condition, np.ndarray, float, float]]:
        """Conditions that might part the right cases from the wrong, each with its mask, cost and rarity."""
        yield Condition(), np.ones_like(right), 0, 0
        if (has_number := self.masks.get(HAS_A_NUMBER)) is not None and (renames or right.sum() > 1):
            rarity = self.rarities[HAS_A_NUMBER][right & has_number].sum()
            yield Condition(HAS_A_NUMBER), has_number, 0, 0.8 * rarity - 2.2
        if right.sum() < 2:
            return
        for name in sorted(set().union(*(self.features[n] for n in np.flatnonzero(right))) - {HAS_A_NUMBER}):
            # Three lessons are often alike by chance, because one document's sentences are.
            rarities = self.rarities.get(name, np.zeros(len(right)))[right & self.masks[name]]
            cost = _CONDITION_COST - name.startswith(IN_THE_SENSE)
            yield Condition(name), self.masks[name], cost, rarities.mean() * max(len(rarities) - 3, 0)
        for name in sorted(set().union(*(self.features[n] for n in np.flatnonzero(wrong)))):
            yield Condition(name, wanted=False), ~self.masks[name], _CONDITION_COST + 1, 0
        if prototype := Prototype.of(self.vectors[right], self.vectors[wrong]):
            near = self.vectors @ prototype.direction >= prototype.least
            yield Condition(prototype=prototype), near, _CONDITION_COST + _PROTOTYPE_COST, 0


def _outcomes(edit: Rename | Move, cases: Sequence[_Case]) -> tuple[np.ndarray, np.ndarray, list[str | None]]:
    """Which cases the edit applies to, which it makes right, and for each the outline's entry that set it off."""
    found = [None if _would_clash(edit, case) else edit.outcome(case.proposition, case.argument) for case in cases]
    pairs = list(zip(found, cases, strict=True))
    return (
        np.array([one is not None for one in found]),
        np.array([one is not None and one[0] == case.taught for one, case in pairs]),
        [case.proposition.outline[one[1]] if one and one[1] is not None else None for one, case in pairs],
    )


def _would_clash(edit: Rename | Move, case: _Case) -> bool:
    """Whether another argument has, and keeps, the numbered role that this one would get."""
    if isinstance(edit, Move) or not NUMBERED_ROLE.fullmatch(edit.role or ""):
        return False
    return any(other.role == edit.role and other in case.taught_arguments for other in case.proposition.arguments)


def _choices(
    edit: Rename | Move, cost: float, cases: Sequence[_Case], conditions: _Conditions, bar: float
) -> Iterator[_Choice]:
    """The edit under each scope and condition."""
    applies, right, _ = _outcomes(edit, cases)
    if sum(case.evidence for case, ok in zip(cases, right, strict=True) if ok) - cost < bar:
        return
    spoilt = applies & np.array([not case.differs for case in cases])
    evidence = np.array([case.evidence for case in cases])
    gains = np.where(right, evidence.clip(max=_MOST_EVIDENCE), np.where(spoilt, -_SPOILING, -_MISSING))
    is_move = isinstance(edit, Move)
    for scope, inside in conditions.scopes.items():
        widening = 0 if scope in conditions.roles else _WIDER_MOVE_COST if is_move else _WIDER_RENAMING_COST
        if scope == MODIFIERS and not is_move:
            widening = _MODIFIERS_COST
        widening += 0.5 * (is_move and widening > 0 and scope != ANY_ROLE)
        if gains[right & inside].sum() - cost - widening < bar:
            continue
        for condition, mask, condition_cost, rarity in conditions.around(right & inside, spoilt & inside, not is_move):
            chosen = applies & inside & mask
            support = int((right & chosen).sum())
            if support > (spoilt & chosen).sum():
                score = float(gains[chosen].sum()) - cost - widening - condition_cost
                if support == 1 and not is_move:
                    score -= np.clip(_MOST_EVIDENCE + _LONE_COST - evidence[right & chosen].sum(), 0, _LONE_COST)
                rank = score + rarity + (support - 1) * _narrowness(edit)
                yield _Choice(Rule(scope, edit, condition, support, int(chosen.sum())), score, rank, chosen)


def _narrowness(edit: Rename | Move) -> float:
    """How much each further case speaks for one word against its kind. Articles and marks are alike too often."""
    if isinstance(edit, Rename) or len(edit.words.names) != 1 or edit.motion.startswith("cut"):
        return 0
    (name,) = edit.words.names
    return (
        0
        if " " in name or name == PUNCTUATION or kinds_of(name) & {"an article"}
        else 0.25
        if A_PAUSE in kinds_of(name)
        else 0.35
    )


def _candidate_renames(cases: Sequence[_Case]) -> dict[Rename | Move, float]:
    roles = dict.fromkeys(case.taught for case in cases if case.differs)
    return {Rename((role and str(role)) or None): _RENAMING_COST if role else _LEAVING_OUT_COST for role in roles}


def _candidate_moves(cases: Sequence[_Case], edge: Edge) -> dict[Rename | Move, float]:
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
            if motion in ("cut near", "cut far", "drop", "take") and any(
                " " in name or name == PUNCTUATION for name in words.names
            ):
                _, right, entries = _outcomes(move, cases)
                failing = set(entries) - {entry for entry, ok in zip(entries, right, strict=True) if ok}
                if excepted := frozenset(entry for entry in failing if entry and not is_placeholder(entry)):
                    moves[replace(move, words=replace(words, excepted=excepted | words.excepted))] = (
                        cost + _EXCEPTION_COST * len(excepted)
                    )
    return moves


def _triggers(case: _Case, edge: Edge) -> Iterator[tuple[Motion, bool, int]]:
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
        for motion in ("take",) if len(between) == 1 else ("reach", "reach far"):
            yield motion, False, between[0]


def _last_possible(case: _Case, edge: Edge) -> int:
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
        yield WordSet(frozenset(names), excepted), sum(costs[name] + 1.5 for name in names)
    if "cut" not in motion:
        yield WordSet(frozenset([ANY_WORD])), _PROTOTYPE_COST + 1
    content = [p.sketches[at] for p, at in places if is_placeholder(p.outline[at])]
    if prototype := Prototype.of(np.array(content), all_words):
        yield WordSet(prototype=prototype), _PROTOTYPE_COST


def _role_of_the_rest(cases: Sequence[_Case], edge: Edge) -> str | None:
    """The role that most of the cases give to the words that their argument loses."""
    roles: Counter[str] = Counter()
    for case in cases:
        if case.argument.first < int(case.taught or 0) < case.argument.stop:
            rest = lost_words(case.argument, case.argument._replace(**{edge: case.taught}))
            roles.update(other.role for other in case.taught_arguments if other[1:] == rest[1:])
    return next((role for role, count in roles.most_common(1) if 2 * count > len(cases)), None)


def _for_references(renames: Sequence[Rule], cases: Sequence[_Case]) -> Iterator[Rule]:
    """Where ARG1 becomes ARG5, R-ARG1 becomes R-ARG5 and C-ARG1 C-ARG5, unless a lesson shows otherwise."""
    seen = {case.argument.role for case in cases if not case.differs}
    for rule, prefix in product(renames, ("R-", "C-")):
        if isinstance(rule.edit, Rename) and rule.condition == Condition() and prefix + rule.scope not in seen:
            yield Rule(prefix + rule.scope, Rename(rule.edit.role and prefix + rule.edit.role), Condition(), 0, 0)


def _additions(taught: Sequence[tuple[Lesson, TaughtFrame]], rules: RuleSet, bar: float) -> Iterator[Addition]:
    """For each role that the other rules often fail to give, an addition that finds it in left-out lessons."""
    edited = [rules.apply(Proposition.of(lesson, frame, frame.model_arguments)) for lesson, frame in taught]
    propositions = [Proposition.of(lesson, frame, frame.arguments) for lesson, frame in taught]
    missed: dict[str, list[tuple[int, RoleSpan, float]]] = defaultdict(list)
    for number, (_, frame) in enumerate(taught):
        for argument, chances in zip(frame.arguments, frame.chances, strict=True):
            if all(other.role != argument.role for other in edited[number]):
                missed[argument.role].append((number, argument, min(_evidence("role", chances.role), _MOST_EVIDENCE)))
    for role, own in sorted(missed.items()):
        examples = [(n, a) for n, p in enumerate(propositions) for a in p.arguments if a.role == role][:50]
        if len(own) < 2 or not (addition := _addition(examples, propositions)):
            continue
        gains = [
            evidence
            for number, argument, evidence in own[:50]
            # With two examples, one is too few for a prototype.
            if (
                rest := _addition([e for e in examples if e[0] != number], propositions)
                if len(examples) > 2
                else addition
            )
            and rest.find(propositions[number]) == argument
        ]
        without = [
            p
            for p, found in zip(propositions, edited, strict=True)
            if all(a.role != role for a in [*p.arguments, *found])
        ]
        spoilt = sum(addition.find(proposition) is not None for proposition in without)
        score = sum(gains) - _SPOILING * spoilt - _MISSING * (len(own[:50]) - len(gains)) - 2 * _PROTOTYPE_COST
        if score >= bar and len(gains) > max(spoilt, 1):
            yield replace(addition, support=len(gains), cases=len(own[:50]) + spoilt)


def _addition(examples: Sequence[tuple[int, RoleSpan]], propositions: Sequence[Proposition]) -> Addition | None:
    if len(examples) < 2:
        return None
    # A row of zeros stands for the words beyond the sentence's ends.
    padded = [(np.pad(propositions[n].sketches, ((1, 1), (0, 0))), span) for n, span in examples]
    before, first, last, after = np.stack(
        [words[[span.first, span.first + 1, span.stop, span.stop + 1]] for words, span in padded], 1
    )
    others = np.concatenate([np.delete(words, [0, *range(s.first + 1, s.stop + 1), -1], 0) for words, s in padded])
    opening, closing = Prototype.of(first, others), Prototype.of(last, others)
    if opening is None or closing is None:
        return None
    longest = 2 + max(span.stop - span.first for _, span in examples)
    return Addition(examples[0][1].role, opening, closing, before.mean(0), after.mean(0), longest)
