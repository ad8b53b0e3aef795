"""Sentences for a person at a terminal, and for a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from ..frames import Frame
from ..records import Sentence
from ..views.display import printable, role_family, score_text

# ANSI codes. Only the terminal's own palette is sure to suit its background.
_BOLD, _FAINT = "1", "2"
_COLOURS = {"verb": "1;31", "arg0": "34", "arg1": "32", "arg2": "35", "numbered": "36", "modifier": "33"}

CSV_COLUMNS = (
    "sentence",
    "predicate",
    "predicate_text",
    "roleset",
    "role",
    "description",
    "text",
    "word_start",
    "word_end",
    "start",
    "end",
    "score",
    "sentence_text",
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_terminal(sentences: Iterable[Sentence], stream: TextIO, colour: bool) -> None:
    """Each sentence, and under it each frame that has arguments."""
    for sentence in sentences:
        lines = [_styled(_text(sentence), _BOLD, colour)]
        frames = [frame for frame in sentence.frames if frame.arguments]
        width = max((len(argument.role) for frame in frames for argument in frame.arguments), default=0)
        for frame in frames:
            lines += _frame_lines(sentence, frame, width, colour)
        stream.write("\n".join(lines) + "\n\n")


def _frame_lines(sentence: Sentence, frame: Frame, role_width: int, colour: bool) -> Iterator[str]:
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


def _text(sentence: Sentence) -> str:
    return sentence.text or " ".join(sentence.words)


def write_csv(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """One row per argument. Sentences and words count from 0, and ranges exclude their end."""
    # With this line end, minimal quoting would leave a carriage return in the text bare before Python 3.13.
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    for number, sentence in enumerate(sentences):
        for frame in sentence.frames:
            for argument in frame.arguments:
                row = (
                    number,
                    frame.predicate,
                    sentence.text_of(*frame.verb_range),
                    frame.roleset,
                    argument.role,
                    argument.description,
                    sentence.text_of(*argument.words),
                    *argument.words,
                    *sentence.characters_of(*argument.words),
                    argument.score,
                    _text(sentence),
                )
                writer.writerow(map(_inert, row))


def _inert(cell: object) -> object:
    """An apostrophe in front stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
