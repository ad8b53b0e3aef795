"""Downloads and prepares a corpus aside, and moves its files into place only when all are complete."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from modeling_pnma.errors import PnmaError

from .catalogue import Corpus


def install(corpus: Corpus, output: Path, *, mirror: str, overwrite: bool, tell: Callable[[str], None]) -> None:
    existing = _files_of(corpus, output)
    if existing and not overwrite:
        raise PnmaError(f"{existing[0]} exists; pass --overwrite to replace it, or choose another --output")
    output.mkdir(parents=True, exist_ok=True)
    # Inside the output folder, because a rename is atomic only within one file system.
    with TemporaryDirectory(prefix=".pnma-data-", dir=output) as name:
        staging = Path(name)
        archives = []
        for source in corpus.sources:
            tell(f"Downloading {source.url(mirror)}")
            archives.append(source.download(mirror, staging))
        for line in corpus.prepare(staging, *archives):
            tell(line)
        for file in _files_of(corpus, staging):
            target = output / file.relative_to(staging)
            target.parent.mkdir(exist_ok=True)
            file.replace(target)


def _files_of(corpus: Corpus, folder: Path) -> list[Path]:
    return sorted(file for pattern in corpus.outputs for file in folder.glob(pattern))
