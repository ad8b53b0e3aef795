"""The bracket notation as a corpus format: `[ARG0: She] [V: left] .`, one frame a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from modeling_pnma.errors import PnmaError, SentenceError
from modeling_pnma.records import Sentence
from modeling_pnma.text.brackets import BRACKET_FORMAT, bracket_lines, comments_of, read_bracket_lines

from .checks import PROPBANK_ROLE

# Prose has "[Note: ...]" and "[1]" too, so only PropBank's own labels count.
_EVIDENCE = re.compile(rf"\[ ?(?:not V|V [^\s\[\]]+|{PROPBANK_ROLE}) ?:|\[complete\]\s*$")


@dataclass(frozen=True)
class Brackets:
    # Whose rules split a line that was typed like ordinary text.
    language: str = "en"
    name = BRACKET_FORMAT

    def fits(self, line: str) -> bool:
        """Whether a line has a bracket of this notation."""
        return _EVIDENCE.search(line) is not None

    def read(self, lines: Iterable[str], path: str) -> Iterator[Sentence]:
        return read_bracket_lines(lines, path, self.language)

    def write(self, sentences: Iterable[Sentence], stream: TextIO) -> None:
        for number, sentence in enumerate(sentences, 1):
            try:
                stream.write("\n".join(comments_of(sentence) + bracket_lines(sentence, self.language)) + "\n\n")
            except SentenceError as error:
                raise PnmaError(f"{sentence.place(number)}: cannot be written as {self.name}: {error}") from None
