"""What the commands of the two training phases share."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from dataset_scripts import FORMATS

from .models import quiet_libraries

if TYPE_CHECKING:
    from ..training.run import Job


def add_job_arguments(
    parser: argparse.ArgumentParser, dev_help: str = "development data", stores_text: bool = True
) -> None:
    """Adds the flags that say what a run reads and writes."""
    add = parser.add_argument
    add("--recipe", type=Path, metavar="FILE", help="YAML file of settings")
    add("--train", nargs="+", required=True, metavar="FILE", help="annotated files, folders or globs")
    add("--dev", nargs="+", default=[], metavar="FILE", help=dev_help)
    add("--extra", nargs="+", default=[], metavar="FILE", help="annotated sentences from another source")
    add("--output", type=Path, required=True, metavar="DIR", help="the same command resumes a run that was killed")
    add("--format", choices=FORMATS, help="the corpus format (default: recognised from the content)")
    add("--cache", type=Path, metavar="DIR", help="keep cached features here, for later runs too")
    add("--overwrite", action="store_true", help="replace a model or another run in the output folder")
    if stores_text:
        add("--public-text", action="store_true", help="store the sentences as public text, to push with the model")
        add("--credit", metavar="TEXT", help="who made the public or pseudo-labelled text, and its licence")
    add("--log-with", nargs="+", metavar="TRACKER", help="Accelerate trackers, such as tensorboard or wandb")
    add("--checkpoint-seconds", type=float, default=300, metavar="N", help="time between saves (default: 300)")


def add_dependencies_argument(parser: argparse.ArgumentParser) -> None:
    """Adds the flag for the commands that can learn head words."""
    summary = "CoNLL-U or CoNLL-2009 files with the sentences' trees, from which the model learns head words"
    parser.add_argument("--dependencies", nargs="+", default=[], metavar="FILE", help=summary)


def job_from(arguments: argparse.Namespace) -> "Job":
    """The job that the flags describe. It also quietens the libraries."""
    import datasets

    from ..training.run import Job

    quiet_libraries()
    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    return Job(**{field.name: getattr(arguments, field.name) for field in fields(Job) if field.name in arguments})
