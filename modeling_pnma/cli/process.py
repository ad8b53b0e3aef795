"""Settings of the whole process, which the `pnma` program may change and the package never does."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_is_own_process = False


def take_over_process() -> None:
    """Tunes the process for a command. It must be called before torch is imported."""
    global _is_own_process
    _is_own_process = True
    # Torch and the other libraries make millions of objects that live to the end. By default the garbage collector
    # goes through them again and again while they load, and once more on exit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # By default an idle OpenMP thread spins for milliseconds. On a busy machine it thus keeps the core from the thread
    # that it waits for. This is some tens of microseconds, which still bridges the steps of an LSTM.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Hides from the garbage collector all that is made until the block ends, if the process is the command's own."""
    if not _is_own_process:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
