"""`pnma refit`."""

import argparse

from ..training.recipe import RefitRecipe, add_flags, given_flags
from .phases import add_dependencies_argument, add_job_arguments, job_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a trained model or 'starter'")
    add_job_arguments(parser, "development data, which chooses the best epoch", stores_text=False)
    add_dependencies_argument(parser)
    add_flags(parser, RefitRecipe)


def run(arguments: argparse.Namespace) -> None:
    settings = given_flags(RefitRecipe, arguments)

    from ..training.refit import run_refit

    run_refit(job_from(arguments), settings, arguments.model)
