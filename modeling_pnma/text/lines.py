"""Tells the line ends of captions, headlines and tweets, which end sentences, from those of hard-wrapped prose.

Each line end is weighed by its own features and by those of the others in its paragraph. The weights are the rounded
coefficients of a logistic regression, which `benchmarks/lines.py --fit` repeats.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from .words import blank_pipeline

# Log-odds for one sentence a line.
LINE_WEIGHTS = {
    "ends in a comma, article or the like": -3.0,
    "ends in another function word": -0.6,
    "line is full": -0.4,
    "line is short": 2.8,
    "line is too wide to be wrapped": 0.8,
    "line is very short": 6.0,
    "narrow line is full": 0.3,
    "next opens in lower case": -3.2,
    "next opens with a capitalised function word": 2.9,
    "next word would fit": 1.2,
    "no stop in the paragraph": 0.8,
    "paragraph ends in a stop": -0.8,
    "paragraph ends without a stop": 2.0,
    "sentence ends inside": -1.3,
    "wide line is full": -3.4,
}
# The most that the rest of a paragraph counts for, so that a heading above prose can still stand alone.
_MOST_CONTEXT = 6.0
# By the share of the paragraph's width that a line would fill with the next word on it.
_ROOM_LEFT = ((0.5, "line is very short"), (0.75, "line is short"), (1, "next word would fit"))
# A line without room for that word, by the paragraph's width in characters.
_FULL_AT = ((30, "narrow line is full"), (55, "line is full"), (121, "wide line is full"))

_VISIBLE_LINE = re.compile(r"\S(?:[^\r\n\u2028]*\S)?")
# A list item that goes on below, indented.
_HANGING_INDENT = re.compile(r"(?m)^([ \t]*+)(?:[-*+•]|\d+[.)]) .*\n\1[ \t]++(?=[^\W\d])")
_ENDS_IN_STOP = re.compile(r"""[.!?…。！？]["'”’»)\]」』）*_]*$""")
_OPEN_ENDS = tuple(",;(-–—，、")
# English words that hardly ever end a sentence. In other languages, any function word is weaker evidence of the same.
_ENGLISH_NEVER_FINAL = re.compile(r"a|an|and|as|at|but|by|from|into|its|my|of|or|our|than|the|their|to|which|with|your")
_INNER_SENTENCE_END = re.compile(r"[a-z][.!?] +[A-Z]|[。！？].")
_ANY_STOP = re.compile(r"[.!?](?!\w)|[。！？]")


def sentence_line_starts(paragraph: str, language: str, lines: bool | None) -> list[int]:
    """Where those lines of a paragraph start that follow a sentence's end. `lines` says all or none; None decides."""
    found = list(_VISIBLE_LINE.finditer(paragraph))
    if lines is not None or len(found) < 2:
        return [line.start() for line in found[1:] if lines]
    scores = [sum(map(LINE_WEIGHTS.__getitem__, names)) for names in line_features([f[0] for f in found], language)]
    total, indented = sum(scores), {item.end() for item in _HANGING_INDENT.finditer(paragraph)}
    return [
        line.start()
        for line, own in zip(found[1:], scores, strict=False)
        if own + min(max(total - own, -_MOST_CONTEXT), _MOST_CONTEXT) > 0 and line.start() not in indented
    ]


def line_features(lines: list[str], language: str) -> Iterator[list[str]]:
    """For the end of each line of a paragraph, the features of `LINE_WEIGHTS` that it has."""
    function_words = blank_pipeline(language).Defaults.stop_words
    width = sorted(map(len, lines))[-1 - len(lines) // 10]  # A few lines may be too long to wrap.
    has_capitals = next((letter.isupper() for letter in lines[0] if letter.isalpha()), False)
    has_stops = any(map(_ANY_STOP.search, lines))
    full = next((name for limit, name in _FULL_AT if width < limit), "line is too wide to be wrapped")
    for line, following in pairwise(lines):
        if _ENDS_IN_STOP.search(line[-9:]):
            yield []
            continue
        last, first = line.rsplit(None, 1)[-1], following.split(None, 1)[0]
        filled = (len(line) + len(first)) / width
        names = [next((name for limit, name in _ROOM_LEFT if filled < limit), full)]
        if not has_stops:
            names.append("no stop in the paragraph")
        never_final = language == "en" and _ENGLISH_NEVER_FINAL.fullmatch(last)
        if never_final or line.endswith(_OPEN_ENDS) or first in _OPEN_ENDS:
            names.append("ends in a comma, article or the like")
        elif last in function_words:
            names.append("ends in another function word")
        if _INNER_SENTENCE_END.search(line):
            names.append("sentence ends inside")
        if has_capitals and following.lstrip("-–— ")[:1].islower():
            names.append("next opens in lower case")
        elif first[0].isupper() and first.lower() in function_words and first != "I":
            names.append("next opens with a capitalised function word")
        yield names
    yield ["paragraph ends in a stop" if _ENDS_IN_STOP.search(lines[-1][-9:]) else "paragraph ends without a stop"]
