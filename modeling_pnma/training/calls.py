"""Both phases as Python functions, which take files or sentences and return the model."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dataset_scripts.rows import sentence_from_row

from .. import load
from ..errors import PnmaError
from ..model import PnmaModel
from ..records import Sentence
from .base_phase import run_base_phase
from .memory_phase import run_memory_phase
from .recipe import AdaptRecipe, TrainRecipe, checked_settings
from .run import Job

Location = str | os.PathLike[str]
# One file, folder or glob, or several; or else sentences, as records or as the dicts that `to_dict` gives.
Annotated = Location | Iterable[Location | Sentence | Mapping[str, Any]]


def train(
    train: Annotated,
    dev: Annotated = (),
    *,
    start_from: Location | PnmaModel | None = None,
    output: Location | None = None,
    **options: Any,
) -> PnmaModel:
    """Trains a model, or fine-tunes the one that `start_from` names, and returns it.

    With `output` it is also saved there, and the same call resumes a run that was killed. `options` are the flags of
    `pnma train` with underscores, such as `epochs=3` or `recipe="mine.yaml"`. A model that is passed in stays as it is.
    """
    with _scratch_folder() as scratch:
        job = _job(train, dev, output, scratch, options, without=("test", "new_memory"))
        if start_from is not None:
            options["start_from"] = _checkpoint(start_from, scratch)
        run_base_phase(job, checked_settings(TrainRecipe, options))
        return load(job.output)


def adapt(
    model: Location | PnmaModel,
    train: Annotated,
    dev: Annotated = (),
    *,
    output: Location | None = None,
    **options: Any,
) -> PnmaModel:
    """Returns the model with the sentences' arguments in its memory. A model without a memory gets one.

    `output` and `options` are as for `train`, with the flags of `pnma adapt`.
    """
    with _scratch_folder() as scratch:
        job = _job(train, dev, output, scratch, options, without=("dependencies", "pseudo_labelled"))
        run_memory_phase(job, checked_settings(AdaptRecipe, options), _checkpoint(model, scratch))
        return load(job.output)


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="pnma-") as folder:
        yield Path(folder)


def _checkpoint(model: Location | PnmaModel, scratch: Path) -> str:
    """Where a run can load the model from."""
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    model.save_pretrained(scratch / "model", packed="auto")
    return str(scratch / "model")


def _job(
    train: Annotated,
    dev: Annotated,
    output: Location | None,
    scratch: Path,
    options: dict[str, Any],
    without: tuple[str, ...],
) -> Job:
    """Takes the job's part out of `options`, which leaves the recipe's settings. `without` names the other phase's."""
    names = [field.name for field in fields(Job) if field.name in options and field.name not in without]
    given = {name: options.pop(name) for name in names}
    given = {name: value for name, value in given.items() if value is not None}
    given |= {
        name: _listed(given[name])
        for name in ("extra", "pseudo_labelled", "test", "dependencies", "log_with")
        if name in given
    }
    given |= {name: Path(given[name]) for name in ("recipe", "cache") if name in given}
    given |= {"output": Path(output or scratch / "output"), "is_temporary": not output}
    return Job(train=_listed(train), dev=_listed(() if dev is None else dev), **given)


def _listed(data: Any) -> list[Any]:
    """A list of names, or of checked copies of sentences."""
    if isinstance(data, str | os.PathLike | Sentence | Mapping):
        data = [data]
    listed: list[str | Sentence] = []
    for number, one in enumerate(data, start=1):
        try:
            if isinstance(one, str | os.PathLike):
                listed.append(os.fspath(one))
            elif isinstance(one, Mapping):
                listed.append(sentence_from_row(one))
            elif hasattr(one, "to_dict"):  # remote code has a class of its own for sentences
                listed.append(Sentence.from_dict(one.to_dict(), one.origin))
            else:
                raise PnmaError(f"training takes names of files, Sentence records or dicts, not {type(one).__name__}")
        except PnmaError as error:
            raise PnmaError(f"item {number}: {error}") from None
    return listed
