"""The words of the memory's sentences from public corpora, which travel with a model so that it can show them."""

import gzip
import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .store import sentence_id

PUBLIC_TEXTS_FILE = "public-texts.json.gz"


class StoredText(NamedTuple):
    words: list[str]
    source: str | None = None  # the corpus or file that the sentence is from


class PublicTexts:
    """Sentences by corpus, each corpus with its credit. They stay compressed until something asks for them."""

    def __init__(self, compressed: bytes = b"") -> None:
        self._compressed = compressed

    def __bool__(self) -> bool:
        return bool(self._compressed)

    def __getstate__(self) -> dict[str, Any]:
        return {"_compressed": self._compressed}

    @cached_property
    def _corpora(self) -> dict[str, dict[str, Any]]:
        return json.loads(gzip.decompress(self._compressed)) if self else {}

    @property
    def credits(self) -> dict[str, str]:
        """The credit of each corpus, by its name."""
        return {name: corpus["credit"] for name, corpus in self._corpora.items()}

    @cached_property
    def by_id(self) -> dict[str, StoredText]:
        """Every sentence, under the id that the memory's entries have for it."""
        return {
            sentence_id(words): StoredText(words, name)
            for name, corpus in self._corpora.items()
            for words in corpus["sentences"]
        }

    def with_corpus(self, name: str, credit: str, sentences: Iterable[list[str]]) -> "PublicTexts":
        """These texts and some more. A sentence that is already among them is not added again."""
        added = {id: words for words in sentences if (id := sentence_id(words)) not in self.by_id}
        if not added:
            return self
        earlier = self._corpora.get(name, {}).get("sentences", [])
        corpora = self._corpora | {name: {"credit": credit, "sentences": [*earlier, *added.values()]}}
        return PublicTexts(gzip.compress(json.dumps(corpora, separators=(",", ":")).encode(), mtime=0))

    def save(self, path: Path) -> None:
        path.write_bytes(self._compressed)

    @classmethod
    def load(cls, path: Path) -> "PublicTexts":
        return cls(path.read_bytes())
