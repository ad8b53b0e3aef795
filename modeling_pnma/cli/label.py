"""`pnma label`: frames for an argument, for files or for standard input."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from itertools import chain, tee
from pathlib import Path
from typing import TextIO

from dataset_scripts import FORMATS, OUTPUT_FORMATS, write_sentences
from dataset_scripts.inputs import STANDARD_INPUT, find_sources

from ..errors import PnmaError
from ..html_view import html_page
from ..records import Sentence
from ..splitting import split_text
from .label_inputs import read_input
from .models import add_labelling_arguments, load_model, with_progress
from .output import open_output
from .views import write_csv, write_terminal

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
    add("--output", metavar="FILE", help="gzipped if it ends in .gz (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.text is None and not arguments.input and sys.stdin.isatty():
        raise PnmaError('give a text, as in pnma label "She left.", or --input FILE, or pipe text in')
    sources = find_sources(arguments.input or STANDARD_INPUT)
    refusals = 0

    def report(error: PnmaError) -> None:
        nonlocal refusals
        refusals += 1
        print(f"pnma: {error}", file=sys.stderr)

    with open_output(arguments.output) as stream:
        model = load_model(arguments.model, arguments.device)
        language = model.config.language
        if arguments.text is None:
            sentences: Iterator[Sentence] = chain.from_iterable(
                read_input(source, arguments.format, arguments.field, language, report) for source in sources
            )
        else:
            sentences = iter(split_text(arguments.text, language))
        sentences, originals = tee(sentences)
        options = {"find_predicates": arguments.find_predicates, "memory": arguments.memory, "on_refusal": report}
        labelled = map(_keep_given_senses, model.label_sentences(sentences, **options), originals)
        # A bar would run through output that goes to the same screen.
        _write(labelled if stream.isatty() else with_progress(labelled), _output_format(arguments), stream)
    if refusals:
        raise PnmaError(f"{refusals:,} records were refused; the others are labelled")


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
