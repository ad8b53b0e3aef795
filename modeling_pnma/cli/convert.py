"""`pnma convert`: writes a corpus in another format."""

import argparse
import sys
from collections.abc import Iterator

from dataset_scripts import FORMATS, OUTPUT_FORMATS, write_sentences
from dataset_scripts.left_behind import left_behind
from dataset_scripts.reading import read_source

from ..output.files import open_output
from ..records import Sentence
from .output import InputsAndOutput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or globs; - for standard input")
    parser.add_argument("--to", required=True, choices=OUTPUT_FORMATS, help="the format to write")
    parser.add_argument("--format", choices=FORMATS, help="the format of the input (default: told from its content)")
    parser.add_argument("--output", metavar="FILE", help="gzipped if it ends in .gz (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    files = InputsAndOutput.of(arguments.files, arguments.output)
    left_out: set[str] = set()

    def noting_left_out() -> Iterator[Sentence]:
        count = 0
        for source in files.sources:
            for sentence in read_source(source, arguments.format):
                files.require_room_for(sentence, arguments.to)
                left_out.update(left_behind(sentence, arguments.to))
                count += 1
                yield sentence
        files.require_result(count)

    with open_output(arguments.output) as stream:
        write_sentences(noting_left_out(), arguments.to, stream)
    if left_out:
        print(f"pnma: not carried over to {arguments.to}: {', '.join(sorted(left_out))}", file=sys.stderr)
