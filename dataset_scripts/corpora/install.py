"""Downloads and prepares a corpus aside, and moves its files into place only when all are complete."""

from collections.abc import Callable
from pathlib import Path

from modeling_pnma.errors import PnmaError
from modeling_pnma.output.folders import adding_files

from .catalogue import FreeCorpus


def install(corpus: FreeCorpus, output: Path, *, mirror: str, overwrite: bool, tell: Callable[[str], None]) -> None:
    def require_absent() -> None:
        if not overwrite and (existing := _files_of(corpus, output)):
            raise PnmaError(f"{existing[0]} exists; pass --overwrite to replace it, or choose another --output")

    with adding_files(output, require_absent) as staging:
        archives = []
        for repository in corpus.repositories:
            tell(f"Downloading {repository.url(mirror)}")
            archives.append(repository.download(mirror, staging))
        for line in corpus.prepare(staging, *archives):
            tell(line)
        wanted = set(_files_of(corpus, staging))
        for file in list(staging.rglob("*")):
            if file.is_file() and file not in wanted:
                file.unlink()


def _files_of(corpus: FreeCorpus, folder: Path) -> list[Path]:
    return sorted(file for pattern in corpus.outputs for file in folder.glob(pattern))
