"""`pnma pack`: a small copy of a checkpoint, which names its encoder instead of holding it."""

import argparse
from pathlib import Path

from ..output.drafts import reserved
from .models import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, help="a checkpoint with an encoder from the Hub, frozen or tuned with LoRA")
    add("--output", type=Path, required=True, metavar="DIR", help="the small checkpoint")
    add("--overwrite", action="store_true", help="replace a model in the output folder")


def run(arguments: argparse.Namespace) -> None:
    from ..hub.packing import packing_of
    from ..hub.saving import require_room_for_model, save_checkpoint

    with reserved(arguments.output, is_folder=True):
        require_room_for_model(arguments.output, arguments.overwrite)
        model = load_model(arguments.model, "cpu")
        save_checkpoint(model, arguments.output, packing_of(model, model.packing), with_code=False)
