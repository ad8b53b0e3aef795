"""Cuts a column file into blocks of rows, one for each sentence."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from modeling_pnma.errors import PnmaError, SentenceError

Row = list[str]
Column = Sequence[str]
# A comment, or a row that is no word, after the number of words that come before it.
Aside = tuple[int, str | Row]

PADDING = " \t\r\n"
DOCUMENT_MARKS = ("#begin document", "#end document")
_CELL = re.compile(r"[^ \t]+")


@dataclass(slots=True)
class Block:
    """One sentence's lines. It becomes `Origin.kept`."""

    rows: list[Row] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    # Comments at the end of the file or document.
    closing: list[str] = field(default_factory=list)
    # Every column but the role columns, by name. The format fills this in.
    columns: dict[str, Column] = field(default_factory=dict)

    # Whether a CoNLL-2005 file numbers its words.
    is_numbered: bool = False
    # Whether the annotation was damaged in an official release, and was left out.
    is_damaged: bool = False

    def transpose(self, least_width: int) -> list[Column]:
        try:
            columns: list[Column] = list(zip(*self.rows, strict=True))
        except ValueError:
            usual = Counter(map(len, self.rows)).most_common(1)[0][0]
            index, row = next((index, row) for index, row in enumerate(self.rows) if len(row) != usual)
            other = next(line for line, row in zip(self.line_numbers, self.rows, strict=True) if len(row) == usual)
            raise SentenceError(
                f"ragged columns: {len(row)} here, but {usual} on line {other} of the same sentence", index
            ) from None
        if len(columns) < least_width:
            raise SentenceError(f"too few columns: {len(columns)}, where the format has at least {least_width}")
        return columns


@contextmanager
def faults_located(block: Block, path: str) -> Iterator[None]:
    try:
        yield
    except SentenceError as error:
        raise PnmaError(f"{path}:{block.line_numbers[error.row]}: {error}") from None


def is_blank(column: Column) -> bool:
    return {"_", "-", "*"}.issuperset(column)


def split_at_spaces(line: str) -> Row:
    # `str.split` is faster, but would also cut a word at a no-break or ideographic space.
    return line.split() if line.isascii() else _CELL.findall(line)


def split_at_tabs(line: str) -> Row:
    """Splits a line into cells. Where tabs part the columns, a word may hold spaces."""
    if "\t" not in line:
        return split_at_spaces(line)
    cells = line.split("\t")
    return [cell.strip(" ") for cell in cells] if " " in line else cells


def read_blocks(lines: Iterable[str], split: Callable[[str], Row], has_comments: bool) -> Iterator[Block]:
    # A finished block waits for the next row, because the comments that follow may be its own.
    finished: Block | None = None
    block = Block()
    for number, line in enumerate(lines, 1):
        line = line.strip(PADDING)
        is_comment = has_comments and line.startswith("#")
        if line and not is_comment and (row := split(line)):
            if finished is not None:
                yield finished
                finished = None
            block.rows.append(row)
            block.line_numbers.append(number)
            continue
        if block.rows and (not is_comment or line.startswith(DOCUMENT_MARKS)):
            finished, block = block, Block()
        if finished is not None and line.startswith(DOCUMENT_MARKS[1]):
            finished.closing.append(line)
        elif is_comment:
            block.asides.append((len(block.rows), line))
    if block.rows:
        yield block
    elif finished is not None:
        finished.closing += [line for _, line in block.asides if isinstance(line, str)]
        yield finished
