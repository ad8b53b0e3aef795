"""Recognises a format from the first lines of a file."""

from collections.abc import Sequence

from modeling_pnma.errors import PnmaError, SentenceError

from . import FORMATS, READERS, Format
from .brackets import Brackets
from .columns import ColumnFormat

SAMPLE_LINES = 1000


class UnknownFormatError(PnmaError):
    """The file resembles no corpus format."""


def detect_format(sample: Sequence[str], path: str) -> Format:
    """The format that fits most rows, so that a damaged file still reaches the reader that can name the damage."""
    content = [(number, line.strip()) for number, line in enumerate(sample, 1) if line.strip()]
    if not content:
        return READERS["conll2005"] if len(sample) < SAMPLE_LINES else _refuse_unknown(path, len(sample))
    rows = [(number, line) for number, line in content if not line.startswith("#")] or content
    if sum(Brackets().fits(line) for _, line in rows) * 2 >= len(rows) and not rows[0][1].startswith('{"'):
        return READERS[Brackets.name]
    formats = [format for format in READERS.values() if isinstance(format, ColumnFormat)]
    fitting = {format: sum(format.fits(format.split(line)) for _, line in rows) for format in formats}
    first_number, first_line = rows[0]
    if max(fitting.values()) * 2 < len(rows):
        return READERS["jsonl"] if first_line.startswith(("{", "[")) else _refuse_unknown(path, first_number)
    candidates = _best(fitting)
    if len(candidates) > 1:
        candidates = _best({format: _count_sentences(format, sample) for format in candidates})
    names = [format.name for format in candidates]
    # Ten columns with nothing in the last two are plain CoNLL-U.
    if len(names) > 1 and names != ["up-english", "up"]:
        raise PnmaError(f"{path}:{first_number}: the file could be {' or '.join(names)}; say which with --format")
    return candidates[0]


def _refuse_unknown(path: str, line: int) -> Format:
    raise UnknownFormatError(
        f"{path}:{line}: the lines fit no corpus format; name one with --format to see why ({', '.join(FORMATS)})"
    )


def _best(scores: dict[ColumnFormat, int]) -> list[ColumnFormat]:
    return [format for format, score in scores.items() if score == max(scores.values())]


def _count_sentences(format: ColumnFormat, sample: Sequence[str]) -> int:
    count = 0
    for block in format.blocks(sample):
        try:
            format.parse(block, "")
        except SentenceError:
            continue
        count += 1
    return count
