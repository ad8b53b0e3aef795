"""`pnma pack`: a small copy of a checkpoint, which names its encoder instead of holding it."""

import argparse
from pathlib import Path

from .models import load_model
from .output import require_room


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, help="a checkpoint with an encoder from the Hub, frozen or tuned with LoRA")
    add("--output", type=Path, required=True, metavar="DIR", help="the small checkpoint")
    add("--overwrite", action="store_true", help="replace a model in the output folder")


def run(arguments: argparse.Namespace) -> None:
    from ..hub.packing import save_packed

    require_room(arguments.output, arguments.overwrite)
    save_packed(load_model(arguments.model, "cpu"), arguments.output)
