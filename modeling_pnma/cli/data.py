"""`pnma data`: download and prepare a free corpus."""

import argparse
from functools import partial
from pathlib import Path

from dataset_scripts.corpora import CORPORA, GITHUB, install


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus", choices=CORPORA, help="the English Web Treebank, Universal Propositions, or PropBank's frame files"
    )
    parser.add_argument("--output", type=Path, default="data", metavar="DIR", help="where to write (default: data)")
    parser.add_argument("--mirror", default=GITHUB, metavar="URL", help=f"a server with the same paths as {GITHUB}")
    parser.add_argument("--overwrite", action="store_true", help="replace the corpus's files where they exist")


def run(arguments: argparse.Namespace) -> None:
    corpus, tell = CORPORA[arguments.corpus], partial(print, flush=True)
    install(corpus, arguments.output, mirror=arguments.mirror, overwrite=arguments.overwrite, tell=tell)
    tell("Wrote " + " and ".join(str(arguments.output / pattern) for pattern in corpus.outputs))
    tell(corpus.credit)
