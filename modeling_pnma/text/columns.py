"""A table in Python's memory, taken apart into its texts and the user's own columns."""

import datetime
from collections.abc import Container, Iterable, Mapping
from numbers import Number
from typing import Any

from ..errors import PnmaError
from ..records import Origin
from ..views.dataframe import import_pandas

_TABLE_USAGE = 'events takes a DataFrame, a Dataset, or a list of strings or dicts: events([{"text": "She left."}])'


def texts_and_columns(data: Any, field: str, taken: Container[str]) -> tuple[list[str], Any]:
    """The texts, with an empty one for each that is missing, and a DataFrame of the other columns.

    A column whose name is `taken` gets the prefix `input_`.
    """
    pandas = import_pandas()
    if isinstance(data, pandas.Series):
        data = data.to_frame(field)
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    elif not isinstance(data, pandas.DataFrame):
        # With a gap, whole numbers would become floats, and long ids would lose digits.
        data = pandas.DataFrame(
            {
                name: pandas.Series(values, dtype=object if {int, type(None)} <= set(map(type, values)) else None)
                for name, values in _columns_of(data, field).items()
            }
        )
    if not data.columns.is_unique:
        raise PnmaError(f"two columns are named {data.columns[data.columns.duplicated()][0]!r}; rename one")
    if (found := column_named(list(data.columns), field)) is None:
        names = ", ".join(map(repr, data.columns))
        raise PnmaError(f"there is no column {field!r}; name the text's with field=. The columns are {names}")
    texts = ["" if missing else text for text, missing in zip(data[found], data[found].isna(), strict=True)]
    if any(isinstance(text, str) and text for text in texts):
        # A spreadsheet makes a number or a date of an answer such as "10" or "9/10".
        texts = [str(text) if isinstance(text, Number | datetime.date | datetime.time) else text for text in texts]
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise PnmaError(f"record {number}: {found!r} must hold text, not {type(text).__name__}")
    rows = data.reset_index(drop=True)
    own = {**_index_columns(data), **{name: column for name, column in rows.items() if name != found}}
    return texts, pandas.DataFrame(Origin("", 0, "", own).columns(taken), index=range(len(texts)))


def column_named(columns: list[Any], wanted: str) -> Any:
    """The column of exactly that name, else the first that `is_named` so, else None."""
    return wanted if wanted in columns else next((column for column in columns if is_named(column, wanted)), None)


def is_named(column: object, wanted: str) -> bool:
    """Whether a column has a name, case and surrounding spaces aside."""
    return str(column).strip().casefold() == str(wanted).strip().casefold()


def _columns_of(data: Any, field: str) -> dict[Any, list[Any]]:
    if isinstance(data, Mapping):
        keys = ", ".join(map(repr, data))
        raise PnmaError(f"{_TABLE_USAGE}. This is a mapping of {keys}: choose one split, or make a DataFrame of it")
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise PnmaError(f"{_TABLE_USAGE}. Put a single text in a list, and read a file with pandas first")
    rows = [item if isinstance(item, Mapping) else {field: item} for item in data]
    names = dict.fromkeys(name for row in rows for name in row) or [field]
    return {name: [row.get(name) for row in rows] for name in names}


def _index_columns(table: Any) -> dict[Any, Any]:
    """The index as columns, since it often holds the ids. One that only counts the rows says no more than `record`."""
    index = table.index
    if index.names == [None] and index.tolist() == list(range(len(index))):
        return {}
    columns = {}
    for level, given in enumerate(index.names):
        name = "index" if given is None else given
        while name in columns or name in table.columns:
            name = f"{name}_index"
        columns[name] = index.get_level_values(level).to_series().reset_index(drop=True)
    return columns
