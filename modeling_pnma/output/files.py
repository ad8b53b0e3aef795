"""Writing one file, or a stream in its place."""

import gzip
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from .drafts import OutputError, draft_folder, put_in_place, require_not_read_only

OutputName = str | os.PathLike[str] | None
_MOST_LINKS = 40


@contextmanager
def open_output(name: OutputName) -> Iterator[TextIO]:
    """Opens an output for UTF-8 text with LF line ends. Otherwise as `open_binary_output`."""
    if _is_standard_output(name):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        yield sys.stdout
        return
    with open_binary_output(name) as binary, io.TextIOWrapper(binary, encoding="utf-8", newline="\n") as stream:
        yield stream


@contextmanager
def open_binary_output(name: OutputName) -> Iterator[BinaryIO]:
    """Opens standard output for None or "-", a pipe or a device as it is, and a file through `replacing`.

    What goes to a name that ends in .gz is compressed.
    """
    if name is None or _is_standard_output(name):
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    path = Path(name)
    with ExitStack() as stack:
        stream: BinaryIO
        if (descriptor := descriptor_of(path)) is not None:
            # Opened by name, a file behind the descriptor would be emptied, or written from another position.
            stream = stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        else:
            target = path if is_stream(path) else stack.enter_context(replacing(path))
            stream = stack.enter_context(target.open("wb"))
        if path.suffix.lower() == ".gz":
            stream = cast(BinaryIO, stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=stream, mtime=0)))
        yield stream


@contextmanager
def replacing(path: Path, *, wait: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which becomes `path` if the block ends without an exception.

    While another run writes `path` this is refused, or with `wait` it waits.
    """
    require_replaceable(path)
    target = path.resolve()
    with draft_folder(path, wait=wait) as folder:
        yield folder / target.name
        put_in_place(folder / target.name, target)


def require_replaceable(path: Path) -> None:
    """Refuses a folder, or a file that may not be written, before any work is done."""
    if path.is_dir():
        raise OutputError(f"{path}: the output must be a file, and this is a folder")
    require_not_read_only(path)
    try:
        if path.exists():
            path.open("r+b").close()
    except OSError as error:  # another user's file, or one that a program on Windows has open
        raise OutputError(f"{path} cannot be replaced: {error.strerror}") from None


def is_stream(name: OutputName) -> bool:
    """Whether this output is written to as it is: standard output, an open descriptor, a pipe or a device."""
    if name is None or descriptor_of(name) is not None:
        return True
    path = Path(name)
    return path.exists() and not (path.is_file() or path.is_dir())


def descriptor_of(name: OutputName) -> int | None:
    """The open file descriptor that a name such as "-", /dev/stdout or /dev/fd/3 stands for."""
    if name is None or _is_standard_output(name):
        return 1
    path, descriptors = Path(name).absolute(), Path("/dev/fd").resolve()
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == descriptors:
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise OutputError(f"{name}: its links form a loop")


def _is_standard_output(name: OutputName) -> bool:
    return name is None or os.fspath(name) == "-"
