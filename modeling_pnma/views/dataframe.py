"""The events of many texts as a pandas DataFrame."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ..errors import PnmaError, counted
from .display import Shown
from .events import event_rows

# Rows become columns this many at a time, because they take several times the memory.
_ROWS_AT_ONCE = 20_000
_RECORDS_NAMED = 5


def import_pandas() -> Any:
    """The pandas module, which a checkpoint's code needs for nothing else."""
    try:
        import pandas
    except ImportError:
        raise PnmaError("events returns a DataFrame, which needs pandas: pip install pandas") from None
    return pandas


def events_dataframe(texts: Iterable[Sequence[Shown]], own: Any, columns: dict[str, type]) -> Any:
    """One row for each event: its text's row of the DataFrame `own`, that row's number as `record`, and `columns`.

    `attrs["notices"]` maps the number of each record that was not wholly labelled to the reason.
    """
    pandas = import_pandas()
    notices: dict[int, str] = {}

    def rows() -> Iterator[dict[str, Any]]:
        for record, sentences in enumerate(texts):
            for number, sentence in enumerate(sentences):
                if sentence.notice:
                    notices.setdefault(record, sentence.notice)
                yield from (row | {"record": record} for row in event_rows(sentence, number))

    # Pandas's own type for text differs between its versions.
    dtypes = {str: pandas.Series([""]).dtype, bool: "bool", int: "int64", float: "float64"}
    types = {name: dtypes[kind] for name, kind in ({"record": int} | columns).items()}
    remaining = rows()
    chunks: list[Any] = []
    while (chunk := list(islice(remaining, _ROWS_AT_ONCE))) or not chunks:
        series = {name: pandas.array([row.get(name) for row in chunk], dtype=dtype) for name, dtype in types.items()}
        chunks.append(pandas.DataFrame(series))
    events = pandas.concat(chunks, ignore_index=True)
    table = pandas.concat([own.take(events["record"]).reset_index(drop=True), events], axis=1)
    table.attrs["notices"] = notices
    if notices:
        named = "; ".join(f"record {record}: {notice}" for record, notice in islice(notices.items(), _RECORDS_NAMED))
        summary = f"{len(notices):,} of {counted(len(own), 'record')} could not be wholly labelled ({named})"
        warnings.warn(f'{summary}. The table\'s attrs["notices"] lists them all', stacklevel=3)
    return table
