"""`pnma train`, which is also `train.py`."""

import argparse

from ..training.recipe import TrainRecipe, add_flags, read_recipe, resolve
from .phases import add_job_arguments, job_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_arguments(parser)
    add_flags(parser, TrainRecipe)


def run(arguments: argparse.Namespace) -> None:
    sections = read_recipe(arguments.recipe) if arguments.recipe else {}
    recipe = resolve(TrainRecipe, sections.get("train", {}), arguments)

    from ..training.base_phase import train

    train(job_from(arguments), recipe, sections.get("adapt"))
