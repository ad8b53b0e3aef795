"""`pnma analyze`: a report on what the memory does on an annotated corpus."""

import argparse
import json

from ..errors import PnmaError
from ..output.files import open_output
from .models import add_corpus_arguments, add_model_arguments, load_model, read_corpus
from .output import InputsAndOutput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    add_model_arguments(parser)
    parser.add_argument("--output", metavar="FILE", help="where the HTML page goes (default: standard output)")
    parser.add_argument("--json", action="store_true", help="write only the data, which the page also holds")


def run(arguments: argparse.Namespace) -> None:
    InputsAndOutput.of(arguments.files, arguments.output).require_no_loss(["the corpus"])
    corpus = read_corpus(arguments)
    if not arguments.json:
        try:
            from ..analysis.report import report_page
        except ImportError:
            raise PnmaError("the report needs Matplotlib: pip install matplotlib") from None
    from ..analysis.measures import analyse

    with open_output(arguments.output) as stream:
        data = analyse(load_model(arguments.model, arguments.device), corpus)
        stream.write(json.dumps(data) + "\n" if arguments.json else report_page(data))
