"""What the views of a sentence have in common."""

import html
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol, TypeVar

from ..frames import Frame, Style

_LINE_SPACE = re.compile(r"[\t-\r\x85\u2028\u2029]+")
# Control characters, overrides of the writing direction, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ROLE_FAMILY = re.compile(r"(?:[CR]-)?(?:(?P<verb>V)$|A(?:RG)?(?P<number>\d))")
_HUES = {"verb": 0, "arg0": 215, "arg1": 135, "arg2": 280, "numbered": 180, "modifier": 42}


class ShownOrigin(Protocol):
    """What a view reads of an `Origin`."""

    path: str
    kept: Any
    record: int | None

    def columns(self, taken: Container[str] = ()) -> dict[str, Any]: ...


class Shown(Protocol):
    """What a view reads of a `Sentence`. The record calls its views, so they cannot import it."""

    words: list[str]
    frames: list[Frame]
    style: Style
    offsets: list[tuple[int, int]] | None
    text: str | None
    notice: str | None

    @property
    def origin(self) -> ShownOrigin | None: ...

    def text_of(self, first: int, stop: int) -> str: ...

    def characters_of(self, first: int, stop: int) -> tuple[int, int] | tuple[None, None]: ...


ShownT = TypeVar("ShownT", bound=Shown)


def with_record_numbers(sentences: Iterable[ShownT]) -> Iterator[tuple[int, ShownT]]:
    """Gives each sentence its number within its input record. Sentences that name no record count as one."""
    number, previous = 0, None
    for sentence in sentences:
        record = sentence.origin and (sentence.origin.path, sentence.origin.record)
        number, previous = number if record == previous else 0, record
        yield number, sentence
        number += 1


def record_heading(sentence: Shown) -> str:
    """The file and record that a sentence comes from, and that record's own columns."""
    if sentence.origin is None or sentence.origin.record is None:
        return ""
    columns = sentence.origin.columns()
    place = f"{columns.pop('source')}, record {columns.pop('record')}"
    return " · ".join([place, *(f"{name}: {value}" for name, value in columns.items() if value not in (None, ""))])


def whole_text(sentence: Shown) -> str:
    return sentence.text or " ".join(sentence.words)


def printable(text: str) -> str:
    """The text on one line, without anything that could steer a terminal or fail to encode."""
    return _UNPRINTABLE.sub("\ufffd", _LINE_SPACE.sub(" ", text))


def html_text(text: str) -> str:
    """A text as it can stand between HTML tags or in an attribute."""
    return html.escape(printable(text))


def role_family(role: str) -> str:
    """Roles of one family share a colour: "verb", "arg0", "arg1", "arg2", "numbered" (the rest) or "modifier"."""
    match = _ROLE_FAMILY.match(role)
    if not match:
        return "modifier"
    if match["verb"]:
        return "verb"
    return f"arg{match['number']}" if match["number"] in "012" else "numbered"


def role_hue(role: str) -> int:
    """The hue of a role's colour in HTML, in degrees."""
    return _HUES[role_family(role)]


def score_text(score: float | None) -> str | None:
    return None if score is None else f"{score:.2f}"


def tagged_ranges(tags: Sequence[str]) -> Iterator[tuple[str | None, int, int]]:
    """Role, first word and end of each span of BIO tags. A word outside all spans is a range without a role."""
    firsts = [position for position, tag in enumerate(tags) if not tag.startswith("I-")]
    for first, stop in pairwise([*firsts, len(tags)]):
        yield tags[first][2:] or None, first, stop
