"""Finds the column that holds a table's text, and turns rows into records."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import PnmaError
from ..records import Origin
from ..text.columns import column_named
from .records import Record, Row

logger = logging.getLogger(__name__)

TEXT_COLUMN = "text"
_SAMPLE_CHARACTERS = 200_000
_MOST_NAMED = 30
# The mean number of words from which a column counts as prose.
_PROSE_WORDS = 2.5


def sample_of(rows: Iterator[Row]) -> list[Row]:
    """Takes the first rows, as many as it takes to judge the rest by."""
    sample, characters = [], 0
    while characters < _SAMPLE_CHARACTERS and (row := next(rows, None)):
        sample.append(row)
        characters += row.characters
    return sample


def text_records(rows: Iterable[Row], name: str, format: str, field: str | None) -> Iterator[Record]:
    """A record for each row, with the text apart from the row's other columns."""
    rest = iter(rows)
    sample = sample_of(rest)
    if sample and all(row.fault for row in sample):
        raise PnmaError(f"{name}:{sample[0].line}: {sample[0].fault}")
    # The records of a JSON file need not have the same keys, so its first ones prove nothing about the others.
    is_table = "json" not in format
    column = text_column(sample, name, field, may_choose=is_table) if sample else ""
    for number, row in enumerate(chain(sample, rest)):
        has_column = is_table or column in row.cells
        text = row.cells.pop(column, None)
        if text is None and has_column:
            text = ""
        fault = row.fault or (None if isinstance(text, str) else f"no string under {column!r}")
        place = f"{name}: record {number}" if format in ("json", "parquet") else f"{name}:{row.line}"
        origin = Origin(name, row.line, format, row.cells, number)
        yield Record(origin, PnmaError(f"{place}: {fault}") if fault else text, row.characters)


def text_column(sample: list[Row], name: str, field: str | None, may_choose: bool) -> str:
    """The column that `field` names, else the one called text, else if it `may_choose` the only one with prose."""
    names = list(dict.fromkeys(column for row in sample for column in row.cells))
    wanted = field or TEXT_COLUMN
    if (found := column_named(names, wanted)) is not None:
        values = [row.cells[found] for row in sample if row.cells.get(found) is not None]
        if not values or any(isinstance(value, str) for value in values):
            return found
        problem = f"the column {found!r} holds no text"
    elif field:
        problem = f"there is no column {field!r}"
    else:
        prose = [column for column in names if holds_prose([row.cells.get(column) for row in sample])]
        if may_choose and len(names) == 1:
            return names[0]
        if may_choose and len(prose) == 1:
            logger.warning("%s: the text is taken from the column %r; --field names another", name, prose[0])
            return prose[0]
        problem = "it is not clear which column holds the text"
    listed = ", ".join(map(repr, names[:_MOST_NAMED])) + (", ..." if len(names) > _MOST_NAMED else "")
    if not may_choose and len(sample) == 1 and _holds_a_table(sample[0]):
        raise PnmaError(
            f"{name}: this is one JSON object, with the keys {listed}; give an array with an object for each text, "
            'as pandas writes with orient="records"'
        )
    raise PnmaError(f"{name}: {problem}; name it with --field. The columns are {listed}")


def _holds_a_table(row: Row) -> bool:
    """Whether a JSON object has whole columns or lists of records, and no text of its own."""
    kinds = set(map(type, row.cells.values()))
    return bool(kinds & {list, dict}) and str not in kinds


def holds_prose(values: Iterable[object]) -> bool:
    """Whether a column's cells hold several words each, as ids, dates and most names do not."""
    texts = [value[:1000] for value in values if isinstance(value, str) and value.strip()]
    return bool(texts) and sum(map(prose_word_count, texts)) >= _PROSE_WORDS * len(texts)


def prose_word_count(text: str) -> float:
    """The words that begin with a letter. Chinese and Japanese have no spaces, so two characters count as one."""
    return sum(word[0].isalpha() for word in text.split()) + sum("\u3040" <= c <= "\u9fff" for c in text) / 2
