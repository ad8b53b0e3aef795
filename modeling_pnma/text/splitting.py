"""From raw text to sentences of words, with exact offsets.

A blank line or a block tag ends a paragraph, and a list item starts a sentence. Any other line end counts as a space
in hard-wrapped prose, and ends a sentence in a paragraph that has one sentence a line.
"""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..errors import PnmaError
from ..records import Sentence
from .language import foreign_sentences
from .limits import MAX_WORD_CHARACTERS
from .lines import sentence_line_starts
from .markup import PARAGRAPH_SEPARATOR, PlainText
from .sentences import sentence_ranges
from .words import Range, word_ranges

# The most characters that are split at once. A longer paragraph is taken a window at a time.
WINDOW = 5 * MAX_WORD_CHARACTERS

_VISIBLE = re.compile(r"\S")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_UP_TO_OPEN_TAG = re.compile(r"(.+)<[^<>]{0,2000}", re.DOTALL)
_PARAGRAPH_END = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*+[\r\n]|\u2029")
_ONE_PARAGRAPH = re.compile(rf"[^{PARAGRAPH_SEPARATOR}]+")
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u200e\u200f\ufeff]")


@dataclass(frozen=True)
class Splitter:
    """Splits raw text into sentences within the limits on words and characters. Words are slices of the text."""

    language: str = "en"
    # Whether a line end ends a sentence. With None, the text decides.
    lines: bool | None = None
    # Whether a sentence that is clearly in another language gets a notice, and with it no frames.
    check_language: bool = False
    # Whether HTML tags and entities in the text are read as such.
    markup: bool = True

    def __post_init__(self) -> None:
        if self.lines not in (None, True, False):
            raise PnmaError(f"lines must be True, False or None, not {self.lines!r}")

    def split(self, text: str) -> list[Sentence]:
        """The sentences of a text."""
        return list(self.stream([text]))

    def stream(self, pieces: Iterable[str]) -> Iterator[Sentence]:
        """The same as `split("".join(pieces))`, holding little more than one paragraph or window at a time."""
        pending, base = "", 0
        for piece in pieces:
            pending += piece
            if piece.isspace() or len(pending) > 2 * WINDOW:
                done = yield from self._settled_sentences(pending, base, more_to_come=True)
                pending, base = pending[done:], base + done
        yield from self._settled_sentences(pending, base, more_to_come=False)

    def notices(self, paragraph: list[str]) -> list[str | None]:
        """For each sentence of a paragraph, why it must not be labelled, or None."""
        if not self.check_language:
            return [None] * len(paragraph)
        notice = f"not in the model's language ({self.language})"
        return [notice if foreign else None for foreign in foreign_sentences(paragraph, self.language)]

    def _settled_sentences(self, text: str, base: int, more_to_come: bool) -> Generator[Sentence, None, int]:
        """Yields the sentences that no later text can change, and returns how many characters are done with."""
        spaced = _UNSEEN.sub(" ", text)
        end = 0
        while first := _VISIBLE.search(spaced, end):
            start = first.start()
            paragraph_end = _PARAGRAPH_END.search(spaced, start, start + WINDOW)
            overflows = not paragraph_end and len(text) > start + WINDOW
            if paragraph_end:
                end = paragraph_end.start()
            elif overflows:
                end = _window_end(spaced, start)
            elif more_to_come:
                return start
            else:
                end = len(text)
            sentences = list(self._sentences(spaced[start:end]))
            if overflows and len(sentences) > 1:
                # The window may have cut its last sentence short, so the next window starts with it.
                end = start + sentences.pop()[0][0][0]
            for words, notice in sentences:
                yield Sentence(
                    words=[text[start + left : start + right] for left, right in words],
                    coverage="none",
                    offsets=_shifted(words, base + start),
                    text=text[start + words[0][0] : start + words[-1][1]],
                    notice=notice,
                )
        return len(text)

    def _sentences(self, marked: str) -> Iterator[tuple[list[Range], str | None]]:
        """Each sentence of a stretch without blank lines: the ranges of its words, and its notice."""
        plain = PlainText(marked, self.markup)
        for start, part in self._parts(_UNSEEN.sub(" ", plain.text)):
            if ranges := word_ranges(part, self.language):
                sentences = sentence_ranges(part, ranges, self.language)
                notices = self.notices([part[words[0][0] : words[-1][1]] for words in sentences])
                for words, notice in zip(sentences, notices, strict=True):
                    yield plain.marked_ranges(_shifted(words, start)), notice

    def _parts(self, text: str) -> Iterator[tuple[int, str]]:
        """The paragraphs or lines that no sentence crosses, each with its first character's position."""
        for paragraph in _ONE_PARAGRAPH.finditer(text):
            starts = sentence_line_starts(paragraph[0], self.language, self.lines)
            for start, end in pairwise([0, *starts, len(paragraph[0])]):
                yield paragraph.start() + start, paragraph[0][start:end]


def _shifted(ranges: list[Range], distance: int) -> list[Range]:
    return [(distance + left, distance + right) for left, right in ranges] if distance else ranges


def _window_end(text: str, start: int) -> int:
    """Where to cut a paragraph that is longer than the window: if possible, neither in a word nor in a tag."""
    whole_words = _UP_TO_LAST_SPACE.match(text, start, start + WINDOW)
    end = whole_words.end() if whole_words else start + WINDOW
    open_tag = _UP_TO_OPEN_TAG.fullmatch(text, max(start, end - 2000), end)
    return open_tag.end(1) if open_tag else end


def split_text(text: str, language: str = "en") -> list[Sentence]:
    """The sentences of a text, by the default rules and without a check of its language."""
    return Splitter(language).split(text)
