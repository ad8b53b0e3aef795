"""Reads CSV and TSV as people save them: any of four separators, and titles or blank rows above the header.

Python's `csv` does the parsing. Unlike pyarrow's reader it tells each row's line, and it goes on after a bad row.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import PnmaError, counted
from ..text.columns import is_named
from .columns import TEXT_COLUMN, holds_prose, prose_word_count
from .records import Row

MAX_CELL_CHARACTERS = 10_000_000

_SEPARATORS = "\t,;|"
_MOST_TITLE_ROWS = 20
_LONGEST_NAME = 40
_NUMBER_OR_DATE = re.compile(r"\d\S*(?: \S+){0,2}|\d\S* \d\d?:\d\d.{0,16}")
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "missing"}


@dataclass
class TableLayout:
    """How a file's lines make a table."""

    separator: str
    names: list[str]
    # The line on which the rows begin, from 1.
    first_line: int
    has_header: bool
    # The first line of each sampled row, the header too, and the share of rows that have a cell for each name.
    openings: list[str]
    regularity: float
    # Whether a space follows each separator, as in a table that was typed.
    is_spaced: bool = False
    # Whether a name in the header stands above numbers or dates, which no line of prose would.
    names_numbers: bool = False


def table_layout(sample: list[str], field: str | None, is_table: bool) -> TableLayout | None:
    """The layout of a table that begins with these lines, or None if they are prose.

    Where a name or an option says that the file `is_table`, less evidence is enough, and one column is the last resort.
    """
    wanted = field or TEXT_COLUMN
    layouts = [layout for separator in _SEPARATORS if (layout := _layout_with(separator, sample, wanted))]

    def is_headed(layout: TableLayout) -> bool:
        return layout.has_header and any(is_named(name, wanted) for name in layout.names)

    def is_credible(layout: TableLayout) -> bool:
        lines = layout.openings
        has_names = layout.has_header and (layout.names_numbers or _is_plain_header(layout))
        is_tight = not _separates_as_in_prose(layout.separator, lines)
        if is_table:
            return is_headed(layout) or (layout.regularity >= 0.5 and (has_names or is_tight))
        if is_headed(layout) and has_names:
            is_regular = len(lines) > 1 and layout.regularity >= 0.9
            return is_regular or not _separates_as_in_prose(layout.separator, lines[:1])
        is_most_of_it = len(lines) > max(1, sum(bool(line.strip()) for line in sample[: layout.first_line - 1]) - 1)
        return is_most_of_it and is_tight and layout.regularity >= 0.9

    if credible := list(filter(is_credible, layouts)):
        return max(credible, key=lambda layout: (is_headed(layout), layout.regularity, -layout.first_line))
    return _single_column(sample, wanted) if is_table else None


def delimited_rows(lines: Iterable[str], layout: TableLayout) -> Iterator[Row]:
    """The rows below the header, with every cell as it was written. Blank rows are left out."""
    names, width = layout.names, len(layout.names)
    for line, cells in _cell_lists(lines, layout.separator, width):
        if line < layout.first_line:
            continue
        if isinstance(cells, str):
            yield Row(line, {}, 1, cells)
        elif any(cell.strip() for cell in cells):
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            if layout.is_spaced:
                cells = [cell.removeprefix(" ") for cell in cells]
            fault = None
            if len(cells) != width:
                advice = "a text with a separator or line end needs quotes"
                fault = f"{counted(width, 'column')}, but {len(cells)} in this row; {advice}"
            named = {name: cell for name, cell in zip(names, cells, strict=False) if cell or name}
            yield Row(line, {} if fault else named, sum(map(len, cells)) + width, fault)


def require_table(layout: TableLayout | None, name: str) -> TableLayout:
    """Refuses a file whose rows fit no layout."""
    if layout is None:
        raise PnmaError(
            f"{name}: its rows differ in their number of cells, so it is no table; for prose give --format text"
        )
    return layout


def _cell_lists(
    lines: Iterable[str], separator: str, width: int, is_cut: bool = False
) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line and its cells, or the cause for which it has none.

    Many TSV files quote nothing, so that a quotation mark is part of the text. A row is read in that way if its quotes
    are malformed, or if they would swallow lines that are whole rows by themselves. With `is_cut`,
    a cell that is still open at their end is taken as far as it goes.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    rest, number, previous = iter(lines), 1, 0
    ahead: deque[str] = deque()
    taken: list[str] = []

    def take() -> Iterator[str]:
        while line := ahead.popleft() if ahead else next(rest, ""):
            taken.append(line)
            yield line

    while first := next(take(), ""):
        cells: list[str] | str = first.rstrip("\n").split(separator)
        used = 1
        if '"' in first:
            literal, is_spaced = cells, f'{separator} "' in first and f'{separator}"' not in first
            ahead.appendleft(taken.pop())
            try:
                quoted = next(csv.reader(take(), delimiter=separator, strict=True, skipinitialspace=is_spaced))
                whole_rows = separator == "\t" and width > 1 and len(taken) > 1
                if not (whole_rows and all(line.count("\t") == width - 1 for line in taken)):
                    cells, used = quoted, len(taken)
            except csv.Error as error:
                if "field limit" in str(error):
                    cells = f"a cell has over {MAX_CELL_CHARACTERS:,} characters, or a quotation mark is never closed"
                elif is_cut and "end of data" in str(error):
                    cells, used = next(csv.reader(taken, delimiter=separator, skipinitialspace=is_spaced)), len(taken)
                    cells += [""] * (previous - len(cells))
                elif len(literal) != width:
                    cells = "a quotation mark is not closed, or not doubled inside a quoted cell"
            ahead.extendleft(reversed(taken[used:]))
        elif len(first) > MAX_CELL_CHARACTERS and max(map(len, cells)) > MAX_CELL_CHARACTERS:
            cells = f"a cell has over {MAX_CELL_CHARACTERS:,} characters"
        yield number, cells
        number, previous = number + used, len(cells) if isinstance(cells, list) else previous
        taken.clear()


def _sampled_rows(sample: list[str], separator: str) -> list[tuple[int, list[str]]]:
    rows = _cell_lists(sample, separator, max((line.count(separator) for line in sample), default=0) + 1, is_cut=True)
    return [(line, cells) for line, cells in rows if isinstance(cells, list) and any(map(str.strip, cells))]


def _layout_with(separator: str, sample: list[str], wanted: str) -> TableLayout | None:
    rows = _sampled_rows(sample, separator)
    if not rows:
        return None
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    named = (n for n in top if _filled(rows[n][1]) > 1 and any(is_named(cell, wanted) for cell in rows[n][1]))
    first = next(named, None)
    if first and any(_filled(cells) >= _filled(rows[first][1]) for _, cells in rows[:first]):
        # Below a full row, the word may be a mere value, as in a column of media types.
        first = first if _is_header(rows[first][1], [cells for _, cells in rows[first + 1 :]]) else None
    has_header = first is not None
    if first is None:
        usual = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
        fullest = max(_filled(cells) for _, cells in rows if len(cells) == usual)
        # A title may be padded with separators, and the header of a pandas index is empty.
        starts = (n for n in top if len(rows[n][1]) == usual and _filled(rows[n][1], True) >= max(2, fullest / 2 + 0.5))
        if fullest < 2 or (first := next(starts, None)) is None:
            return None
        has_header = _is_header(rows[first][1], [cells for _, cells in rows[first + 1 :]])
    line, cells = rows[first]
    body = [row for _, row in rows[first + has_header :]]
    regularity = sum(len(row) == len(cells) for row in body) / len(body) if body else 1
    names = _column_names(cells if has_header else [""] * len(cells), body)
    is_spaced = all(cell.startswith(" ") for cell in cells[1:])
    return TableLayout(
        separator,
        names,
        line + has_header,
        has_header,
        [sample[line - 1] for line, _ in rows[first:]],
        regularity,
        is_spaced,
        has_header and _names_numbers(cells, body),
    )


def _single_column(sample: list[str], wanted: str) -> TableLayout | None:
    """Reads a table of one column. Each row is one text, whatever separators it holds."""
    rows = _sampled_rows(sample, "\0")
    top = rows[:_MOST_TITLE_ROWS]
    for line, (cell, *_) in top:
        if is_named(cell, wanted):
            return TableLayout("\0", [cell.strip()], line + 1, True, [], 1)
    if not all(_separates_as_in_prose(mark, sample) for mark in _SEPARATORS):
        return None
    has_header = bool(rows) and _is_header(rows[0][1], [cells for _, cells in rows[1:]])
    name, first_line = (rows[0][1][0].strip(), rows[0][0] + 1) if has_header else ("column1", 1)
    return TableLayout("\0", [name], first_line, has_header, [], 1)


def _filled(cells: list[str], index_counts: bool = False) -> int:
    return sum(bool(cell.strip()) for cell in cells) + (index_counts and not cells[0] and all(cells[1:]))


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a first row names the columns. In doubt it is data, because a header read as data loses nothing."""
    has_sentence = False
    for index, cell in enumerate(map(str.strip, cells)):
        column = [row[index] for row in below if index < len(row)]
        if cell and (not any(map(str.isalpha, cell)) or cell in column):
            return False
        has_sentence |= holds_prose(column) and (prose_word_count(cell) > 2 or cell.endswith((".", "!")))
    # A survey heads its answers with the whole question.
    return not has_sentence or _names_numbers(cells, below)


def _names_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has a name above numbers or dates, which cannot be one of that column's values."""
    for index, cell in enumerate(map(str.strip, cells)):
        if cell.casefold() not in _NO_VALUE and not any(map(str.isdigit, cell)):
            values = {row[index].strip().casefold() for row in below if index < len(row)} - _NO_VALUE
            if values and all(_NUMBER_OR_DATE.fullmatch(value) for value in values):
                return True
    return False


def _is_plain_header(layout: TableLayout) -> bool:
    return all(len(name) <= _LONGEST_NAME and len(name.split()) <= 3 and name[-1:] != "." for name in layout.names)


def _separates_as_in_prose(separator: str, lines: list[str]) -> bool:
    """Whether most lines lack the separator, or have it only before a space, inside a number or as an indent."""
    between_cells = (
        r"\S *\t" if separator == "\t" else rf"{re.escape(separator)}(?![ \n\"'”’]|$|(?<=\d,)\d{{3}}(?![\w,]))"
    )
    opens_cell = rf'{re.escape(separator)} ?"\w.*"(?:{re.escape(separator)}|$)|^"[^"]*"{re.escape(separator)}\S'
    pattern = re.compile(between_cells if separator == "\t" else f"{between_cells}|{opens_cell}")
    visible = [line for line in lines if line.strip()]
    return 2 * sum(bool(pattern.search(line[:10_000])) for line in visible) <= len(visible)


def _column_names(header: list[str], body: list[list[str]]) -> list[str]:
    """A column without a name, or with an earlier one's, is named by its place. An empty one without a name gets ""."""
    names: list[str] = []
    for index, name in enumerate(map(str.strip, header)):
        is_used = any(index < len(row) and row[index].strip() for row in body)
        names.append(f"{name or 'column'}{index + 1}" if (name in names if name else is_used) else name)
    return names
