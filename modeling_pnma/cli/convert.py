"""`pnma convert`: writes a corpus in another format."""

import argparse
import sys
from collections.abc import Iterator

from dataset_scripts import FORMATS, OUTPUT_FORMATS, read_sentences, write_sentences
from dataset_scripts.left_behind import left_behind

from ..records import Sentence
from .output import open_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or globs; - for standard input")
    parser.add_argument("--to", required=True, choices=OUTPUT_FORMATS, help="the format to write")
    parser.add_argument("--format", choices=FORMATS, help="the format of the input (default: told from its content)")
    parser.add_argument("--output", metavar="FILE", help="gzipped if it ends in .gz (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    sentences = read_sentences(arguments.files, arguments.format)
    losses: set[str] = set()

    def noting_losses() -> Iterator[Sentence]:
        for sentence in sentences:
            losses.update(left_behind(sentence, arguments.to))
            yield sentence

    with open_output(arguments.output) as stream:
        write_sentences(noting_losses(), arguments.to, stream)
    if losses:
        print(f"pnma: not carried over to {arguments.to}: {', '.join(sorted(losses))}", file=sys.stderr)
