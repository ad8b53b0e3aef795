"""Reads the records of JSON Lines and of JSON arrays."""

import codecs
import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from io import BufferedReader
from typing import Any

from dataset_scripts.formats.jsonl import require_whole_characters

from ..errors import PnmaError
from .columns import TEXT_COLUMN
from .records import Row

_NO_OBJECT = "not one JSON object of Unicode text on one line"
# Python writes a missing value as NaN, which JSON lacks.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


def json_line_rows(lines: Iterable[str]) -> Iterator[Row]:
    """A row for each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            cells = json_object(line)
            yield Row(number, cells or {}, len(line), _NO_OBJECT if cells is None else None)


def json_object(line: str) -> dict[str, Any] | None:
    """The object that a line holds, or None if it holds anything else."""
    try:
        value = _DECODER.decode(line)
        require_whole_characters(line, value)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def json_array_rows(stream: BufferedReader, name: str) -> Iterator[Row]:
    """A row for each object or string of an array, or for each of several objects that are spread over lines."""
    import ijson

    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    prefix, number = "item" if stream.peek().lstrip().startswith(b"[") else "", 0
    try:
        for item in ijson.items(stream, prefix, multiple_values=True):
            number += 1
            cells = {TEXT_COLUMN: item} if isinstance(item, str) else _with_floats(item)
            if isinstance(cells, dict):
                yield Row(number, cells, len(str(cells)))
            else:
                yield Row(number, {}, 1, "neither an object nor a string")
    except (ijson.JSONError, RecursionError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise PnmaError(f"{name}: record {number}: not valid JSON: {' '.join(cause.split())[:200]}") from None


def _with_floats(value: Any) -> Any:
    """The parser's own option for floats would refuse ids of more than 64 bits."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return float(value) if isinstance(value, Decimal) else value
