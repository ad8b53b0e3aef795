"""What `pnma label` writes: the choice of a format, and each format's writer."""

import argparse
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TextIO, cast

from dataset_scripts import OUTPUT_FORMATS, write_sentences
from dataset_scripts.formats import READERS
from dataset_scripts.formats.columns import ColumnFormat
from dataset_scripts.formats.jsonl import json_line, other_fields
from dataset_scripts.inputs import Source

from ..allennlp import allennlp_result, too_long_for_a_result
from ..errors import PnmaError
from ..output.files import is_stream, open_binary_output, open_output
from ..records import Sentence
from ..views.arguments import ARGUMENT_COLUMNS, argument_rows
from ..views.display import with_record_numbers
from ..views.events import event_columns, event_rows
from ..views.page import html_page
from ..views.terminal import write_terminal
from .tables import Rows, Table, open_spool, write_delimited, write_parquet

if TYPE_CHECKING:
    from ..model import PnmaModel

_CONLL_FORMATS = tuple(format for format in OUTPUT_FORMATS if format not in ("jsonl", "brackets"))
_TABLES = ("csv", "events")
# What a file with each suffix may hold. The first is the default.
_FORMATS_OF_SUFFIX = {
    ".csv": _TABLES,
    ".tsv": (*_TABLES, "conll", *_CONLL_FORMATS),
    ".parquet": _TABLES,
    ".jsonl": ("jsonl", "allennlp", "events"),
    ".ndjson": ("jsonl", "allennlp", "events"),
    ".json": ("json", "jsonl", "allennlp", "events"),
    ".html": ("html",),
    ".htm": ("html",),
    ".conll09": ("conll2009", "conll"),
    ".conllu": ("conll", "up-english", "up"),
    ".conllup": ("conll", "up2", "up2-spans"),
    ".props": ("props", "conll2005"),
    ".words": ("words",),
}
_TEXT_SUFFIXES = ("", ".txt", ".text", ".log", ".out")
# Formats that people ask for by a file's name, and that no --to gives.
_FOREIGN_SUFFIXES = frozenset(
    """.xlsx .xlsm .xls .ods .docx .doc .odt .rtf .pdf .pptx .xml .yaml .yml .toml .arrow .feather .orc .avro .pq .h5
    .hdf5 .pkl .pickle .npy .npz .pt .spacy .db .sqlite .sqlite3 .duckdb .rds .dta .sav .zip .tar .tgz .7z .bz2 .xz .zst
    .png .jpg .jpeg .svg .ipynb""".split()  # noqa: SIM905
)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=["view", "events", "csv", "html", "allennlp", "json", "conll", *OUTPUT_FORMATS],
        help="events is a table with a row for each event, and csv one with a row for each argument; conll is the "
        "input's own CoNLL format, or the model's (default: by the output's name, else view)",
    )
    parser.add_argument(
        "--output",
        metavar="FILE",
        help="a table is written as its suffix says: .csv, .tsv or .parquet. A name that ends in .gz is compressed, "
        "and JSON Lines resume after a kill (default: standard output)",
    )


class Output(NamedTuple):
    """Where the labelled sentences go, and as what. `suffix` is the name's own, before any .gz."""

    name: str | None
    format: str
    suffix: str

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Output":
        """Reads `--to` and `--output`, and refuses a name whose suffix promises another format."""
        name, asked = arguments.output, arguments.to
        lowered = (name or "").lower()
        suffix = Path(lowered.removesuffix(".gz")).suffix
        allowed = _FORMATS_OF_SUFFIX.get(suffix) or (("conll", *_CONLL_FORMATS) if "conll" in suffix else ())
        if suffix in _FOREIGN_SUFFIXES or not (allowed or asked or suffix in _TEXT_SUFFIXES or is_stream(name)):
            advice = "" if suffix in _FOREIGN_SUFFIXES else ", or name the format with --to"
            raise PnmaError(
                f"{name}: pnma does not write {suffix} files; "
                f"use .csv, .tsv, .parquet, .jsonl, .json, .html, .conll or .txt{advice}"
            )
        if asked and allowed and asked not in allowed:
            raise PnmaError(
                f"{name}: a {suffix} file cannot hold --to {asked}; choose another name, or --to {' or '.join(allowed)}"
            )
        if lowered.endswith(".parquet.gz"):
            raise PnmaError(f"{name}: Parquet compresses itself, so leave out .gz")
        return cls(name, asked or (allowed or ["view"])[0], suffix)

    def open(self) -> AbstractContextManager[IO[Any]]:
        return open_binary_output(self.name) if self.suffix == ".parquet" else open_output(self.name)

    def corpus_format(self, sentence: Sentence) -> str:
        """The format, with `conll` taken as the one that the suffix names, the sentence's own, or its style's."""
        if self.format != "conll":
            return self.format
        fitting = [format for format in _FORMATS_OF_SUFFIX.get(self.suffix, _CONLL_FORMATS) if format in _CONLL_FORMATS]
        read_as = READERS.get(sentence.origin.format) if sentence.origin else None
        own = [read_as.name] if isinstance(read_as, ColumnFormat) and read_as.style == sentence.style else []
        usual = "propbank" if sentence.style == "spans" else "conll2009"
        in_style = [format for format in fitting if getattr(READERS.get(format), "style", None) == sentence.style]
        return next(format for format in [*own, usual, *in_style, *fitting] if format in fitting)

    def write(
        self,
        sentences: Iterator[Sentence],
        stream: IO[Any],
        model: "PnmaModel",
        sources: Sequence[Source],
        report: Callable[[PnmaError], None],
    ) -> None:
        """Writes to the stream that `open` gave. `report` hears of each record that the format cannot hold."""
        text = cast(TextIO, stream)
        if self.format == "view":
            colour = stream.isatty() and not os.environ.get("NO_COLOR")
            write_terminal(sentences, text, colour, several_files=len(sources) > 1)
        elif self.format == "html":
            text.writelines(html_page(sentences))
        elif self.format == "allennlp":
            _write_json(_allennlp_lines(sentences, model, report), text, as_array=False)
        elif self.format == "json":
            _write_json((sentence.to_dict() | other_fields(sentence) for sentence in sentences), text, as_array=True)
        elif self.format in _TABLES:
            self._write_table(sentences, stream, model.config.roles, len(sources) > 1)
        elif self.format != "conll":
            write_sentences(sentences, self.format, text)
        elif first := next(sentences, None):
            write_sentences(chain([first], sentences), self.corpus_format(first), text)

    def _write_table(self, sentences: Iterator[Sentence], stream: IO[Any], roles: list[str], several: bool) -> None:
        is_events = self.format == "events"
        fixed = event_columns(roles) if is_events else ARGUMENT_COLUMNS
        first = next(sentences, None)
        parts = _table_parts(chain([first] if first else [], sentences), fixed, is_events)
        if "json" in self.suffix:
            empty = dict.fromkeys(fixed)
            rows = (part.own | empty | row for part in parts for row in part.rows)
            return _write_json(rows, stream, as_array=self.suffix == ".json")
        with ExitStack() as stack:
            if several or self.suffix == ".parquet" or (first and first.origin and "json" in first.origin.format):
                spool = stack.enter_context(open_spool(None if is_stream(self.name) else Path(f"{self.name}")))
                table = Table.surveyed(parts, spool)
            else:
                table = Table.like_first(parts)
            names = [*table.own, *fixed] if is_events else [*fixed, *table.own]
            if self.suffix == ".parquet":
                write_parquet(table, names, fixed, stream)
            else:
                write_delimited(table, names, stream, "\t" if self.suffix == ".tsv" else ",")


def _table_parts(sentences: Iterable[Sentence], fixed: dict[str, type], is_events: bool) -> Iterator[Rows]:
    parquet_types = cache(_parquet_types)
    own: dict[str, Any] = {}
    types: dict[str, Any] = {}
    for overall, (number, sentence) in enumerate(with_record_numbers(sentences)):
        origin = sentence.origin
        if number == 0 or (origin and origin.record is None):
            own, types = origin.columns(fixed) if origin else {}, {}
            if origin and origin.format == "parquet" and (known := parquet_types(origin.path)):
                renamed = replace(origin, kept={name: known[name] for name in origin.kept}).columns(fixed)
                types = {name: kind for name, kind in renamed.items() if name not in ("source", "record")}
        yield Rows(own, list(event_rows(sentence, number) if is_events else argument_rows(sentence, overall)), types)


def _parquet_types(path: str) -> dict[str, Any]:
    """The Arrow type of each column. A pipe or a gzipped file cannot be asked again."""
    import pyarrow.parquet

    if not Path(path).is_file() or path.lower().endswith(".gz"):
        return {}
    with Path(path).open("rb") as file:
        return {field.name: field.type for field in pyarrow.parquet.read_schema(file)}


def _allennlp_lines(
    sentences: Iterable[Sentence], model: "PnmaModel", report: Callable[[PnmaError], None]
) -> Iterator[dict[str, Any]]:
    """One result for each input record, so that line n of a file's output answers its record n."""
    expected: dict[str, int] = {}
    # A sentence that names no record stands alone.
    for (path, record), group in groupby(enumerate(sentences), key=lambda pair: _record_of(*pair)):
        text = [sentence for _, sentence in group]
        origin = text[0].origin
        if path is not None:
            # In a text file, no sentence starts on a blank line.
            for skipped in range(expected.get(path, 0), record):
                yield allennlp_result([], model) | {"source": path, "record": skipped}
            expected = {path: record + 1}
        if cause := too_long_for_a_result(text):
            report(PnmaError(f"{text[0].place(record + 1)}: {cause}"))
            text = [replace(sentence, frames=[], coverage="none") for sentence in text]
        yield allennlp_result(text, model) | (origin.columns(("verbs", "words")) if origin else {})


def _record_of(number: int, sentence: Sentence) -> tuple[str | None, int]:
    origin = sentence.origin
    return (origin.path, origin.record) if origin and origin.record is not None else (None, number)


def _write_json(objects: Iterable[dict[str, Any]], stream: IO[str], as_array: bool) -> None:
    lines = map(json_line, objects)
    if as_array:
        stream.write("[")
        stream.writelines(f"{',' if number else ''}\n{line}" for number, line in enumerate(lines))
        stream.write("\n]\n")
    else:
        stream.writelines(f"{line}\n" for line in lines)
