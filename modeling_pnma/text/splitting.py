"""From raw text to sentences of words, with exact offsets.

A blank line ends a paragraph and a list item starts a sentence. Any other line end counts as a space, because text is
often hard-wrapped.
"""

import re
from collections.abc import Generator, Iterable, Iterator

from ..records import Sentence
from .limits import MAX_WORD_CHARACTERS
from .sentences import sentence_ranges
from .words import word_ranges

# The most characters that are split at once. A longer paragraph is taken a window at a time.
WINDOW = 5 * MAX_WORD_CHARACTERS

_VISIBLE = re.compile(r"\S")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_PARAGRAPH_END = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*+[\r\n]|\u2029")
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u200e\u200f\ufeff]")


def split_text(text: str, language: str = "en") -> list[Sentence]:
    """The sentences of a text, each within the limits on words and characters. Words are slices of the text."""
    return list(split_lines([text], language))


def split_lines(lines: Iterable[str], language: str = "en") -> Iterator[Sentence]:
    """The same as `split_text("".join(lines))`, holding little more than one paragraph or window at a time."""
    pending, base = "", 0
    for line in lines:
        pending += line
        if line.isspace() or len(pending) > 2 * WINDOW:
            done = yield from _settled_sentences(pending, base, language, more_to_come=True)
            pending, base = pending[done:], base + done
    yield from _settled_sentences(pending, base, language, more_to_come=False)


def _settled_sentences(text: str, base: int, language: str, more_to_come: bool) -> Generator[Sentence, None, int]:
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
            whole_words = _UP_TO_LAST_SPACE.match(spaced, start, start + WINDOW)
            end = whole_words.end() if whole_words else start + WINDOW
        elif more_to_come:
            return start
        else:
            end = len(text)
        paragraph = spaced[start:end]
        sentences = sentence_ranges(paragraph, word_ranges(paragraph, language), language)
        if overflows and len(sentences) > 1:
            # The window may have cut its last sentence short, so the next window starts with it.
            end = start + sentences.pop()[0][0]
        for words in sentences:
            yield Sentence(
                words=[text[start + left : start + right] for left, right in words],
                coverage="none",
                offsets=[(base + start + left, base + start + right) for left, right in words],
                text=text[start + words[0][0] : start + words[-1][1]],
            )
    return len(text)
