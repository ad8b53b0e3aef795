"""`pnma adapt`, which is also `adapt.py`."""

import argparse

from ..training.recipe import AdaptRecipe, add_flags, read_recipe, resolve
from .phases import add_job_arguments, job_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a trained model; its recipe is the default --recipe")
    add_job_arguments(parser)
    add_flags(parser, AdaptRecipe)


def run(arguments: argparse.Namespace) -> None:
    from ..hub.storage import read_record
    from ..training.memory_phase import adapt

    if arguments.recipe:
        section = read_recipe(arguments.recipe)["adapt"]
    else:
        section = read_record(arguments.model).get("adapt_settings", {})
    adapt(job_from(arguments), resolve(AdaptRecipe, section, arguments), arguments.model)
