"""Inducing a lemma's rules from the differences between the model's frames and the taught ones.

A rule must tell a convention from a slip. Each argument that bears it out counts by how improbable the model found the
taught answer: a slip is usually its second guess, and a convention is something that it never considered. Each argument
that the rule would spoil counts against it, and so does the length of its description. The best rule is kept if the sum
is high enough, the arguments that it decides are set aside, and the search is repeated.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..taught import Lesson, TaughtFrame
from .additions import induce_additions
from .candidates import candidate_moves, candidate_renames, narrowness_of
from .cases import MISSING_COST, MOST_EVIDENCE, PROTOTYPE_COST, SPOILING_COST, RuleCase, cases_of, outcomes_of
from .edits import MODIFIERS, Edge, Move, Prototype, Rename, role_class, with_edge
from .rule_set import (
    ANY_ROLE,
    HAS_A_NUMBER,
    IN_THE_SENSE,
    LENGTHS,
    SIDES,
    Condition,
    Rule,
    RuleSet,
    argument_features,
    in_scope,
    lost_words,
    span_vector,
)

# The score that a rule must reach. It rises with the share of lessons that are corrections, and with the log of their
# number: where people teach only what the model got wrong, slips of one kind come together by chance far more often.
_LEAST_BAR, _BAR_RISE, _RISE_PER_LOG = 2.0, 4.5, 1.3
_CONDITION_COST, _NEGATION_COST = 2.5, 1.0
# For a move and for a renaming, the costs of applying to any argument, to any modifier and to any core role.
_SCOPE_COSTS = {Move: (0.7, 1.2, 1.2), Rename: (11.0, 2.0, 11.0)}
# One lesson alone renames a role only if its evidence is this far above the most that counts.
_LONE_COST = 3.0
_MOST_RULES = 12


@dataclass
class _Choice:
    rule: Rule
    score: float
    # The score with a bonus for a narrow rule whose cases would hardly all be so alike under a wider one.
    rank: float
    applies: np.ndarray


def induce_rules(taught: Sequence[tuple[Lesson, TaughtFrame]]) -> RuleSet:
    """The rules that the taught frames of one lemma bear out."""
    cases: dict[str, list[RuleCase]] = {"role": [], "first": [], "stop": []}
    for lesson, frame in taught:
        for aspect, case in cases_of(lesson, frame):
            cases[aspect].append(case)
    corrected = sum(set(frame.arguments) != set(frame.model_arguments) for _, frame in taught)
    rise = _BAR_RISE + _RISE_PER_LOG * math.log(max(corrected, 1))
    bar = _LEAST_BAR + rise * (corrected / max(len(taught), 1)) ** 2
    renames = _decision_list(cases["role"], None, bar)
    rules = RuleSet(
        [*renames, *_for_references(renames, cases["role"])],
        _decision_list(cases["first"], "first", bar),
        _decision_list(cases["stop"], "stop", bar),
    )
    rules.additions = list(induce_additions(taught, rules, bar))
    return rules


def _decision_list(cases: list[RuleCase], edge: Edge | None, bar: float) -> list[Rule]:
    """The rules for one edge or, without an edge, for roles."""
    rules: list[Rule] = []
    while sum(case.evidence for case in cases if case.differs) >= bar and len(rules) < _MOST_RULES:
        conditions = _Conditions(cases)
        edits = candidate_moves(cases, edge) if edge else candidate_renames(cases)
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

    def __init__(self, cases: Sequence[RuleCase]) -> None:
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
            yield Condition(name, wanted=False), ~self.masks[name], _CONDITION_COST + _NEGATION_COST, 0
        if prototype := Prototype.of(self.vectors[right], self.vectors[wrong]):
            near = self.vectors @ prototype.direction >= prototype.least
            yield Condition(prototype=prototype), near, _CONDITION_COST + PROTOTYPE_COST, 0


def _choices(
    edit: Rename | Move, cost: float, cases: Sequence[RuleCase], conditions: _Conditions, bar: float
) -> Iterator[_Choice]:
    """The edit under each scope and condition."""
    applies, right, _ = outcomes_of(edit, cases)
    if sum(case.evidence for case, ok in zip(cases, right, strict=True) if ok) - cost < bar:
        return
    spoilt = applies & np.array([not case.differs for case in cases])
    evidence = np.array([case.evidence for case in cases])
    gains = np.where(right, evidence.clip(max=MOST_EVIDENCE), np.where(spoilt, -SPOILING_COST, -MISSING_COST))
    is_move = isinstance(edit, Move)
    for scope, inside in conditions.scopes.items():
        costs = _SCOPE_COSTS[type(edit)]
        widening = 0 if scope in conditions.roles else {ANY_ROLE: costs[0], MODIFIERS: costs[1]}.get(scope, costs[2])
        if gains[right & inside].sum() - cost - widening < bar:
            continue
        for condition, mask, condition_cost, rarity in conditions.around(right & inside, spoilt & inside, not is_move):
            chosen = applies & inside & mask
            support = int((right & chosen).sum())
            if support > (spoilt & chosen).sum():
                score = float(gains[chosen].sum()) - cost - widening - condition_cost
                if support == 1 and not is_move:
                    score -= np.clip(MOST_EVIDENCE + _LONE_COST - evidence[right & chosen].sum(), 0, _LONE_COST)
                rank = score + rarity + (support - 1) * narrowness_of(edit)
                # A condition that is needed to get round contrary lessons is easily fitted to slips.
                score -= bar * bool((spoilt & inside & ~mask).any())
                yield _Choice(Rule(scope, edit, condition, support, int(chosen.sum())), score, rank, chosen)


def _role_of_the_rest(cases: Sequence[RuleCase], edge: Edge) -> str | None:
    """The role that most of the cases give to the words that their argument loses."""
    roles: Counter[str] = Counter()
    for case in cases:
        if case.argument.first < (at := int(case.taught or 0)) < case.argument.stop:
            rest = lost_words(case.argument, with_edge(case.argument, edge, at))
            roles.update(other.role for other in case.taught_arguments if other[1:] == rest[1:])
    return next((role for role, count in roles.most_common(1) if 2 * count > len(cases)), None)


def _for_references(renames: Sequence[Rule], cases: Sequence[RuleCase]) -> Iterator[Rule]:
    """Where ARG1 becomes ARG5, R-ARG1 becomes R-ARG5 and C-ARG1 C-ARG5, unless a lesson shows otherwise."""
    seen = {case.argument.role for case in cases if not case.differs}
    for rule, prefix in product(renames, ("R-", "C-")):
        if isinstance(rule.edit, Rename) and rule.condition == Condition() and prefix + rule.scope not in seen:
            yield Rule(prefix + rule.scope, Rename(rule.edit.role and prefix + rule.edit.role), Condition(), 0, 0)
