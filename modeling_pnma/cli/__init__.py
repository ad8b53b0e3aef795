"""The `pnma` command. Each subcommand is a module with `add_arguments` and `run`, imported only when it is called."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from ..errors import PnmaError
from .process import take_over_process

COMMANDS = {
    "label": "find the frames in text or in a corpus",
    "evaluate": "score a model on an annotated corpus",
    "explain": "show the stored examples behind each argument",
    "review": "list the most doubtful frames of a corpus, as brackets to correct and teach",
    "teach": "teach a model corrected sentences, or list or remove them",
    "serve": "label over HTTP, and correct the model in a browser",
    "analyze": "write a report on what the memory does",
    "score": "score one annotated file against another",
    "convert": "write a corpus in another format",
    "data": "download and prepare free corpora",
    "train": "train a new model (the first phase), or fine-tune one",
    "adapt": "give a trained model a memory (the second phase), or add to its memory",
    "refit": "train a model's predicate finder and head words again, and keep the rest",
    "pseudo-label": "label text with several models together, as extra training data",
    "push": "upload a model to the Hugging Face Hub",
    "pack": "copy a model without its encoder, which is then fetched by name",
}


@contextmanager
def one_line_errors(program: str) -> Iterator[None]:
    """Ends the process without a traceback for what the user can mend."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again on exit, which would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except KeyboardInterrupt:
        sys.exit(130)
    except (PnmaError, OSError) as error:
        sys.exit(f"{program}: {' '.join(str(error).splitlines())}")


def main(argv: Sequence[str] | None = None) -> None:
    if argv is None:
        argv = sys.argv[1:]
        take_over_process()
    parser = argparse.ArgumentParser(prog="pnma", description="Semantic role labelling: who did what to whom.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            command = import_module(f"{__name__}.{name.replace('-', '_')}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)
    with one_line_errors("pnma"):
        arguments.run(arguments)
