"""The evidence for rules: each role and edge that the model gave in a taught sentence, beside the taught one.

Evidence and costs are in nats, as log odds of a convention against a slip. The benchmark's choosing half set them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....frames import NUMBERED_ROLE
from ..taught import Beliefs, Lesson, Proposition, RoleSpan, TaughtFrame, shared_words
from .edits import Move, Rename

# An argument that bears a rule out is worth its surprise beyond that of a usual slip, and more if the model was sure.
_SURPRISE_OF_SLIPS, _PER_SURPRISE, _USUAL_CONFIDENCE = {"role": 3.0, "none": 3.5, "edge": 1.5}, 1.5, 2.0
_LEAST_EVIDENCE, MOST_EVIDENCE = 1.5, 9.0
# What it costs to spoil an argument that the model had right, and to change one that it had wrong to no avail.
SPOILING_COST, MISSING_COST = 6.0, 1.0
# A prototype can fit nearly anything, so it is a dear description.
PROTOTYPE_COST = 3.0


@dataclass
class RuleCase:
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


def evidence_of(aspect: str, chance: float, score: float = 0.9) -> float:
    """How much likelier a convention is than a slip, where the model gave the taught answer this chance."""
    surprise = -math.log(max(chance, 1e-9)) - _SURPRISE_OF_SLIPS[aspect]
    confidence = -math.log(max(1 - score, 0.01)) - _USUAL_CONFIDENCE
    return max(_PER_SURPRISE * surprise + confidence, _LEAST_EVIDENCE)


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


def cases_of(lesson: Lesson, frame: TaughtFrame) -> Iterator[tuple[str, RuleCase]]:
    partners, chances = _partners(frame), dict(zip(frame.arguments, frame.chances, strict=True))
    said = Proposition.of(lesson, frame, frame.model_arguments)
    # Edges move after roles have changed, so their cases have the taught roles.
    renamed = {old: old._replace(role=partners.get(old, old).role) for old in frame.model_arguments}
    moving = Proposition.of(lesson, frame, list(renamed.values()))
    # A wrong sense explains a wrong role, however sure the model was, and the lesson on the sense mends that.
    mistook_sense = frame.known_sense and frame.roleset != frame.model_roleset
    for old, beliefs in zip(frame.model_arguments, frame.beliefs, strict=True):
        if new := partners.get(old):
            evidence = _LEAST_EVIDENCE if mistook_sense else evidence_of("role", chances[new].role, beliefs.score)
            yield "role", RuleCase(said, old, old.role, new.role, evidence, beliefs, frame.arguments)
            for edge in ("first", "stop"):
                was, now, for_new, against_old = (getattr(part, edge) for part in (old, new, chances[new], beliefs))
                evidence = evidence_of("edge", min(for_new, against_old), beliefs.score)
                yield edge, RuleCase(moving, renamed[old], was, now, evidence, beliefs, frame.arguments)
        elif not any(shared_words(old, new) for new in frame.arguments):
            evidence = evidence_of("none", beliefs.none, beliefs.score)
            yield "role", RuleCase(said, old, old.role, None, evidence, beliefs, frame.arguments)


def outcomes_of(edit: Rename | Move, cases: Sequence[RuleCase]) -> tuple[np.ndarray, np.ndarray, list[str | None]]:
    """Which cases the edit applies to, which it makes right, and for each the outline's entry that set it off."""
    found = [None if _would_clash(edit, case) else edit.outcome(case.proposition, case.argument) for case in cases]
    pairs = list(zip(found, cases, strict=True))
    return (
        np.array([one is not None for one in found]),
        np.array([one is not None and one[0] == case.taught for one, case in pairs]),
        [case.proposition.outline[one[1]] if one and one[1] is not None else None for one, case in pairs],
    )


def _would_clash(edit: Rename | Move, case: RuleCase) -> bool:
    """Whether another argument has, and keeps, the numbered role that this one would get."""
    if isinstance(edit, Move) or not NUMBERED_ROLE.fullmatch(edit.role or ""):
        return False
    return any(other.role == edit.role and other in case.taught_arguments for other in case.proposition.arguments)
