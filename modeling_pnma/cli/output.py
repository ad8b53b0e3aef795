"""Where a command writes its result."""

import gzip
import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import PnmaError


def require_room(folder: Path, overwrite: bool) -> None:
    if folder.exists() and any(folder.iterdir()) and not overwrite:
        raise PnmaError(f"{folder} is not empty: choose another --output, or pass --overwrite")


@contextmanager
def open_output(path: str | None) -> Iterator[TextIO]:
    """Standard output for None or "-". A file appears only once it is complete, so it may also be the input."""
    if path is None or path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with _replacing(Path(path)) as draft:
        opener = gzip.open if path.lower().endswith(".gz") else open
        with opener(draft, "wt", encoding="utf-8", newline="\n") as stream:
            yield stream


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise PnmaError(f"{path}: the output must be a file, and this is a folder")
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device such as /dev/null must not be replaced.
        return
    target = path.resolve()  # A link keeps pointing at the file.
    try:
        # In a folder of its own the draft has the usual permissions, and the name that gzip records is right.
        folder = tempfile.TemporaryDirectory(prefix=".pnma-", dir=target.parent)
    except OSError as error:
        raise PnmaError(f"{path}: cannot write in the folder {path.parent}: {error.strerror}") from None
    with folder:
        draft = Path(folder.name) / target.name
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
