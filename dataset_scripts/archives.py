"""Reads files out of a tar archive without unpacking it, so that no name or link in it can decide what is written."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from modeling_pnma.errors import PnmaError


def read_archive(archive: Path, *patterns: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The path and content of each regular file whose path ends as one of the glob patterns does."""
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                path = PurePosixPath(member.name)
                if member.isfile() and any(map(path.match, patterns)) and (file := members.extractfile(member)):
                    yield path, file.read()
            # gzip checks its checksum only at the very end, which tarfile does not reach.
            stream.read()
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise PnmaError(f"{archive.name}: not a complete .tar.gz archive ({error})") from error
