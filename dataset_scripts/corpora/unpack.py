"""Prepares the corpora whose files are usable as they are published."""

from collections.abc import Iterator
from pathlib import Path

from modeling_pnma.errors import PnmaError

from .. import write_sentences
from ..archives import read_archive
from ..frame_files import FRAME_FILES_IN_ARCHIVE, read_frame_files


def prepare_universal_propositions(folder: Path, archive: Path) -> Iterator[str]:
    yield "up: " + ", ".join(_unpack_flat(archive, "*.conllu", folder / "up"))


def prepare_frames(folder: Path, archive: Path) -> Iterator[str]:
    names = _unpack_flat(archive, FRAME_FILES_IN_ARCHIVE, folder / "frames")
    rolesets = read_frame_files(folder / "frames")
    examples = [example for roleset in rolesets.values() for example in roleset.examples]
    with (folder / "frames-examples.jsonl").open("w", encoding="utf-8") as stream:
        write_sentences(examples, "jsonl", stream)
    yield f"frames: {len(names)} files, {len(rolesets)} rolesets, {len(examples)} examples"


def _unpack_flat(archive: Path, pattern: str, folder: Path) -> list[str]:
    """Unpacks the files that match into one folder, and returns their names.

    Only the last part of each name is used, so nothing can land outside the folder.
    """
    folder.mkdir()
    names = []
    for path, content in read_archive(archive, pattern):
        names.append(Path(path).name)
        (folder / names[-1]).write_bytes(content)
    if not names:
        raise PnmaError(f"{archive.name}: holds no {pattern}")
    return sorted(names)
