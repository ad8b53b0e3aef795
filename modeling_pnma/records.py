"""The one record: a sentence with its frames.

Readers yield it, the model returns it, and writers, scorers and pictures take it. Ranges exclude their end.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .frames import Frame, Style
from .views.allennlp import to_allennlp
from .views.html import sentence_html

Coverage = Literal["full", "partial", "none"]


@dataclass(slots=True)
class Origin:
    """Where a sentence was read, and what a writer needs to give the file's other columns back."""

    path: str
    line: int
    format: str
    kept: Any = None


@dataclass(slots=True)
class Sentence:
    """Words with their frames, in the order of their predicates."""

    words: list[str]
    frames: list[Frame] = field(default_factory=list)
    style: Style = "spans"
    # Which of the predicates have frames: all, some (a frame file's example), or none because nobody looked.
    coverage: Coverage = "full"
    lemmas: list[str] | None = None
    pos: list[str] | None = None
    # For raw text: each word's characters in the whole input, and the input from the first word to the last.
    offsets: list[tuple[int, int]] | None = None
    text: str | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for frame in self.frames:
            for argument in frame.arguments:
                argument.text = self.text_of(*argument.words)
                argument.start, argument.end = self.characters_of(*argument.words)

    @property
    def predicates(self) -> list[int]:
        return [frame.predicate for frame in self.frames]

    def place(self, number: int) -> str:
        """How a message names this sentence, the `number`th of its input."""
        return f"{self.origin.path}:{self.origin.line}" if self.origin else f"sentence {number}"

    def characters_of(self, first: int, stop: int) -> tuple[int, int] | tuple[None, None]:
        """The characters of the whole input that a range of words covers."""
        if self.offsets is None:
            return None, None
        return self.offsets[first][0], self.offsets[stop - 1][1]

    def text_of(self, first: int, stop: int) -> str:
        """A range of words as it stood in the input, or joined by spaces when words were given."""
        if self.offsets is None or self.text is None:
            return " ".join(self.words[first:stop])
        base = self.offsets[0][0]
        return self.text[self.offsets[first][0] - base : self.offsets[stop - 1][1] - base]

    def with_frames(self, frames: list[Frame], style: Style) -> "Sentence":
        """The same words, columns and origin under another annotation."""
        return replace(self, frames=frames, style=style, coverage="full")

    def to_dict(self) -> dict[str, Any]:
        return {
            "words": self.words,
            "frames": [frame.to_dict() for frame in self.frames],
            "style": self.style,
            "coverage": self.coverage,
            "lemmas": self.lemmas,
            "pos": self.pos,
            "text": self.text,
            "offsets": None if self.offsets is None else [list(pair) for pair in self.offsets],
        }

    def to_allennlp(self) -> dict[str, Any]:
        """The shape that AllenNLP's SRL predictor returns."""
        return to_allennlp(self)

    def _repr_html_(self) -> str:
        return sentence_html(self)
