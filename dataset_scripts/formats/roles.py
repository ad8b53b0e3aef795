"""Pairs role columns with predicates, in either style."""

from collections.abc import Sequence

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import VERB, Argument, Frame, Style
from modeling_pnma.records import Sentence

from .blocks import Column
from .checks import ROLE
from .heads import read_heads, write_heads
from .spans import read_brackets, write_brackets


def read_role_columns(frames: Sequence[Frame], columns: Sequence[Column], style: Style) -> None:
    """Gives each frame the arguments in its column."""
    if len(frames) != len(columns):
        hint = "; does a blank line cut the sentence short?" if len(frames) < len(columns) else ""
        raise SentenceError(f"predicates and role columns disagree: {len(frames)} against {len(columns)}{hint}")
    read = read_brackets if style == "spans" else read_heads
    for frame, column in zip(frames, columns, strict=True):
        frame.arguments = read(column)
        normalise_arguments(frame)
    _check_order(frames)


def _check_order(frames: Sequence[Frame]) -> None:
    # PropBank has a few V beside their predicate (on "two" in "two - timing"), so one stray V is no error.
    strays = [frame for frame in frames if frame.predicate not in range(*frame.verb_range)]
    for frame in strays:
        if any(other.predicate in range(*frame.verb_range) for other in strays):
            raise SentenceError("the role columns are not in the order of their predicates", frame.verb_range[0])


def normalise_arguments(frame: Frame) -> None:
    """Leaves a frame as the record has it: `V` is no argument, and no argument stands twice."""
    frame.arguments = list({(span.role, span.words): span for span in frame.arguments}.values())
    verbs = [span for span in frame.arguments if span.role == VERB]
    if not verbs:
        return
    verb = next((span for span in verbs if span.words[0] <= frame.predicate < span.words[1]), verbs[0])
    frame.arguments = [span for span in frame.arguments if span is not verb]
    if verb.words != frame.verb_range:
        frame.predicate_words = verb.words
    for further_piece in verbs:
        further_piece.role = f"C-{VERB}"


def check_role(role: str, row: int = 0) -> str:
    if not ROLE.fullmatch(role):
        raise SentenceError(f"a column cannot hold the role {role!r}", row)
    return role


def write_role_columns(sentence: Sentence, style: Style, marks_verb: bool) -> list[Column]:
    write = write_brackets if style == "spans" else write_heads
    columns: list[Column] = []
    for frame in sorted(sentence.frames, key=lambda frame: frame.predicate):
        for argument in frame.arguments:
            check_role(argument.role)
        verb = [Argument(VERB, frame.verb_range)] if marks_verb else []
        columns.append(write([*frame.arguments, *verb], len(sentence.words)))
    return columns
