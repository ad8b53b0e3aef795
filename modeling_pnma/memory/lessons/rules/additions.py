"""Inducing the rules that add an argument which the model does not find, such as a dose inside a longer span."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..taught import Lesson, Proposition, RoleSpan, TaughtFrame
from .cases import MISSING_COST, MOST_EVIDENCE, PROTOTYPE_COST, SPOILING_COST, evidence_of
from .edits import Prototype
from .rule_set import (
    Addition,
    RuleSet,
)

_MOST_EXAMPLES = 50


def induce_additions(taught: Sequence[tuple[Lesson, TaughtFrame]], rules: RuleSet, bar: float) -> Iterator[Addition]:
    """For each role that the other rules often fail to give, an addition that finds it in left-out lessons."""
    given = [{a.role for a in rules.apply(Proposition.of(lesson, f, f.model_arguments))} for lesson, f in taught]
    propositions = [Proposition.of(lesson, frame, frame.arguments) for lesson, frame in taught]
    examples: dict[str, list[tuple[int, RoleSpan]]] = defaultdict(list)
    missed: dict[str, list[tuple[int, RoleSpan, float]]] = defaultdict(list)
    for number, (_, frame) in enumerate(taught):
        for argument, chances in zip(frame.arguments, frame.chances, strict=True):
            examples[argument.role].append((number, argument))
            if argument.role not in given[number]:
                missed[argument.role].append((number, argument, min(evidence_of("role", chances.role), MOST_EVIDENCE)))
    for role in sorted(missed):
        shown, wanted = examples[role][:_MOST_EXAMPLES], missed[role][:_MOST_EXAMPLES]
        if len(wanted) < 2 or not (addition := _addition(shown, propositions)):
            continue
        gains = []
        for number, argument, evidence in wanted:
            # With two examples, one is too few for a prototype.
            blind = _addition([e for e in shown if e[0] != number], propositions) if len(shown) > 2 else addition
            if blind and blind.find(propositions[number]) == argument:
                gains.append(evidence)
        lacking = set(range(len(taught))) - {number for number, _ in examples[role]}
        spoilt = sum(role not in given[n] and addition.find(propositions[n]) is not None for n in lacking)
        score = sum(gains) - SPOILING_COST * spoilt - MISSING_COST * (len(wanted) - len(gains)) - 2 * PROTOTYPE_COST
        if score >= bar and len(gains) > max(spoilt, 1):
            yield replace(addition, support=len(gains), cases=len(wanted) + spoilt)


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
