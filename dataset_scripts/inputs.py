"""Turns what a user names (files, folders, globs, standard input) into files, and files into lines."""

import glob
import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, cast

from modeling_pnma.errors import PnmaError

logger = logging.getLogger(__name__)

Inputs = str | Path | Sequence[str | Path]

STANDARD_INPUT = "-"
CORPUS_NAME = re.compile(r"(?!readme|licen[cs]e).*\.(\w*conll\w*|\w*skel|props|words|jsonl|txt|tsv)(\.gz)?", re.I)


@dataclass(frozen=True)
class Source:
    """One corpus file. A CoNLL-2005 `.props` file may have its words in a second one."""

    path: str
    words_path: str | None = None
    # The bytes of an upload. `path` is then only its name, and nothing is opened.
    content: bytes | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else self.path

    @property
    def paths(self) -> list[str]:
        return [self.path] if self.words_path is None else [self.path, self.words_path]


def find_sources(inputs: Inputs, wanted: re.Pattern[str] = CORPUS_NAME) -> list[Source]:
    """The files in the order given; those of one folder or glob in the order of their names.

    Of a folder, only the files whose names match `wanted` are taken.
    """
    names = [inputs] if isinstance(inputs, str | Path) else inputs
    if not names:
        raise PnmaError("no input file was given")
    paths = [path for name in names for path in _expand(str(name), wanted)]
    given = {Path(path).resolve() for path in paths}
    sources = []
    for path in paths:
        props_path = _partner(path, "words", "props")
        if props_path is None:
            sources.append(Source(path, _partner(path, "props", "words")))
        elif Path(props_path).resolve() not in given:
            sources.append(Source(props_path, path))
    return sources


def has_suffix(path: str, suffix: str) -> bool:
    return path.lower().removesuffix(".gz").endswith(f".{suffix}")


def read_lines(source: Source) -> Iterator[str]:
    """The lines of a file of UTF-8 text."""
    with open_bytes(source) as stream:
        yield from decoded_lines(stream)


def decoded_lines(stream: IO[bytes], longest: int = -1) -> Iterator[str]:
    """The lines of a stream from `open_bytes`, which stays open. A line beyond `longest` comes in pieces."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig")
    try:
        yield from iter(partial(text.readline, longest), "")
    finally:
        if not stream.closed:
            text.detach()


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """Opens a file, unzipping it if its name says so. What goes wrong while it is read becomes a `PnmaError`."""
    try:
        with _open(source) as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if source.path.lower().endswith(".gz") else stream
    except UnicodeDecodeError as error:
        raise PnmaError(f"{source.name}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise PnmaError(f"{source.name}: a broken gzip file ({error})") from None
    except OSError as error:
        raise PnmaError(f"{source.name}: {error.strerror or error}") from None


def _open(source: Source) -> AbstractContextManager[IO[bytes]]:
    if source.content is not None:
        return io.BytesIO(source.content)
    return nullcontext(sys.stdin.buffer) if source.path == STANDARD_INPUT else Path(source.path).open("rb")


def _expand(name: str, wanted: re.Pattern[str]) -> list[str]:
    if name == STANDARD_INPUT:
        return [name]
    # A file's own name may hold the characters of a pattern.
    matches = [name] if name and Path(name).exists() else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    if not matches:
        raise PnmaError(f"{name}: no such file or folder")
    paths = (path for one in matches for path in (_files_in(Path(one), wanted) if Path(one).is_dir() else [one]))
    # `**` matches both a folder and its files.
    return list(dict.fromkeys(str(Path(path)) for path in paths))


def _files_in(folder: Path, wanted: re.Pattern[str]) -> list[str]:
    found = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob would take hidden files too)
    files = sorted(path for name in found if not (path := folder / name).is_dir())
    corpora = [path for path in files if wanted.fullmatch(path.name) and not _has_better_copy(path)]
    if not corpora:
        raise PnmaError(f"{folder}: no file in this folder is named like a corpus; name the files, or give a glob")
    if others := sorted(set(files) - set(corpora)):
        logger.warning("%s: left out %d of %d files, such as %s", folder, len(others), len(files), others[0].name)
    return [str(path) for path in corpora]


def _has_better_copy(path: Path) -> bool:
    """Whether a file is a skeleton beside its filled copy, or an automatic parse beside the gold one."""
    copies = {re.sub("_skel$", "_conll", path.name), re.sub("auto_(?=conll$|skel$)", "gold_", path.name)}
    return any(path.with_name(name).exists() for name in copies - {path.name})


def _partner(path: str, own: str, other: str) -> str | None:
    """The other half of a pair: beside it, or in a folder of its own as the shared task laid them out."""
    if not has_suffix(path, own):
        return None
    file = Path(path)
    stem, _, suffix = re.sub(r"(?i)\.gz$", "", file.name).rpartition(".")
    name = f"{stem}.{other.upper() if suffix.isupper() else other}"
    folders = [file.parent, file.parent.with_name(other)] if file.parent.name == own else [file.parent]
    endings = [".gz", ""] if path.endswith(".gz") else ["", ".gz"]
    candidates = (folder / (name + ending) for folder in folders for ending in endings)
    return next((str(candidate) for candidate in candidates if candidate.is_file()), None)
