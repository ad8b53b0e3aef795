"""Replacing several files of a folder, which may also hold files that are none of our business."""

import filecmp
import logging
import os
import re
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .drafts import SCRATCH_SUFFIX, OutputError, draft_folder, put_in_place, remove_tree, require_not_read_only

logger = logging.getLogger(__name__)

_STAND_IN = re.compile(r".+_pnma[0-9a-f]{12}(\.\w+)?")


def is_stand_in(name: str) -> bool:
    """Whether this is the temporary name under which `switch_version` brings a file in."""
    return bool(_STAND_IN.fullmatch(name))


def require_room(folder: Path, overwrite: bool, ignoring: Collection[str] = ()) -> None:
    """Refuses a folder that holds anything but what an unfinished run left, unless `overwrite` is given."""
    names = {path.name for path in folder.iterdir()} - {SCRATCH_SUFFIX, *ignoring} if folder.is_dir() else ()
    if not overwrite and not all(map(is_stand_in, names)):
        raise OutputError(f"{folder} is not empty: choose another --output, or pass --overwrite")


def switch_version(
    draft: Path,
    folder: Path,
    index: str,
    obsolete: Collection[str],
    interim_index: Callable[[dict[str, str]], bytes],
) -> None:
    """Gives `folder` the files of `draft`, so that at every moment its file `index` describes one whole version.

    No system renames several files at once, and a folder that holds a user's files cannot be swapped for another. So:

    1. Each changed file comes in under a stand-in name. The old version is untouched.
    2. One rename installs an interim index, which names the stand-ins and lists `obsolete`. The new version holds.
    3. Each stand-in is linked to its proper name, and the obsolete files are removed. No index relies on either now.
    4. One rename installs the final index, and the stand-ins are removed.

    `interim_index` makes that index from each changed file's name and stand-in. If step 3 fails, as on Windows while
    another program has the old weights open, the folder stays usable as step 2 left it until the next call.
    """
    names = sorted(path.name for path in draft.iterdir() if path.name != index)
    changed = [name for name in names if not _same_content(draft / name, folder / name)]
    for name in (index, *changed, *obsolete):
        require_not_read_only(folder / name)
    token = secrets.token_hex(6)
    stand_ins = {name: f"{Path(name).stem}_pnma{token}{Path(name).suffix}" for name in changed}
    interim = draft / f"{token}.index"
    interim.write_bytes(interim_index(stand_ins))
    try:
        for name, stand_in in stand_ins.items():
            # A new file gets the index's permissions: safetensors makes its own readable by their owner alone.
            like = next(path for path in (folder / name, folder / index, draft / index) if path.exists())
            put_in_place(draft / name, folder / stand_in, like)
        put_in_place(interim, folder / index)
    except BaseException:
        if interim.exists():
            _remove_files(folder, stand_ins.values())
        raise
    try:
        _remove_files(
            folder, {path.name for path in folder.iterdir() if is_stand_in(path.name)} - {*stand_ins.values()}
        )
        for name, stand_in in stand_ins.items():
            _link_or_copy(folder / stand_in, draft / name)
            put_in_place(draft / name, folder / name, folder / stand_in)
        for name in obsolete:
            (folder / name).unlink(missing_ok=True)
        put_in_place(draft / index, folder / index)
    except OSError as error:
        logger.warning("%s is saved, but some files keep temporary names until the next save: %s", folder, error)
        return
    _remove_files(folder, stand_ins.values())


@contextmanager
def adding_files(folder: Path, check: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Gives an empty folder whose files move into `folder` once all are written. It is for files that have no index.

    If a run is killed between two moves, the next one finishes them first, and then calls `check` before it begins.
    """
    with draft_folder(folder, is_folder=True) as draft:
        ready = draft.with_name("ready")
        _move_tree(ready, folder)
        check()
        yield draft
        for file in draft.rglob("*"):
            require_not_read_only(folder / file.relative_to(draft))
        draft.rename(ready)
        _move_tree(ready, folder)


def _move_tree(source: Path, folder: Path) -> None:
    for file in sorted(path for path in source.rglob("*") if path.is_file()):
        target = folder / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        put_in_place(file, target)
    remove_tree(source)


def _same_content(new: Path, old: Path) -> bool:
    filecmp.clear_cache()  # it trusts sizes and times
    return old.is_file() and filecmp.cmp(new, old, shallow=False)


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # FAT and some network file systems have no hard links
        shutil.copyfile(source, target)


def _remove_files(folder: Path, names: Collection[str]) -> None:
    for name in names:
        with suppress(OSError):  # Windows keeps an open file; the next call finds it by its name
            (folder / name).unlink()
