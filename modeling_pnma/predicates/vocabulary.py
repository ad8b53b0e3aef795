"""The word lists of a checkpoint, which are too large for its config."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .lexicon import Lexicon

VOCABULARY_FILE = "vocabulary.json"


@dataclass
class Vocabulary:
    # The keys of each lookup table, in the order of its rows.
    tables: dict[str, list[str]] = field(default_factory=dict)
    lexicon: Lexicon = field(default_factory=Lexicon)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), separators=(",", ":")), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        stored = json.loads(path.read_text(encoding="utf-8"))
        return cls(stored["tables"], Lexicon(**stored["lexicon"]))
