"""Kills, full disks and other systems' file rules, simulated in a forked copy of the test's process."""

import errno
import itertools
import os
import shutil
import sys
import traceback
from pathlib import Path

import pytest

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="the simulations need fork and /proc")

KILLED = 137
_CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link", "os.chmod", "os.truncate"}


def in_child(action):
    """Runs `action` in a forked process and returns its exit status."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    status = 1
    try:
        action()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def on_each_change(react):
    """Calls `react(event, arguments)` before each change to the file system, for the rest of the process's life."""

    def hook(event, arguments):
        if event in _CHANGES or (event == "open" and arguments[2] & os.O_CREAT):
            react(event, arguments)

    sys.addaudithook(hook)


def interruptions(action, reset, interrupt=lambda: os._exit(KILLED)):
    """Interrupts `action` at its first change to the file system, then at its second, and so on. Yields after each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)  # it takes most of the time, and matters only in a power cut
        yield from _interruptions(action, reset, interrupt)


def _interruptions(action, reset, interrupt):
    for point in itertools.count():
        reset()

        def interrupted(point=point):
            changes = itertools.count()
            on_each_change(lambda *_: next(changes) == point and interrupt())
            try:
                action()
            except (OSError, KeyboardInterrupt):
                if next(changes) <= point:
                    raise
            if next(changes) > point:
                os._exit(KILLED)

        if (status := in_child(interrupted)) == 0:
            assert point > 3, "nothing was interrupted"
            return
        assert status == KILLED
        yield point


def no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def limit_file_size(size):
    """Makes writes past `size` fail in the kernel, as on a full disk, for native code too. Call it in a child."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def act_like_windows():
    """No file that this process has open or mapped can be deleted or replaced. Call it in a child."""

    def refuse(event, arguments):
        if event in ("os.remove", "os.rename"):
            name, folder = arguments[event == "os.rename"], arguments[-1]
            path = (Path(f"/proc/self/fd/{folder}") / name if folder not in (None, -1) else Path(name)).resolve()
            held = {link.resolve() for link in Path("/proc/self/fd").iterdir()}
            if path in held or f"{path}\n" in Path("/proc/self/maps").read_text():
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))

    on_each_change(refuse)


def contents(folder):
    """Everything under a folder, hidden or not."""
    return {str(p.relative_to(folder)): p.read_bytes() if p.is_file() else None for p in Path(folder).rglob("*")}


def restore(folder, original):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder)
