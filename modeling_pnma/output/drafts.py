"""The right to write one output, and the hidden folder in which its next version is made.

The hidden folder's name follows from the output's. So a second writer finds the lock in it, and the next run finds
whatever a killed one left.
"""

import errno
import os
import shutil
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from ..errors import PnmaError

SCRATCH_SUFFIX = ".pnma"
_LONGEST_SCRATCH_NAME = 50  # characters; file systems allow 255 bytes
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# By process id and hidden folder. The thread lock makes one process's writes to a reserved output take turns.
_reservations: dict[tuple[int, Path], threading.Lock] = {}


class OutputError(PnmaError, OSError):
    """An output cannot be written. What was there before is unchanged."""


def scratch_of(output: Path, is_folder: bool = False) -> Path:
    """The hidden folder: beside a file, and inside a folder, which may be a mount point."""
    output = output.resolve()  # a link keeps pointing at its target
    if is_folder:
        return output / SCRATCH_SUFFIX
    name = output.name
    if len(name) > _LONGEST_SCRATCH_NAME:
        name = f"{name[:_LONGEST_SCRATCH_NAME]}-{zlib.crc32(os.fsencode(name)):08x}"
    return output.with_name(f".{name}{SCRATCH_SUFFIX}")


def kept_folder(output: Path) -> Path:
    """Where the run that reserved a file keeps finished work. It outlives a failed run, but not a successful one."""
    return scratch_of(output) / "kept"


@contextmanager
def reserved(output: Path, *, is_folder: bool = False, wait: bool = False) -> Iterator[None]:
    """Keeps other runs from writing `output`, which this process may write any number of times in the meantime."""
    scratch = scratch_of(output, is_folder)
    with ExitStack() as stack:
        try:
            if is_folder and not output.is_dir():
                output.resolve().mkdir(parents=True, exist_ok=True)
                stack.callback(_remove_if_empty, scratch.parent)
            stack.callback(_remove_if_empty, scratch)
            stack.callback(_release_lock, _acquire_lock(scratch, wait))
        except Timeout:
            raise OutputError(f"another run is writing to {output}") from None
        except OSError as error:
            folder = output if is_folder else output.parent
            cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
            raise OutputError(f"{output}: cannot write in the folder {folder}: {cause}") from None
        _reservations[os.getpid(), scratch] = threading.Lock()
        stack.callback(_reservations.pop, (os.getpid(), scratch))
        stack.callback(_remove_if_empty, scratch / "kept")
        remove_tree(scratch / "draft")
        with _naming_a_full_disk(output):
            yield
        remove_tree(scratch / "kept")


@contextmanager
def draft_folder(output: Path, *, is_folder: bool = False, wait: bool = False) -> Iterator[Path]:
    """An empty folder on the file system of `output`, which is reserved unless this process has done so already."""
    scratch = scratch_of(output, is_folder)
    with ExitStack() as stack:
        if (turn := _reservations.get((os.getpid(), scratch))) is None:
            stack.enter_context(reserved(output, is_folder=is_folder, wait=wait))
        else:
            stack.enter_context(turn)
        stack.enter_context(_naming_a_full_disk(output))
        draft = scratch / "draft"
        stack.callback(remove_tree, draft)
        draft.mkdir()
        yield draft


def require_not_read_only(path: Path) -> None:
    """Refuses a file that is marked read-only, which a rename would replace regardless."""
    if path.is_file() and not path.stat().st_mode & 0o222:
        raise OutputError(f"{path} is read-only, so it is not replaced")


def put_in_place(draft: Path, target: Path, like: Path | None = None) -> None:
    """Renames `draft` to `target`, lastingly, with the permissions of the file that it replaces or of `like`."""
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())  # or a power cut could leave the renamed file empty
    if (like := like or target).exists():
        with suppress(OSError):  # some file systems have no permissions, and only root can give a file away
            shutil.copymode(like, draft)
            if hasattr(os, "chown"):
                os.chown(draft, -1, like.stat().st_gid)
                os.chown(draft, like.stat().st_uid, -1)
    draft.replace(target)
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_tree(folder: Path) -> None:
    """Removes what it can. Windows and NFS keep a file that is still open or mapped; the next run removes that."""
    shutil.rmtree(folder, ignore_errors=True)


def _acquire_lock(scratch: Path, wait: bool) -> BaseFileLock:
    path = scratch / "lock"
    while True:
        scratch.mkdir(mode=0o700, exist_ok=True)
        # A holder deletes the file and the folder as it leaves, and a lock on a deleted file keeps nobody out.
        with suppress(FileNotFoundError):
            if not path.exists():
                path.touch()
            before = path.stat()
            lock = _lock_file(path, wait)
            if path.exists() and os.path.samestat(before, path.stat()):
                return lock
            lock.release()


def _lock_file(path: Path, wait: bool) -> BaseFileLock:
    lock: BaseFileLock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=wait)
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        # A network file system without locks can still create a file exclusively.
        lock = SoftFileLock(path.with_suffix(".soft"), thread_local=False)
        lock.acquire(blocking=wait)
    return lock


def _release_lock(lock: BaseFileLock) -> None:
    path = Path(lock.lock_file).with_name("lock")
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows deletes no open file, which also makes it safe to try afterwards
        lock.release()
        with suppress(OSError):
            path.unlink()
    finally:
        lock.release()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _naming_a_full_disk(output: Path) -> Iterator[None]:
    """Safetensors, tokenizers and torch each report a full disk by an exception of their own."""
    try:
        yield
    except PnmaError:
        raise
    except Exception as error:
        said = f"{error} {error.__context__}"
        for code in _NO_ROOM:
            if os.strerror(code) in said:
                raise OutputError(f"cannot write {output}: {os.strerror(code)}") from error
        raise
