"""A frame of head words as a picture."""

import unicodedata
from itertools import accumulate

from ..frames import Frame
from .display import Shown, html_text, role_hue

# In pixels. Both fonts of the arcs are monospaced, so widths are known without a browser.
_WORD_CELL, _ROLE_CELL, _WORD_PADDING = 8.5, 6.7, 12
_WORD_HEIGHT, _ROLE_HEIGHT, _ARC_STEP = 24, 16, 14
_CONTEXT_WORDS = 3


def _cells(text: str) -> int:
    """The width of a text in a monospaced font."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def arcs_html(sentence: Shown, frame: Frame) -> str:
    """An SVG picture with an arc from the predicate to each head."""
    roles: dict[int, list[str]] = {frame.predicate: ["V"]}
    for argument in frame.arguments:
        roles.setdefault(argument.words[0], []).append(argument.role)
    words = _words_around(sentence.words, min(roles), max(roles))
    labels = {position: " ".join(roles.get(position, ())) for position in words}
    widths = {
        position: round(max(_cells(word) * _WORD_CELL, _cells(labels[position]) * _ROLE_CELL)) + _WORD_PADDING
        for position, word in words.items()
    }
    rights = zip(words, accumulate(widths.values()), strict=True)
    centres = {position: right - widths[position] // 2 for position, right in rights}
    rises = _rises(frame.predicate, sorted(roles))
    shapes = []  # Arcs rise from y = 0 and words hang below it.
    for position, word in words.items():
        x, width = centres[position], widths[position]
        if position in roles:
            arc = _arc(centres[frame.predicate], x, rises[position]) if position in rises else ""
            shapes.append(
                f'<g style="--hue:{role_hue(roles[position][0])}">{arc}<rect x="{x - width // 2 + 2}" y="0" '
                f'width="{width - 4}" height="{_ROLE_HEIGHT + _WORD_HEIGHT}" rx="4"/>'
                f'<text class="pnma-role" x="{x}" y="{_ROLE_HEIGHT - 3}">{html_text(labels[position])}</text></g>'
            )
        shapes.append(f'<text x="{x}" y="{_ROLE_HEIGHT + _WORD_HEIGHT - 8}">{html_text(word)}</text>')
    top = max(rises.values(), default=0) + 2
    width, height = sum(widths.values()), top + _ROLE_HEIGHT + _WORD_HEIGHT
    picture = f'<svg width="{width}" height="{height}" viewBox="0 {-top} {width} {height}">{"".join(shapes)}</svg>'
    return f'<div class="pnma-arcs">{picture}</div>'


def _words_around(words: list[str], first: int, last: int) -> dict[int, str]:
    """A stretch of words and its context, by position. All of a long sentence would push the arcs out of sight."""
    shown = range(max(first - _CONTEXT_WORDS - 1, 0), min(last + _CONTEXT_WORDS + 2, len(words)))
    cut_at = {shown[0], shown[-1]} - {0, len(words) - 1}
    return {position: "…" if position in cut_at else words[position] for position in shown}


def _rises(predicate: int, positions: list[int]) -> dict[int, int]:
    """The height of each head's arc. On each side of the predicate, a farther head has a higher one."""
    middle = positions.index(predicate)
    return {position: _ARC_STEP * abs(rank - middle) + 6 for rank, position in enumerate(positions) if rank != middle}


def _arc(start: int, end: int, rise: int) -> str:
    """Draws one arc. Up from the predicate, across, and down to an arrowhead."""
    bend = 10 if end > start else -10
    return (
        f'<path d="M{start} 0V{10 - rise}q0 -10 {bend} -10H{end - bend}q{bend} 0 {bend} 10V-1m-3.5 -6l3.5 6l3.5 -6"/>'
    )
