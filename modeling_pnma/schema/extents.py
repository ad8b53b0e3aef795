"""Decides which words an argument covers, when its dictionary has been edited.

A dictionary gives the extent three times: as "words", as "text", and as "start" and "end". The manual asks people to
correct "words", so that wins wherever the others still look as they were written. Any other disagreement is refused,
because an edit of "start" alone looks just like an edit of everything but "start".
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import SentenceError
from .checks import check_word_range


@dataclass
class ExtentReader:
    """Reads the extents of one sentence's arguments."""

    words: Sequence[str]
    offsets: Sequence[tuple[int, int]] | None
    text_of: Callable[[int, int], str]
    warnings: list[str] = field(default_factory=list)

    def read(self, fields: Mapping[str, Any], name: str) -> tuple[int, int]:
        """The range of words of the argument `fields`, which messages call `name`."""
        text, characters = fields.get("text") or None, (fields.get("start"), fields.get("end"))
        if fields.get("words") is None:
            return self._read_without_words(text, characters, name)
        first, stop = words = fields["words"][0], fields["words"][1]
        check_word_range(words, len(self.words), f"{fields['role']} at {name}")
        if self._agree(words, text, characters):
            return words
        found = f"{list(words)}, {self.text_of(first, stop)!r}"
        if text is None or not self._looks_unedited(words, text, characters):
            others = ", ".join(
                f'"{key}" {fields[key]!r}' for key in ("text", "start", "end") if fields.get(key) is not None
            )
            raise SentenceError(
                f'{fields["role"]} at {name} has "words" {found}, but {others}; '
                'keep the one that you corrected ("words", or "text", or "start" and "end") and delete the others'
            )
        self.warnings.append(f"{fields['role']} is read as its words {found}, not its text {text!r}")
        return words

    def _looks_unedited(self, words: tuple[int, int], text: str, characters: tuple[Any, Any]) -> bool:
        """Whether a text and its characters are those of another range, or of these words before they were respelt."""
        if ranges := self._ranges_of(text):
            return any(self._agree(earlier, text, characters) for earlier in ranges)
        return self.offsets is None and characters == (None, None) and len(text.split()) == words[1] - words[0]

    def _read_without_words(self, text: str | None, characters: tuple[Any, Any], name: str) -> tuple[int, int]:
        if text is not None:
            ranges, given = self._ranges_of(text), f'"text" {text!r}'
        elif characters != (None, None) and self.offsets is not None:
            firsts = [index for index, (start, _) in enumerate(self.offsets) if start == characters[0]]
            stops = [index + 1 for index, (_, end) in enumerate(self.offsets) if end == characters[1]]
            ranges, given = list(zip(firsts[:1], stops[-1:], strict=False)), "range of characters"
        else:
            raise SentenceError(f'{name} has no "words"')
        ranges = [words for words in ranges if words[0] < words[1] and self._agree(words, text, characters)]
        if len(ranges) > 1:
            raise SentenceError(f'the {given} of {name} occurs {len(ranges)} times in the sentence; give its "words"')
        if not ranges:
            where = "" if characters == (None, None) else f' at "start" {characters[0]} and "end" {characters[1]}'
            raise SentenceError(f'the {given} of {name} is no run of whole words{where}; give its "words"')
        return ranges[0]

    def _agree(self, words: tuple[int, int], text: str | None, characters: tuple[Any, Any]) -> bool:
        """Whether a text and a range of characters, as far as they are given, are those of these words."""
        first, stop = words
        if text is not None and text != (actual := self.text_of(first, stop)) and _unspaced(text) != _unspaced(actual):
            return False
        start, end = characters
        if self.offsets is not None:
            return start in (None, self.offsets[first][0]) and end in (None, self.offsets[stop - 1][1])
        # A record may have lost its offsets and kept its arguments' characters. Their number can still be checked.
        return characters == (None, None) or (None not in characters and (text is None or end - start == len(text)))

    def _ranges_of(self, text: str) -> list[tuple[int, int]]:
        """Every run of words that spells `text`, however it is spaced."""
        spelt = [_unspaced(self.text_of(index, index + 1)) for index in range(len(self.words))]
        firsts: dict[int, int] = {}
        stops: dict[int, int] = {}
        position = 0
        for index, word in enumerate(spelt):
            firsts[position] = index
            position += len(word)
            stops.setdefault(position, index + 1)
        whole, wanted = "".join(spelt), _unspaced(text)
        return [
            (first, stops[start + len(wanted)])
            for start, first in firsts.items()
            if wanted and start + len(wanted) in stops and whole.startswith(wanted, start)
        ]


def _unspaced(text: str) -> str:
    return "".join(text.split())
