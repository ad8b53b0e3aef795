"""Counts the matches between a gold and a system annotation."""

from collections.abc import Iterable, Iterator

from modeling_pnma.records import Sentence

from .counts import Counts, count_matches
from .pairing import FramesByPredicate, frames_to_score, pair_sentences
from .result import Score
from .units import VERB, Unit, head_units, same_sense, span_units

Parts = dict[str, Counts]


def score(gold: Iterable[Sentence], system: Iterable[Sentence], senses: bool = False) -> Score:
    """The CoNLL-2005 score for spans, or the CoNLL-2009 score for heads.

    For heads, `senses` makes the official score, which counts each predicate's sense, the headline.
    """
    return sum(score_each_sentence(gold, system, senses), Score(senses=senses))


def score_each_sentence(gold: Iterable[Sentence], system: Iterable[Sentence], senses: bool) -> Iterator[Score]:
    for gold_sentence, system_sentence in pair_sentences(gold, system):
        style = gold_sentence.style
        if gold_sentence.coverage == "none":
            yield Score(style, senses, unannotated_sentences=1)
            continue
        expected, found = frames_to_score(gold_sentence, system_sentence)
        roles, parts = (_count_spans if style == "spans" else _count_heads)(expected, found)
        yield Score(style, senses, sentences=1, roles=roles, parts=parts | _count_predicates(expected, found))


def _count_spans(gold: FramesByPredicate, system: FramesByPredicate) -> tuple[Parts, Parts]:
    expected = [unit for frame in gold.values() for unit in span_units(frame)]
    found = [unit for frame in system.values() for unit in span_units(frame)]
    roles = _count_roles(expected, found)
    verbs = roles.pop(VERB, Counts())
    imperfect = {unit.predicate for unit in set(expected) ^ set(found) if unit.role != VERB}
    spurious = sum(unit.predicate not in gold for unit in found if unit.role != VERB)
    return roles, {
        "verbs": verbs,
        # As in srl-eval.pl, a gold predicate without arguments is perfect even when the system missed it.
        "propositions": Counts(len(gold.keys() - imperfect), len(gold), len(system)),
        "spurious_arguments": Counts(predicted=spurious),
    }


def _count_heads(gold: FramesByPredicate, system: FramesByPredicate) -> tuple[Parts, Parts]:
    expected = [unit for frame in gold.values() for unit in head_units(frame)]
    found = [unit for frame in system.values() for unit in head_units(frame)]
    right_sense = {word for word in gold.keys() & system.keys() if same_sense(gold[word], system[word])}
    perfect = right_sense - {unit.predicate for unit in set(expected) ^ set(found)}
    return _count_roles(expected, found), {
        "senses": Counts(len(right_sense), len(gold), len(system)),
        "unlabelled_arguments": count_matches(
            ((unit.predicate, unit.pieces) for unit in expected), ((unit.predicate, unit.pieces) for unit in found)
        ),
        "propositions": Counts(len(perfect), len(gold), len(system)),
        "exact_sentences": Counts(int(len(perfect) == len(gold) == len(system)), 1, 1),
    }


def _count_roles(gold: list[Unit], system: list[Unit]) -> Parts:
    return {
        role: count_matches((u for u in gold if u.role == role), (u for u in system if u.role == role))
        for role in {unit.role for unit in gold + system}
    }


def _count_predicates(gold: FramesByPredicate, system: FramesByPredicate) -> Parts:
    rolesets = [(gold[word].roleset, system[word].roleset) for word in gold.keys() & system.keys()]
    return {
        "predicates": count_matches(gold.keys(), system.keys()),
        "rolesets": count_matches(
            ((index, expected) for index, (expected, _) in enumerate(rolesets) if expected),
            ((index, found) for index, (expected, found) in enumerate(rolesets) if expected and found),
        ),
    }
