"""Checks that frames fit their sentence."""

from collections.abc import Sequence

from ..errors import SentenceError, counted
from ..frames import VERB, Argument, Frame, Style


def check_frames(frames: Sequence[Frame], length: int, style: Style) -> None:
    seen = set()
    for frame in frames:
        if not 0 <= frame.predicate < length:
            raise SentenceError(
                f"predicate {frame.predicate} is not among the {counted(length, 'word')}, counted from 0"
            )
        if frame.predicate in seen:
            raise SentenceError(f"predicate {frame.predicate} has two frames")
        seen.add(frame.predicate)
        check_word_range(frame.verb_range, length, f"predicate_words of predicate {frame.predicate}")
        for argument in frame.arguments:
            name = f"{argument.role} of predicate {frame.predicate}"
            if argument.role == VERB:
                raise SentenceError(f"{name} is no argument; give its range as predicate_words")
            check_word_range(argument.words, length, name)
            if style == "heads" and argument.words[1] - argument.words[0] != 1:
                raise SentenceError(f"{name} covers {list(argument.words)}, but a head is one word")


def check_word_range(words: tuple[int, int], length: int, name: str) -> None:
    if not 0 <= words[0] < words[1] <= length:
        raise SentenceError(
            f"{name} covers {list(words)}, which is no range of the {counted(length, 'word')}; "
            "ranges count from 0 and exclude their end"
        )


def check_non_predicates(positions: Sequence[int], frames: Sequence[Frame], length: int) -> None:
    predicates = {frame.predicate for frame in frames}
    for position in positions:
        if not 0 <= position < length:
            raise SentenceError(f"non-predicate {position} is not among the {counted(length, 'word')}, counted from 0")
        if position in predicates:
            raise SentenceError(f"word {position} has a frame, and is also said to be no predicate")


def in_nested_order(spans: Sequence[Argument]) -> list[Argument]:
    """The spans in the order in which their brackets open. Spans that cross are refused."""
    ordered = sorted(spans, key=lambda span: (span.words[0], -span.words[1]))
    around: list[Argument] = []
    for span in ordered:
        while around and around[-1].words[1] <= span.words[0]:
            around.pop()
        if around and around[-1].words[1] < span.words[1]:
            raise SentenceError(f"brackets cannot hold {around[-1].role} and {span.role}, which cross")
        around.append(span)
    return ordered
