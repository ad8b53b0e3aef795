"""`pnma adapt`, which is also `adapt.py`."""

import argparse

from ..training.recipe import AdaptRecipe, add_flags, given_flags
from .phases import add_job_arguments, job_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, help="a trained model or 'starter'; its recipe is the default --recipe")
    add_job_arguments(parser, "development data, which a new memory needs")
    add("--new-memory", action="store_true", help="replace the model's memory, instead of adding to it")
    add("--test", nargs="+", default=[], metavar="FILE", help="a corpus to score a new memory on, for the model card")
    add_flags(parser, AdaptRecipe)


def run(arguments: argparse.Namespace) -> None:
    settings = given_flags(AdaptRecipe, arguments)

    from ..training.memory_phase import run_memory_phase

    run_memory_phase(job_from(arguments), settings, arguments.model)
