"""A checkpoint's files: finding them, checking them against the config's digests, and replacing them safely."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers.utils import cached_file

from ..errors import PnmaError
from ..memory.lessons import LESSONS_FILE
from ..memory.store import MEMORY_FILE, TEXTS_FILE
from .card import CARD_FILE, is_edited

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def verified_files(source: str | os.PathLike[str], digests: dict[str, str], **hub_options: Any) -> dict[str, Path]:
    """The local path of each file that the config lists."""
    if not digests:
        raise PnmaError(f"{source}: {CONFIG_FILE} lists no files, so this is not a PNMA checkpoint")
    paths = {}
    for name, digest in digests.items():
        found = cached_file(source, name, _raise_exceptions_for_missing_entries=False, **hub_options)
        if found is None:
            raise PnmaError(f"{source}: {name} is missing from the checkpoint")
        if file_digest(Path(found)) != digest:
            raise PnmaError(f"{source}: {name} is damaged or belongs to another checkpoint (its SHA-256 differs)")
        paths[name] = Path(found)
    return paths


def is_optional_file(name: str) -> bool:
    """Weights in another sharding, a memory or stored text must not outlive the checkpoint that they came with."""
    patterns = ("model.safetensors*", "model-?????-of-?????.safetensors", MEMORY_FILE, LESSONS_FILE, TEXTS_FILE)
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def flush(path: Path) -> None:
    """Without this a power cut can leave a renamed file empty."""
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


def move_files(source: Path, folder: Path) -> None:
    """The config goes last, so a new checkpoint has one only when it is complete. An edited card stays."""
    if (card := folder / CARD_FILE).exists() and is_edited(card.read_bytes().decode(errors="replace")):
        (source / CARD_FILE).unlink()
    paths = sorted(source.iterdir(), key=lambda path: path.name == CONFIG_FILE)
    for path in paths:
        flush(path)
    for old in folder.iterdir():
        if is_optional_file(old.name) and not (source / old.name).exists():
            old.unlink()
    for path in paths:
        path.replace(folder / path.name)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once all of them are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        yield Path(scratch)
        # Safetensors makes its files readable by their owner alone; the config has the usual permissions.
        for path in Path(scratch).iterdir():
            shutil.copymode(Path(scratch) / CONFIG_FILE, path)
        move_files(Path(scratch), folder)
