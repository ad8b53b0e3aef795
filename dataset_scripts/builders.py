"""Corpora as `datasets.Dataset`, parsed once and then served from the `datasets` cache."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import datasets
from datasets.exceptions import DatasetGenerationError

from modeling_pnma import records
from modeling_pnma.errors import PnmaError

from .formats import READERS, find_format
from .inputs import Inputs, Source, find_sources
from .reading import read_source, require_words
from .rows import FEATURES, sentence_from_row, sentence_to_row

__all__ = ["FEATURES", "PnmaCorpus", "load_corpus", "sentence_from_row", "sentence_to_row"]


def load_corpus(inputs: Inputs, format: str | None = None, cache_dir: str | Path | None = None) -> datasets.Dataset:
    """Loads corpus files as a dataset with one row for each sentence. Sentences without words are refused."""
    if format is not None:
        find_format(format, READERS)
    builder = PnmaCorpus(find_sources(inputs), format, cache_dir)
    try:
        builder.download_and_prepare()  # Holds a file lock, so that of several processes only one parses.
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, PnmaError):
            raise error.__cause__ from None
        raise
    return builder.as_dataset(split="train")


class PnmaCorpus(datasets.GeneratorBasedBuilder):
    """Builds the dataset. The name of the cache folder changes with the files' names and bytes, and with the parser."""

    def __init__(self, sources: list[Source], format: str | None, cache_dir: str | Path | None = None) -> None:
        self.sources, self.format = sources, format
        self.key = self._compute_key()
        super().__init__(None if cache_dir is None else str(cache_dir), dataset_name="pnma", config_name=self.key)

    def _compute_key(self) -> str:
        contents = _digests(Path(path) for source in self.sources for path in source.paths)
        return hashlib.sha256(repr((parser_version(), self.format, self.sources, contents)).encode()).hexdigest()[:32]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description="Sentences with their semantic roles", features=FEATURES)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=datasets.Split.TRAIN)]

    def _generate_examples(self) -> Iterator[tuple[int, dict[str, Any]]]:
        count = 0
        for source in self.sources:
            for sentence in read_source(source, self.format):
                require_words(sentence)
                yield count, sentence_to_row(sentence)
                count += 1
        names = self.sources[0].name + (" and the other files" if len(self.sources) > 1 else "")
        if count == 0:
            raise PnmaError(f"{names}: no sentence to load")
        if self._compute_key() != self.key:
            raise PnmaError(f"{names}: changed while being read; try again")


@cache
def parser_version() -> str:
    """A digest of the code that makes the rows, which nobody can forget to raise."""
    here = Path(__file__).parent
    modules = [here / f"{name}.py" for name in ("builders", "inputs", "reading", "rows")]
    package = Path(records.__file__).parent
    patterns = ("records.py", "frames.py", "schema/*.py", "text/*.py")
    shared = [path for pattern in patterns for path in sorted(package.glob(pattern))]
    files = [*modules, *sorted((here / "formats").glob("*.py")), *shared]
    return hashlib.sha256("".join(_digests(files)).encode()).hexdigest()


def _digests(paths: Iterable[Path]) -> list[str]:
    digests = []
    for path in paths:
        if not path.is_file():
            raise PnmaError(f"{path}: a cached corpus is read twice, so it must be a file, not a pipe")
        try:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise PnmaError(f"{path}: {error.strerror}") from None
    return digests
