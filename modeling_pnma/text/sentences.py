"""Groups a paragraph's words into sentences.

The rule is that of spaCy's sentencizer: a sentence ends at a stop that the tokeniser did not keep in an abbreviation.
It is refined for quotations, ellipses, abbreviations that end a sentence, lists and headings.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from .limits import MAX_SPLIT_WORDS
from .words import SMILEY, TITLES, Range, blank_pipeline

# Where to cut a sentence of too many words, by the character before the cut, best first.
_CUT_AFTER = (".!?。！？", ";:；：", ",，、")
_NEVER_LAST = {f"{word}." for word in [*TITLES, "e.g", "E.g", "i.e", "P.S", "cf", "v", "vs"]}

_SPACE = re.compile(r"\s*")
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_LIST_ITEM = re.compile(r"(?:^|[\r\n])[ \t]*+([-*+•·◦‣–]|\(?\d{1,2}[.)]|\(?[a-z]\))[ \t]")
_LIST_OPENING = re.compile(rf":[ \t\r]*{_LIST_ITEM.pattern}")
_ITEM_NUMBER = re.compile(r"\d{1,2}\.\s+")
_NOTE = r"\[\w[^\[\]]{0,30}\]"  # [12], [citation needed]
# What still belongs to a sentence after its stop. Curly opening quotes close a quotation in German.
_TRAILER = re.compile(
    rf"""(?:["')\]”’»」』）]|[“‘«*_]+(?!\S)|[。！？]|{_NOTE}|\s*+(?:[.!?]+|-R[RSC]B-|{SMILEY})(?!\w))*+"""
)
_NEXT_WORD = re.compile(r"""(?P<space>\s*+)(?P<pause>[,;]?)["'(\[“‘]*+(?P<word>\w*)(?P<dot>\.?)""")
_CLOSER = re.compile(rf"""(?!\s*{SMILEY})["')\]”’»“«]""")
_NUMBERED = re.compile(r"(?<!\w)(?:art|ch|eq|ext|figs?|nos?|pp|sec|vol)\.$", re.IGNORECASE)


def sentence_ranges(paragraph: str, words: list[Range], language: str) -> list[list[Range]]:
    """Each sentence as the ranges of its words."""
    starts = _sentence_starts(paragraph, words, language)
    places = ((bisect_left(words, (start, 0)), start) for start in starts)
    firsts = sorted({0, *(index for index, start in places if index < len(words) and words[index][0] == start)})
    return [
        part
        for first, stop in pairwise([*firsts, len(words)])
        for part in _within_limit(_with_own_full_stop(words[first:stop], paragraph), paragraph)
    ]


def _sentence_starts(paragraph: str, words: list[Range], language: str) -> set[int]:
    """The characters at which a word, if one starts there, starts a sentence."""
    ends = [*_punctuated_ends(paragraph, words, language), *(heading.end() for heading in _HEADING.finditer(paragraph))]
    starts = {space.end() for end in ends if (space := _SPACE.match(paragraph, end))}
    items = [item.start(1) for item in _LIST_ITEM.finditer(paragraph)]
    # A lone marker is more likely a dash or a number that wrapping has put at the start of a line.
    if len(items) > 1 or _LIST_OPENING.search(paragraph):
        starts.update(items)
    return starts - {number.end() for start in {0, *starts} if (number := _ITEM_NUMBER.match(paragraph, start))}


@cache
def _stops(language: str) -> set[str]:
    return {*blank_pipeline(language).get_pipe("sentencizer").punct_chars, "…"}


def _punctuated_ends(text: str, words: list[Range], language: str) -> Iterator[int]:
    pipeline, stops, end = blank_pipeline(language), _stops(language), 0
    for left, right in words:
        if text[right - 1] in stops and right > end and (trailer := _TRAILER.match(text, right)):
            end = trailer.end()
            following = _NEXT_WORD.match(text, end)
            if following and _ends_sentence(text, (left, right), following, pipeline.Defaults.stop_words):
                yield end


def _ends_sentence(text: str, stop: Range, following: re.Match[str], function_words: set[str]) -> bool:
    """Whether the word at `stop`, which ends in a stop, ends its sentence, given what follows its trailer."""
    word, next_word = text[slice(*stop)], following["word"]
    if following["pause"] or (word.isascii() and not following["space"] and not next_word.istitle()):
        return False
    if next_word[:1].islower() and _CLOSER.match(text, stop[1]):  # "Why?" she asked.
        return False
    if word[0].isalpha():  # an abbreviation
        opens_sentence = next_word.istitle() and next_word.lower() in function_words and not following["dot"]
        return opens_sentence and word not in _NEVER_LAST
    if word.endswith(("..", "…")):
        return next_word[:1].isupper()
    return not (next_word.isdigit() and _NUMBERED.search(text, max(stop[1] - 5, 0), following.start()))  # Fig. 3


def _with_own_full_stop(words: list[Range], text: str) -> list[Range]:
    """Splits the full stop off a sentence's last word.

    At the end of a sentence, the dot of "I." or "etc." is its full stop.
    """
    start, end = words[-1]
    if len(words) > 1 and text[end - 1] == "." and text[start : end - 1].isalpha():
        return [*words[:-1], (start, end - 1), (end - 1, end)]
    return words


def _within_limit(words: list[Range], text: str) -> Iterator[list[Range]]:
    """Cuts a sentence of too many words at the strongest pause in the last quarter of what is allowed."""

    def pause_before(index: int) -> tuple[bool | int, ...]:
        end, start = words[index - 1][1], words[index][0]
        return start > end, *(text[end - 1] in marks for marks in _CUT_AFTER), "\n" in text[end:start], index

    first = 0
    while len(words) - first > MAX_SPLIT_WORDS:
        stop = max(range(first + MAX_SPLIT_WORDS * 3 // 4, first + MAX_SPLIT_WORDS + 1), key=pause_before)
        yield words[first:stop]
        first = stop
    yield words[first:]
