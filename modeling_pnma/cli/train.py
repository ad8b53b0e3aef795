"""`pnma train`, which is also `train.py`."""

import argparse

from ..training.recipe import TrainRecipe, add_flags, given_flags
from .phases import add_dependencies_argument, add_job_arguments, job_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_arguments(parser, "development data; with --start-from, a tenth of --train is held out if it is left out")
    add_dependencies_argument(parser)
    summary = "sentences that models have labelled, as pnma pseudo-label writes them"
    parser.add_argument("--pseudo-labelled", nargs="+", default=[], metavar="FILE", help=summary)
    add_flags(parser, TrainRecipe)


def run(arguments: argparse.Namespace) -> None:
    settings = given_flags(TrainRecipe, arguments)

    from ..training.base_phase import run_base_phase

    run_base_phase(job_from(arguments), settings)
