"""Recognises a format from the first lines of a file.

Most rows must have the format's shape, and something in them must be particular to it. A shape alone is no evidence:
prose may end its lines with a dash, and a table may have ten columns and number its rows.
"""

import re
from collections.abc import Sequence
from pathlib import PurePath

from modeling_pnma.errors import PnmaError, SentenceError

from . import FORMATS, READERS, Format
from .brackets import Brackets
from .checks import PROPBANK_ROLE
from .columns import ColumnFormat
from .universal_plus import declares_own_columns

SAMPLE_LINES = 1000

_JSON_OPENING = re.compile(r"\{|\[\s*(?:[\[{\"]|$)")
_CORPUS_SUFFIX = re.compile(r"\.(\w*conll\w*|\w*skel|props)")
# For layouts that are not read: a cell that rows of annotation often have, and one that shows them to hold roles.
_COLUMN_CELL = re.compile(r"""[\s,;]"?(?:[O_]|[BI]-[\w-]+|(?:\([\w-]+)*\*\)*)"?(?:[\s,;]|$)""")
_ROLE_CELL = re.compile(rf"""[\s,;]"?(?:B-{PROPBANK_ROLE}|\({PROPBANK_ROLE}\*\)*|[a-z_]+\.0\d)"?(?:[\s,;]|$)""")


class UnknownFormatError(PnmaError):
    """Nothing in the file speaks for a corpus, so it may be prose or a table."""


def detect_format(sample: Sequence[str], path: str) -> Format:
    """The format that fits most rows, so that a damaged file still reaches the reader that can name the damage."""
    content = [(number, line.strip()) for number, line in enumerate(sample, 1) if line.strip()]
    if not content:
        return READERS["conll2005"] if len(sample) < SAMPLE_LINES else _refuse_unknown(path, len(sample))
    rows = [(number, line) for number, line in content if not line.startswith("#")] or content
    first_number, first_line = rows[0]
    lines = [line for _, line in rows]
    if any(declares_own_columns(line) for number, line in content if number <= first_number):
        has_only_spans = any("ARGSPANS" in line and "ARGHEADS" not in line for line in sample[:first_number])
        return READERS["up2-spans" if has_only_spans else "up2"]
    if not first_line.startswith('{"') and _holds_for_most([Brackets().fits(line) for line in lines]):
        return READERS[Brackets.name]
    candidates = _column_formats(sample, lines, path)
    names = [format.name for format in candidates]
    # Ten columns with nothing in the last two are plain CoNLL-U. CoNLL-2008's shape is the most particular.
    if len(names) == 1 or names == ["up-english", "up"] or names[:1] == ["conll2008"]:
        return candidates[0]
    if names:
        raise PnmaError(f"{path}:{first_number}: the file could be {' or '.join(names)}; say which with --format")
    if _JSON_OPENING.match(first_line) or _holds_for_most([line.startswith('{"') for line in lines]):
        return READERS["jsonl"]
    if any(map(_ROLE_CELL.search, lines)) and _holds_for_most([bool(_COLUMN_CELL.search(line)) for line in lines]):
        raise PnmaError(
            f"{path}:{first_number}: the file has columns of roles in a layout that is not read, such as BIO tags or "
            f"columns parted by commas; convert it to one of {', '.join(FORMATS)}, or name that with --format"
        )
    return _refuse_unknown(path, first_number)


def _column_formats(sample: Sequence[str], lines: list[str], path: str) -> list[ColumnFormat]:
    """The column formats that suit the lines best, if any does."""
    is_named_corpus = _CORPUS_SUFFIX.fullmatch(PurePath(path.lower().removesuffix(".gz")).suffix)
    fitting = {}
    for format in READERS.values():
        if isinstance(format, ColumnFormat):
            rows = [row for row in map(format.split, lines) if format.fits(row)]
            if len(rows) * 2 >= len(lines) and (is_named_corpus or format.is_evident(rows)):
                fitting[format] = len(rows)
    candidates = _best(fitting)
    return _best({format: _count_sentences(format, sample) for format in candidates}) if candidates[1:] else candidates


def _holds_for_most(findings: list[bool]) -> bool:
    return sum(findings) * 2 >= len(findings)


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
