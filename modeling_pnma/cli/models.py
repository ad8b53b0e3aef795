"""What the commands that run a model share. Torch is imported only once a model is loaded."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .. import load
from ..errors import PnmaError
from ..records import Sentence

if TYPE_CHECKING:
    from ..model import PnmaModel


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, help="a checkpoint's folder or Hub repo")
    add("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    add("--memory", action=argparse.BooleanOptionalAction, help="use the memory (default: as the checkpoint says)")
    add("--find-predicates", action="store_true", help="find the predicates even where the input marks them")


def quiet_libraries() -> None:
    """A command owns its process, so it may turn down the libraries' chatter. The package itself never does."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_model(source: str, device: str | None) -> "PnmaModel":
    import torch

    quiet_libraries()
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise PnmaError(f"cannot use the device {device}: {error}") from None
    return load(source, device=device)


def with_progress(sentences: Iterable[Sentence], total: int | None = None) -> Iterator[Sentence]:
    """Short jobs show nothing. In a log file the bar is a line a minute."""
    from tqdm import tqdm

    seconds = 0.5 if sys.stderr.isatty() else 60
    timing = {"delay": seconds, "mininterval": seconds, "maxinterval": 60, "smoothing": 0}
    yield from tqdm(sentences, total=total, unit=" sentences", leave=False, **timing)
