"""Labelling a corpus in parts, which several processes can share and a killed run can keep."""

import hashlib
import io
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TextIO

from ..errors import PnmaError
from .label_inputs import Record
from .output import open_output

PART_CHARACTERS = 200_000


def launched_state() -> Any:
    """Accelerate's view of this process, if it is one of several."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return None
    from accelerate import PartialState

    from ..training.processes import uses_gpu

    # The processes meet only at the end, and one may by then be far behind.
    return PartialState(cpu=not uses_gpu(), timeout=timedelta(days=7))


@contextmanager
def parts_folder(output: Path) -> Iterator[Path]:
    """A run that fails leaves the folder behind only if it has parts."""
    folder = output.resolve().with_name(f".{output.name}.parts")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise PnmaError(f"{output}: cannot write in the folder {output.parent}: {error.strerror}") from None
    try:
        yield folder
    except BaseException:
        with suppress(OSError):
            folder.rmdir()
        raise


def label_in_parts(
    records: Iterable[Record],
    label: Callable[[list[Record], TextIO], int],
    job: str,
    folder: Path,
    output: Path,
    state: Any,
) -> int:
    """`label` writes some records and returns how many it refused; so does this, for all runs together.

    A part is named by its content and by `job`, which stands for the model and settings, so none is ever stale.
    """
    from ..embedding.layout import fill_batches  # imports torch

    rank, processes = (state.process_index, state.num_processes) if state else (0, 1)
    paths = []
    for number, part in enumerate(fill_batches(records, lambda record: record.characters, PART_CHARACTERS)):
        paths.append(folder / hashlib.sha256(ascii([job, [record.content for record in part]]).encode()).hexdigest())
        if number % processes == rank and not paths[-1].exists():
            lines = io.StringIO()
            refusals = label(part, lines)
            with open_output(str(paths[-1])) as stream:
                stream.write(f"{refusals}\n{lines.getvalue()}")
                stream.flush()
                os.fsync(stream.fileno())
    if state:
        state.wait_for_everyone()
        state.destroy_process_group()
    if rank:
        return 0
    with open_output(str(output)) as stream:
        refusals = sum(_join(paths, stream))
    shutil.rmtree(folder)
    return refusals


def _join(paths: list[Path], stream: TextIO) -> Iterator[int]:
    for path in paths:
        with path.open(encoding="utf-8", newline="\n") as part:
            yield int(part.readline())
            shutil.copyfileobj(part, stream)
