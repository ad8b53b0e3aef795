"""What the commands that run a model share. Torch is imported only once a model is loaded."""

import argparse
import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dataset_scripts import FORMATS, read_sentences, require_words

from .. import load
from ..records import Sentence
from .process import lasting_objects

if TYPE_CHECKING:
    from ..model import PnmaModel


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", help="a checkpoint's folder or Hub repo (default: the English starter model)")
    add("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")


def add_labelling_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_memory_argument(parser)
    add_precision_argument(parser)
    parser.add_argument("--find-predicates", action="store_true", help="find them even where the input marks them")


def add_precision_argument(parser: argparse.ArgumentParser) -> None:
    summary = "how the encoder runs (default: auto, what is fast on this hardware)"
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16", "int8"], help=summary)


def add_memory_argument(parser: argparse.ArgumentParser) -> None:
    summary = "use both the memory and the lessons, or neither (default: lessons, and memory as the checkpoint says)"
    parser.add_argument("--memory", action=argparse.BooleanOptionalAction, help=summary)


def add_corpus_arguments(parser: argparse.ArgumentParser, count: str = "+") -> None:
    parser.add_argument("files", nargs=count, metavar="FILE", help="annotated files, folders or globs")
    parser.add_argument("--format", choices=FORMATS, help="their format (default: recognised from the content)")


def with_words(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in sentences:
        require_words(sentence)
        yield sentence


def read_corpus(arguments: argparse.Namespace) -> list[Sentence]:
    return list(with_words(read_sentences(arguments.files, arguments.format)))


def quiet_libraries() -> None:
    """Turns down the libraries' messages. A command owns its process and may do so; the package itself never does."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Under a launcher, the main process gives the same warnings.
    if os.environ.get("RANK", "0") != "0":
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)


def load_model(source: str | None, device: str | None, precision: str | None = None) -> "PnmaModel":
    with lasting_objects():
        quiet_libraries()
        return load(source, device=device, **{"precision": precision} if precision else {})
