"""Decides what is compared with what: sentences by their order, frames by the position of their predicate."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from modeling_pnma.errors import PnmaError, counted
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

FramesByPredicate = dict[int, Frame]


def pair_sentences(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
    """Pairs gold and system sentences in order. Words are not compared, because a `.props` file has none."""
    style = None
    for number, (expected, found) in enumerate(zip_longest(gold, system), 1):
        if expected is None:
            raise _mismatch(
                number, [found], f"gold ends after {counted(number - 1, 'sentence')}, but the system goes on"
            )
        if found is None:
            raise _mismatch(
                number, [expected], f"the system ends after {counted(number - 1, 'sentence')}, but gold goes on"
            )
        style = style or expected.style
        if problem := _find_problem(expected, found, style):
            raise _mismatch(number, [expected, found], problem)
        yield expected, found


def frames_to_score(gold: Sentence, system: Sentence) -> tuple[FramesByPredicate, FramesByPredicate]:
    """The frames of both sides by predicate. Where gold is partial, only the words that it speaks of count."""
    expected = {frame.predicate: frame for frame in gold.frames}
    judged = {*expected, *gold.non_predicates}
    found = {frame.predicate: frame for frame in system.frames if gold.coverage == "full" or frame.predicate in judged}
    return expected, found


def _find_problem(gold: Sentence, system: Sentence, style: str) -> str | None:
    if gold.style != style:
        return f"gold changes from {style} to {gold.style}; score each style on its own"
    if system.style != style:
        return f"gold marks {style}, but the system marks {system.style}"
    if len(gold.words) != len(system.words):
        return f"gold has {counted(len(gold.words), 'word')}, but the system has {len(system.words)}"
    for side, sentence in (("gold", gold), ("the system", system)):
        if len({frame.predicate for frame in sentence.frames}) < len(sentence.frames):
            return f"{side} has two frames for one predicate"
    return None


def _mismatch(number: int, sentences: list[Sentence], problem: str) -> PnmaError:
    places = dict.fromkeys(f"{s.origin.path}:{s.origin.line}" for s in sentences if s.origin)
    where = f" ({', '.join(places)})" if places else ""
    return PnmaError(f"sentence {number}{where}: {problem}")
