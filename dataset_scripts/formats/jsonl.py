"""JSON Lines: `Sentence.to_dict()`, one sentence a line."""

import json
from collections.abc import Iterable, Iterator
from datetime import date, time
from typing import Any, TextIO

from modeling_pnma.errors import PnmaError, SentenceError
from modeling_pnma.records import Origin, Sentence
from modeling_pnma.schema.fields import SENTENCE_KEYS


class JsonLines:
    name = "jsonl"

    def read(self, lines: Iterable[str], path: str) -> Iterator[Sentence]:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                fields = _decode(line)
            except SentenceError as error:
                raise PnmaError(f"{path}:{number}: {error}") from None
            yield sentence_with_fields(fields, Origin(path, number, self.name))

    def write(self, sentences: Iterable[Sentence], stream: TextIO) -> None:
        for sentence in sentences:
            fields = sentence.to_dict() | other_fields(sentence)
            stream.write(json_line(fields) + "\n")


def sentence_with_fields(fields: Any, origin: Origin) -> Sentence:
    """The sentence that a JSON object holds. Its origin keeps the object's other fields."""
    sentence = Sentence.from_dict(fields, origin)
    origin.kept = {key: value for key, value in fields.items() if key not in SENTENCE_KEYS}
    return sentence


def other_fields(sentence: Sentence) -> dict[str, Any]:
    """The top-level fields beside the sentence's own: those that came with it, and where it was read."""
    return sentence.origin.columns(SENTENCE_KEYS) if sentence.origin else {}


def json_line(fields: dict[str, Any]) -> str:
    """A record as one line of JSON. A user's NaN or infinity becomes null, because JSON has neither."""
    try:
        return json.dumps(fields, ensure_ascii=False, default=cell_text, allow_nan=False)
    except ValueError:
        finite = json.loads(json.dumps(fields, default=cell_text), parse_constant=lambda _: None)
        return json.dumps(finite, ensure_ascii=False)


def cell_text(value: Any) -> str:
    """A table's value that JSON has no type for: a date or time in ISO 8601, bytes in hexadecimal, a decimal."""
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)


def require_whole_characters(line: str, value: Any) -> None:
    """Raises a `ValueError` if a decoded line has half a surrogate pair, which could never be written again."""
    if "\\ud" in line or "\\uD" in line:
        json.dumps(value, ensure_ascii=False).encode()


def _decode(line: str) -> Any:
    try:
        value = json.loads(line.rstrip(), object_pairs_hook=_without_repeated_keys)
        require_whole_characters(line, value)
    except json.JSONDecodeError as error:
        raise SentenceError(f"not one JSON object on one line: {error.msg} (column {error.colno})") from None
    except (ValueError, RecursionError) as error:
        raise SentenceError(f"unusable JSON: {error}") from None
    return value


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        keys = [key for key, _ in pairs]
        raise SentenceError(f"the key {next(key for key in keys if keys.count(key) > 1)!r} occurs twice in one object")
    return fields
