"""The one record: a sentence with its frames.

Readers yield it, the model returns it, and writers, scorers and pictures take it. Ranges exclude their end.
"""

import logging
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import SentenceError
from .frames import Coverage, Frame, Style
from .schema.checks import check_frames, check_non_predicates
from .schema.extents import ExtentReader
from .schema.fields import check_sentence_fields, frame_from_dict
from .views.allennlp import to_allennlp
from .views.html import sentences_html

_LEFT_OUT: Any = None


@dataclass(slots=True)
class Origin:
    """Where a sentence was read, and what a writer needs to give the file's other columns back."""

    path: str
    line: int
    format: str
    # The input record's own columns as a dict, which its sentences share, or the lines of a CoNLL sentence.
    kept: Any = None
    # The number of the input record in its file, from 0, where an output is to say so.
    record: int | None = None

    def columns(self, taken: Container[str] = ()) -> dict[str, Any]:
        """What joins an output back to its input: the record's own columns, then `source` and `record`.

        An own column gets the prefix `input_` if its name is one of those two, or among those that are `taken`.
        """
        own = self.kept if isinstance(self.kept, dict) else {}
        place = {} if self.record is None else {"source": self.path, "record": self.record}
        columns = {}
        for given, value in own.items():
            name = given
            while name in taken or name in place or name in columns or (name != given and name in own):
                name = f"input_{name}"
            columns[name] = value
        return columns | place


@dataclass(slots=True)
class Sentence:
    """Words with their frames, in the order of their predicates."""

    words: list[str]
    frames: list[Frame] = _LEFT_OUT
    style: Style = "spans"
    # Which of the predicates have frames: all, some (a frame file's example), or none because nobody looked.
    # Left out, it is "full" if frames are given, even an empty list of them, and otherwise "none".
    coverage: Coverage = _LEFT_OUT
    lemmas: list[str] | None = None
    pos: list[str] | None = None
    # For raw text: each word's characters in the whole input, and the input from the first word to the last.
    offsets: list[tuple[int, int]] | None = None
    text: str | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False)
    # Words that are known to be no predicates. This says something only where the coverage is partial.
    non_predicates: list[int] = field(default_factory=list)
    # Why a sentence of raw text gets no frames, such as that it is in another language.
    notice: str | None = None

    def __post_init__(self) -> None:
        if self.coverage is _LEFT_OUT:
            self.coverage = "full" if self.frames is not _LEFT_OUT else "partial" if self.non_predicates else "none"
        if self.frames is _LEFT_OUT:
            self.frames = []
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
        return replace(self, frames=frames, style=style, coverage="full", non_predicates=[], notice=None)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], origin: Origin | None = None) -> "Sentence":
        """Reads what `to_dict` returns, also after a person has edited it. Only "words" is required.

        A null counts as a missing key, and unknown keys are allowed only at the top level. Anything else that is wrong
        raises a `PnmaError`, which names the file and line of `origin`.
        """
        place = f"{origin.path}:{origin.line}: " if origin else ""
        try:
            check_sentence_fields(fields)
            given = {key: value for key, value in fields.items() if value is not None}
            sentence = cls(
                list(given["words"]),
                style=given.get("style", "spans"),
                coverage=_coverage_of(given),
                lemmas=list(given["lemmas"]) if "lemmas" in given else None,
                pos=list(given["pos"]) if "pos" in given else None,
                offsets=[(start, end) for start, end in given["offsets"]] if "offsets" in given else None,
                text=given.get("text"),
                origin=origin,
                non_predicates=sorted(set(given.get("non_predicates", ()))),
                notice=given.get("notice"),
            )
            extents = ExtentReader(sentence.words, sentence.offsets, sentence.text_of)
            frames = [frame_from_dict(one, f"frames[{n}]", extents) for n, one in enumerate(given.get("frames", ()))]
            check_frames(frames, len(sentence.words), sentence.style)
            check_non_predicates(sentence.non_predicates, frames, len(sentence.words))
            if sentence.coverage == "none" and (sentence.non_predicates or any(frame.arguments for frame in frames)):
                raise SentenceError(
                    'the sentence is annotated, but its "coverage" is "none"; make it "full" or "partial"'
                )
        except SentenceError as error:
            raise SentenceError(f"{place}{error}") from None
        for warning in extents.warnings:
            logging.getLogger(__name__).warning("%s%s", place, warning)
        return replace(sentence, frames=sorted(frames, key=lambda frame: frame.predicate))

    def to_dict(self) -> dict[str, Any]:
        """The sentence as plain lists, strings and numbers. It is one line of the JSON Lines format."""
        return {
            "words": self.words,
            "frames": [frame.to_dict() for frame in self.frames],
            "style": self.style,
            "coverage": self.coverage,
            "lemmas": self.lemmas,
            "pos": self.pos,
            "text": self.text,
            "offsets": None if self.offsets is None else [list(pair) for pair in self.offsets],
            "notice": self.notice,
        } | ({"non_predicates": list(self.non_predicates)} if self.non_predicates else {})

    def to_allennlp(self) -> dict[str, Any]:
        """The shape that AllenNLP's SRL predictor returns."""
        return to_allennlp([self])

    def _repr_html_(self) -> str:
        return sentences_html([self])


def _coverage_of(given: Mapping[str, Any]) -> Coverage:
    if "frames" in given:
        return given.get("coverage", "full")
    return "partial" if given.get("non_predicates") else "none"
