"""`pnma label`: frames for an argument, for files or for standard input."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from dataset_scripts import FORMATS, OUTPUT_FORMATS, write_sentences
from dataset_scripts.inputs import STANDARD_INPUT, Source, find_sources

from ..errors import PnmaError
from ..records import Sentence
from ..text.splitting import split_text
from ..views.html import html_page
from .label_inputs import Record, read_input
from .label_parts import label_in_parts, launched_state, parts_folder
from .models import add_labelling_arguments, load_model, with_progress
from .output import open_output
from .views import write_csv, write_terminal

if TYPE_CHECKING:
    from ..model import PnmaModel

_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, source = parser.add_argument, parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="the text to label")
    source.add_argument("--input", nargs="+", metavar="FILE", help="files, folders or globs (default: standard input)")
    add_labelling_arguments(parser)
    add("--format", choices=["text", *FORMATS], help="the format of the input (default: recognised from the content)")
    add("--field", metavar="NAME", help="in JSON Lines, the field that holds the text (default: text)")
    add(
        "--to",
        choices=["view", "csv", "html", "allennlp", "conll", *OUTPUT_FORMATS],
        help="conll is the input's own CoNLL format, or the model's (default: by the output's name, else view)",
    )
    add(
        "--output",
        metavar="FILE",
        help="gzipped if it ends in .gz; JSON Lines resume after a kill (default: standard output)",
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.text is None and not arguments.input and sys.stdin.isatty():
        raise PnmaError('give a text, as in pnma label "She left.", or --input FILE, or pipe text in')
    sources, state = find_sources(arguments.input or STANDARD_INPUT), launched_state()
    output = Path(arguments.output or "-")
    to_file = output.name != "-" and (output.is_file() or not output.exists())
    in_parts = to_file and arguments.text is None and _output_format(arguments) == "jsonl"
    if state and not (in_parts and all(Path(path).is_file() for source in sources for path in source.paths)):
        raise PnmaError(
            "several processes need --input files and --output FILE.jsonl; pnma convert gives other formats"
        )

    if in_parts:
        with parts_folder(output) as folder:
            model = load_model(arguments.model, arguments.device or (state and str(state.device)), arguments.precision)
            job = repr([model.config.to_json_string(), arguments.field, arguments.find_predicates, arguments.memory])
            shown = not state or state.is_main_process
            records = with_progress(_records(arguments, sources, model), unit="records", shown=shown)
            refusals = label_in_parts(records, partial(_label, arguments, model), job, folder, output, state)
    else:
        with open_output(arguments.output) as stream:
            model = load_model(arguments.model, arguments.device, arguments.precision)
            # A bar would run through output that goes to the same screen.
            records = with_progress(_records(arguments, sources, model), unit="records", shown=not stream.isatty())
            refusals = _label(arguments, model, records, stream)
    if refusals:
        raise PnmaError(f"{refusals:,} records were refused; the others are labelled")


def _records(arguments: argparse.Namespace, sources: list[Source], model: "PnmaModel") -> Iterator[Record]:
    language = model.config.language
    if arguments.text is not None:
        return map(Record.of, split_text(arguments.text, language))
    return chain.from_iterable(read_input(source, arguments.format, arguments.field, language) for source in sources)


def _label(arguments: argparse.Namespace, model: "PnmaModel", records: Iterable[Record], stream: TextIO) -> int:
    """Writes the records with their frames, and returns how many were refused."""
    refusals = 0

    def report(error: PnmaError) -> None:
        nonlocal refusals
        refusals += 1
        print(f"pnma: {error}", file=sys.stderr)

    sentences, originals = tee(sentence for record in records for sentence in record.sentences(report))
    options = {"find_predicates": arguments.find_predicates, "memory": arguments.memory, "on_refusal": report}
    labelled = map(_keep_given_senses, model.label_sentences(sentences, **options), originals)
    _write(labelled, _output_format(arguments), stream)
    return refusals


def _keep_given_senses(labelled: Sentence, original: Sentence) -> Sentence:
    """What the model does not predict stays as the input had it."""
    given = {frame.predicate: frame for frame in original.frames}
    for frame in labelled.frames:
        if frame.roleset is None and frame.predicate in given:
            frame.roleset, frame.lemma = given[frame.predicate].roleset, given[frame.predicate].lemma or frame.lemma
    return labelled


def _output_format(arguments: argparse.Namespace) -> str:
    suffix = Path((arguments.output or "").removesuffix(".gz")).suffix.lower()
    return arguments.to or _FORMAT_OF_SUFFIX.get(suffix) or ("conll" if "conll" in suffix else "view")


def _write(sentences: Iterator[Sentence], format: str, stream: TextIO) -> None:
    if format == "view":
        write_terminal(sentences, stream, colour=stream.isatty() and not os.environ.get("NO_COLOR"))
    elif format == "csv":
        write_csv(sentences, stream)
    elif format == "html":
        stream.writelines(html_page(sentences))
    elif format == "allennlp":
        stream.writelines(json.dumps(sentence.to_allennlp(), ensure_ascii=False) + "\n" for sentence in sentences)
    elif format != "conll":
        write_sentences(sentences, format, stream)
    elif first := next(sentences, None):
        own = first.origin.format if first.origin and first.origin.format != "jsonl" else None
        write_sentences(
            chain([first], sentences), own or ("propbank" if first.style == "spans" else "conll2009"), stream
        )
