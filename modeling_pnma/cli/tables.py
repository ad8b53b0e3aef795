"""Writes rows beside their input records' own columns, as CSV, TSV or Parquet, in bounded memory."""

import csv
import json
import pickle
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from dataset_scripts.formats.jsonl import cell_text

if TYPE_CHECKING:
    import pyarrow

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_SIGNED_NUMBER = re.compile(r"[-+](?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# A row group is held whole while it is made, and one own column can be very long.
_GROUP_ROWS, _GROUP_CHARACTERS = 10_000, 8_000_000


class Rows(NamedTuple):
    """The rows that one sentence gives, which may be none. The sentences of a record share their `own` columns."""

    own: dict[str, Any]
    rows: list[dict[str, Any]]
    # The Arrow types of own columns that come from a Parquet file.
    types: dict[str, "pyarrow.DataType"]


class Table(NamedTuple):
    """A stream of rows whose columns are all known."""

    # Each own column, with the Python or Arrow types that its values have.
    own: dict[str, set[Any]]
    parts: Iterable[Rows]

    @classmethod
    def like_first(cls, parts: Iterator[Rows]) -> "Table":
        """For input whose records all have the same columns."""
        first = next(parts, Rows({}, [], {}))
        return cls({name: set() for name in first.own}, chain([first], parts))

    @classmethod
    def surveyed(cls, parts: Iterable[Rows], spool: IO[bytes]) -> "Table":
        """For input whose last record may bring a new column or type. The rows wait in `spool` until it is read."""
        own: dict[str, set[Any]] = {}
        count, previous, stored = 0, None, None
        for part in parts:
            if part.own is not previous:
                previous = part.own
                for name, value in part.own.items():
                    own.setdefault(name, set()).add(part.types.get(name, _kind(value)))
            if part.rows:
                pickle.dump((None if part.own is stored else part.own, part.rows), spool)
                count, stored = count + 1, part.own
        for name in ("source", "record"):
            if name in own:
                own[name] = own.pop(name)
        return cls(own, _read_back(spool, count))


def open_spool(output: Path | None) -> IO[bytes]:
    """A file without a name. It lies beside the output if it can, since the temporary folder may be held in memory."""
    return TemporaryFile(dir=output and output.resolve().parent)


def _read_back(spool: IO[bytes], count: int) -> Iterator[Rows]:
    spool.seek(0)
    own: dict[str, Any] = {}
    for _ in range(count):
        changed, rows = pickle.load(spool)
        own = own if changed is None else changed
        yield Rows(own, rows, {})


def _kind(value: Any) -> type:
    return str if type(value) is int and abs(value) >= 2**63 else type(value)


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return (
        json.dumps(value, ensure_ascii=False, default=cell_text) if isinstance(value, list | dict) else cell_text(value)
    )


def write_delimited(table: Table, names: list[str], stream: IO[str], separator: str) -> None:
    """Writes the columns in `names`. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    # The writer quotes a bare carriage return only if its line end has one.
    writer = csv.writer(_WithLineFeeds(stream), delimiter=separator, lineterminator="\r\n")
    writer.writerow(map(_inert, names))
    for part in table.parts:
        if part.rows:
            own = {name: _own_cell(value) for name, value in part.own.items()}
            for row in part.rows:
                writer.writerow(map((own | {name: _inert(value) for name, value in row.items()}).get, names))


class _WithLineFeeds:
    def __init__(self, stream: IO[str]) -> None:
        self.stream = stream

    def write(self, row: str) -> None:
        self.stream.write(row.removesuffix("\r\n") + "\n")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _own_cell(value: Any) -> object:
    """A user's negative number stays a number, also where it was read as text."""
    text = _as_text(value)
    return text if text is None or _SIGNED_NUMBER.fullmatch(text) else _inert(text)


def write_parquet(table: Table, names: list[str], fixed: dict[str, type], stream: IO[bytes]) -> None:
    """Writes the columns in `names`. An own column keeps its type, or holds text if its values differ in type."""
    import pyarrow
    import pyarrow.parquet

    kinds = table.own | {name: {kind} for name, kind in fixed.items()}
    schema = pyarrow.schema([(name, _arrow_type(kinds[name])) for name in names])
    converters = {pyarrow.string(): _as_text, pyarrow.float64(): float}
    convert = {name: converters.get(schema.field(name).type, lambda value: value) for name in table.own}
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        group: list[dict[str, Any]] = []
        characters = 0
        for part in table.parts:
            own = {name: convert[name](value) for name, value in part.own.items() if value is not None}
            size = sum(len(value if isinstance(value, str | bytes) else str(value)) for value in own.values())
            for row in part.rows:
                group.append(own | row)
                characters += size
                if len(group) >= _GROUP_ROWS or characters >= _GROUP_CHARACTERS:
                    writer.write_table(pyarrow.Table.from_pylist(group, schema))
                    group, characters = [], 0
        if group:
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _arrow_type(kinds: set[Any]) -> "pyarrow.DataType":
    import pyarrow

    text = pyarrow.string()
    plain = {bool: pyarrow.bool_(), int: pyarrow.int64(), float: pyarrow.float64(), type(None): pyarrow.null()}
    types = {plain.get(kind, text) if isinstance(kind, type) else kind for kind in kinds} - {pyarrow.null()}
    if types == {pyarrow.int64(), pyarrow.float64()}:
        return pyarrow.float64()
    return types.pop() if len(types) == 1 else text
