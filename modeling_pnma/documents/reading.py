"""Streams the records of files of any kind."""

import gzip
import io
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from dataset_scripts import FORMATS, require_words
from dataset_scripts.formats.jsonl import sentence_with_fields
from dataset_scripts.inputs import CORPUS_NAME, Source, decoded_lines, find_sources, has_suffix, open_bytes
from dataset_scripts.reading import parse_lines, read_source

from ..errors import PnmaError
from ..records import Origin, Sentence
from ..text.splitting import Splitter
from .columns import text_records
from .delimited import delimited_rows, require_table, table_layout
from .json_rows import json_array_rows, json_line_rows, json_object
from .pages import page_text
from .parquet import parquet_rows
from .recognition import is_parquet, recognise, refuse_binary, sample_lines
from .records import OnRefusal, Record, Row

logger = logging.getLogger(__name__)

INPUT_FORMATS = ("text", "html", "csv", "tsv", "parquet", "json", *FORMATS)
# The files that are taken from a folder.
INPUT_NAME = re.compile(
    rf"{CORPUS_NAME.pattern}|(?!readme|licen[cs]e).*\.(csv|parquet|json|ndjson|x?html?|md|text)(\.gz)?", re.IGNORECASE
)

Input = str | Path | Source
_HEAD_BYTES = 1 << 18
# A text or a page may be one long line.
_PIECE_CHARACTERS = 1 << 14


def read_input(
    inputs: Input | Sequence[Input],
    splitter: Splitter,
    *,
    field: str | None = None,
    format: str | None = None,
    on_refusal: OnRefusal | None = None,
) -> Iterator[Sentence]:
    """Streams the sentences of files, folders, globs, standard input ("-") or uploads, ready for `label_sentences`.

    An upload is a `Source(name, content=its_bytes)`. `splitter` comes from `model.splitter()`, and `field` names the
    column that holds the text. A record that cannot be read raises a `PnmaError`, or goes to `on_refusal`.
    """
    for given in [inputs] if isinstance(inputs, str | Path | Source) else inputs:
        for source in [given] if isinstance(given, Source) else find_sources(given, INPUT_NAME):
            for record in read_records(source, splitter, field, format):
                yield from record.sentences(splitter, on_refusal)


def read_records(source: Source, splitter: Splitter, field: str | None, format: str | None) -> Iterator[Record]:
    """Streams the records of one file, whose format is recognised unless it is given."""
    if format not in (None, *INPUT_FORMATS):
        raise PnmaError(f"unknown format {format!r}; choose from {', '.join(INPUT_FORMATS)}")
    if format in (None, "conll2005") and (source.words_path is not None or has_suffix(source.path, "words")):
        yield from _corpus_records(read_source(source, format))
        return
    name = source.name
    with _opened(source) as stream:
        head = stream.peek()
        if format == "parquet" or (format is None and is_parquet(head, name)):
            file = stream if stream.seekable() else io.BytesIO(stream.read())
            yield from text_records(parquet_rows(file, name), name, "parquet", field)
            return
        refuse_binary(head, name)
        sample = sample_lines(head, is_whole=len(head) < _HEAD_BYTES)
        format = format or recognise(sample, name, field)
        if field and format not in ("csv", "tsv", "json", "jsonl"):
            logger.warning("%s is read as %s, which has no column %r", name, format, field)
        if format == "text":
            yield from _text_file_records(decoded_lines(stream, _PIECE_CHARACTERS), name, splitter)
        elif format == "html":
            origin = Origin(name, 1, format, record=0)
            for sentence in replace(splitter, markup=False).stream(page_text(decoded_lines(stream, _PIECE_CHARACTERS))):
                yield Record.of(replace(sentence, origin=origin))
        elif format in ("csv", "tsv"):
            layout = require_table(table_layout(sample, field, is_table=True), name)
            yield from text_records(delimited_rows(decoded_lines(stream), layout), name, "csv", field)
        elif format == "json":
            yield from _array_records(json_array_rows(stream, name), name, field)
        elif format == "jsonl" and (field or not _holds_words(sample)):
            yield from text_records(json_line_rows(decoded_lines(stream)), name, format, field)
        else:
            yield from _corpus_records(parse_lines(decoded_lines(stream), name, format, splitter.language))


def _text_file_records(pieces: Iterable[str], name: str, splitter: Splitter) -> Iterator[Record]:
    """The sentences of plain text. The record of each is the line on which it starts."""
    line_ends: deque[int] = deque()

    def measured() -> Iterator[str]:
        end = 0
        for piece in pieces:
            end += len(piece)
            if piece.endswith("\n"):
                line_ends.append(end)
            yield piece

    number = 0
    for sentence in splitter.stream(measured()):
        while sentence.offsets and line_ends and line_ends[0] <= sentence.offsets[0][0]:
            line_ends.popleft()
            number += 1
        sentence.origin = Origin(name, number + 1, "text", record=number)
        yield Record.of(sentence)


@contextmanager
def _opened(source: Source) -> Iterator["io.BufferedReader[Any]"]:
    """A stream whose `peek` gives the whole of its first bytes, from a pipe too."""
    with open_bytes(source) as file:
        stream = io.BufferedReader(_Borrowed(file), _HEAD_BYTES)
        if stream.peek().startswith(b"\x1f\x8b"):
            stream = io.BufferedReader(_Borrowed(cast(IO[bytes], gzip.GzipFile(fileobj=stream))), _HEAD_BYTES)
        yield stream


class _Borrowed(io.RawIOBase):
    """Reads a buffered stream, which returns all that is asked of it, and leaves it open."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not isinstance(self.stream, gzip.GzipFile) and self.stream.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.stream.seek(offset, whence)

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self.stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _holds_words(sample: list[str]) -> bool:
    """Whether JSON Lines are a corpus. A first line that was cut, or is damaged, is judged by how it begins."""
    first = next((line for line in sample if line.strip()), "")
    if (fields := json_object(first)) is None:
        return re.search(r'"words"\s*:\s*\[', first) is not None
    return isinstance(fields.get("words"), list) or ("words" in fields and "text" not in fields)


def _array_records(rows: Iterator[Row], name: str, field: str | None) -> Iterator[Record]:
    """An array holds texts, or sentences as `pnma label --to json` writes them."""
    if (first := next(rows, None)) is None:
        return iter(())
    rows = chain([first], rows)
    if field or not isinstance(first.cells.get("words"), list):
        return text_records(rows, name, "json", field)
    return _corpus_records(sentence_with_fields(row.cells, Origin(name, row.line, "json")) for row in rows)


def _corpus_records(sentences: Iterable[Sentence]) -> Iterator[Record]:
    """Numbers the sentences, except those of an earlier output, which keep the source and record that they name."""
    for number, sentence in enumerate(sentences):
        require_words(sentence)
        if sentence.origin and not {"source", "record"} <= sentence.origin.columns().keys():
            sentence.origin.record = number
        yield Record.of(sentence)
