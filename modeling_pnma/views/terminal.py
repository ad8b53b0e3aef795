"""Sentences for a person at a terminal."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from ..frames import Frame
from .display import Shown, printable, record_heading, role_family, score_text, whole_text, with_record_numbers

# ANSI codes. Only the terminal's own palette is sure to suit its background.
_BOLD, _FAINT = "1", "2"
_COLOURS = {"verb": "1;31", "arg0": "34", "arg1": "32", "arg2": "35", "numbered": "36", "modifier": "33"}


def write_terminal(sentences: Iterable[Shown], stream: TextIO, colour: bool, several_files: bool = False) -> None:
    """Writes each sentence, and under it each frame that has arguments.

    A line of its own opens each row of a table, and every record if there are `several_files`.
    """
    for number, sentence in with_record_numbers(sentences):
        is_row = sentence.origin is not None and isinstance(sentence.origin.kept, dict)
        heading = record_heading(sentence) if number == 0 and (is_row or several_files) else ""
        lines = [_styled(heading, _FAINT, colour)] if heading else []
        lines.append(_styled(whole_text(sentence), _BOLD, colour))
        if sentence.notice:
            lines.append("  " + _styled(f"(no frames: {sentence.notice})", _FAINT, colour))
        frames = [frame for frame in sentence.frames if frame.arguments]
        width = max((len(argument.role) for frame in frames for argument in frame.arguments), default=0)
        for frame in frames:
            lines += _frame_lines(sentence, frame, width, colour)
        stream.write("\n".join(lines) + "\n\n")


def _frame_lines(sentence: Shown, frame: Frame, role_width: int, colour: bool) -> Iterator[str]:
    def note(*parts: str | None) -> str:
        return "  " + _styled(f"({', '.join(filter(None, parts))})", _FAINT, colour) if any(parts) else ""

    predicate = _styled(sentence.text_of(*frame.verb_range), _COLOURS["verb"], colour)
    yield f"  {predicate}{note(frame.roleset, score_text(frame.score))}"
    for argument in frame.arguments:
        role = _styled(argument.role.ljust(role_width), _COLOURS[role_family(argument.role)], colour)
        text = printable(sentence.text_of(*argument.words))
        yield f"    {role}  {text}{note(argument.description, score_text(argument.score))}"


def _styled(text: str, code: str, colour: bool) -> str:
    return f"\x1b[{code}m{printable(text)}\x1b[0m" if colour else printable(text)
