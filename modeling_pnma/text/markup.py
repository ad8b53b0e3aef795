"""Takes HTML tags and entities out of text, and keeps track of where each remaining character stood."""

import re
from itertools import pairwise

from .spelling import ENTITY, decoded_entity
from .words import Range

BLOCK_ELEMENTS = (
    "address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|head|"
    "header|hr|html|li|main|nav|ol|p|pre|section|summary|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_INLINE_ELEMENTS = (
    "a|abbr|b|big|br|cite|code|del|em|font|i|iframe|img|ins|kbd|link|mark|meta|q|s|small|span|strike|strong|sub|sup|"
    "time|tt|u|wbr"
)
# Only HTML's own elements count, and only attributes with values, so that "<unk>" and "a<b and c>d" stay text.
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_TAG = rf"</?(?:{BLOCK_ELEMENTS}|{_INLINE_ELEMENTS})(?:{_ATTRIBUTE})*+\s*+/?>|<!--[^<>]*-->|<!doctype[^<>]*+>"
_MARKUP = re.compile(rf"(?P<tags>(?:{_TAG})(?:\s*+(?:{_TAG}))*+)|{ENTITY.pattern}", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{BLOCK_ELEMENTS})\b", re.IGNORECASE)
_LINE_BREAK_TAG = re.compile(r"</?br\b", re.IGNORECASE)
_SPACE_BETWEEN_TAGS = re.compile(r">\s")

PARAGRAPH_SEPARATOR = "\u2029"


class PlainText:
    """A text with its entities decoded, and with its tags replaced by the space that they stand for."""

    def __init__(self, marked: str, has_markup: bool = True) -> None:
        self.text = marked
        # For each character of `text`, its range in `marked`. Empty if the two are the same.
        self._places: list[Range] = []
        matches = list(_MARKUP.finditer(marked)) if has_markup and ("<" in marked or "&" in marked) else []
        if not matches:
            return
        pieces, done = [], 0
        for match in matches:
            replacement = _space_for_tags(match) if match["tags"] else decoded_entity(match[0])
            if replacement != match[0]:
                pieces += [marked[done : match.start()], replacement]
                self._places += [*pairwise(range(done, match.start() + 1)), *[match.span()] * len(replacement)]
                done = match.end()
        self._places += pairwise(range(done, len(marked) + 1))
        self.text = "".join(pieces) + marked[done:]

    def marked_ranges(self, words: list[Range]) -> list[Range]:
        """Where words of the plain text stand in the marked one. A word with a tag inside it becomes two."""
        if not self._places:
            return words
        ranges: list[Range] = []
        for first, stop in words:
            for index in range(first, stop):
                start, end = self._places[index]
                if index > first and start == ranges[-1][1]:
                    start = ranges.pop()[0]
                ranges.append((start, end))
        return ranges


def _space_for_tags(tags: re.Match[str]) -> str:
    breaks = len(_LINE_BREAK_TAG.findall(tags[0]))
    if breaks > 1 or _BLOCK_TAG.search(tags[0]):
        return PARAGRAPH_SEPARATOR
    if breaks or "\n" in tags[0][tags[0].find(">") :]:
        return "\n"
    # Punctuation stays attached, as in "<i>Why?</i>", because the rules for sentence ends look at that.
    before, after = tags.string[tags.start() - 1 : tags.start()], tags.string[tags.end() : tags.end() + 1]
    return " " if _SPACE_BETWEEN_TAGS.search(tags[0]) or (after.isalnum() and before not in "\"'([“‘") else ""
