"""Sentences as HTML without scripts or links: spans as labelled highlights, heads as arcs."""

import html
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..frames import Argument, Frame, bio_tags
from .display import Shown, printable, role_family, score_text, tagged_ranges

# Text keeps the colour of its surroundings and tints are translucent, so that one style suits light and dark notebooks.
_STYLE = """<style>
.pnma{font:15px/1.5 system-ui,sans-serif;margin:0 0 1.6em;overflow-wrap:anywhere;text-align:start}
.pnma .pnma-text{font-weight:600;margin-bottom:.3em}
.pnma .pnma-frame{display:flex;flex-wrap:wrap;align-items:baseline;gap:0 1em;padding:.35em 0;border-top:1px solid #8885}
.pnma .pnma-name{flex:0 0 9.5em}
.pnma .pnma-body{flex:1 1 20em;min-width:0;line-height:2.1}
.pnma .pnma-span{padding:.2em .35em;border-radius:.3em;background:hsl(var(--hue) 80% 55%/.24);
border-bottom:2px solid hsl(var(--hue) 70% 50%)}
.pnma .pnma-role{font-size:.72em;font-weight:700}
.pnma b.pnma-role,.pnma .pnma-note{display:inline-block;line-height:1.3}
.pnma .pnma-note{font-size:.78em;opacity:.8}
.pnma .pnma-arcs{overflow-x:auto;line-height:0}
.pnma svg{max-width:none}
.pnma text{font:14px ui-monospace,monospace;fill:currentColor;text-anchor:middle}
.pnma text.pnma-role{font-size:11px}
.pnma path{fill:none;stroke:hsl(var(--hue) 70% 50%);stroke-width:1.6;stroke-linejoin:round}
.pnma rect{fill:hsl(var(--hue) 80% 55%/.24)}
.pnma-verb{--hue:0}.pnma-arg0{--hue:215}.pnma-arg1{--hue:135}.pnma-arg2{--hue:280}
.pnma-numbered{--hue:180}.pnma-modifier{--hue:42}
</style>"""
_PAGE_START = f"""<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Semantic roles</title>
{_STYLE}</head>
<body style="max-width:72em;margin:2em auto;padding:0 1em">
"""

# In pixels. Both fonts of the arcs are monospaced, so widths are known without a browser.
_WORD_CELL, _ROLE_CELL, _WORD_PADDING = 8.5, 6.7, 12
_WORD_HEIGHT, _ROLE_HEIGHT, _ARC_STEP = 24, 16, 14
_CONTEXT_WORDS = 3


def sentence_html(sentence: Shown) -> str:
    """A fragment that brings its own style, for a notebook."""
    return _STYLE + _sentence(sentence)


def html_page(sentences: Iterable[Shown]) -> Iterator[str]:
    """A standalone page, to be saved as UTF-8, in pieces of one sentence."""
    yield _PAGE_START
    for sentence in sentences:
        yield _sentence(sentence) + "\n"
    yield "</body></html>\n"


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _sentence(sentence: Shown) -> str:
    draw = _highlights if sentence.style == "spans" else _arcs
    frames = "".join(
        f'<div class="pnma-frame"><div class="pnma-name">{_escaped(frame.roleset or sentence.words[frame.predicate])}'
        f'{_note(score_text(frame.score))}</div><div class="pnma-body">{draw(sentence, frame)}</div></div>'
        for frame in sentence.frames
    )
    text = _escaped(sentence.text or " ".join(sentence.words))
    # Without the last two classes, a notebook would typeset what lies between two dollar signs as a formula.
    return f'<div class="pnma tex2jax_ignore mathjax_ignore"><div class="pnma-text">{text}</div>{frames}</div>'


def _note(*parts: str | None) -> str:
    note = " · ".join(filter(None, parts))
    return f' <span class="pnma-note">{_escaped(note)}</span>' if note else ""


def _highlight(text: str, role: str, argument: Argument | None) -> str:
    note = _note(argument.description, score_text(argument.score)) if argument else ""
    return (
        f'<span class="pnma-span pnma-{role_family(role)}">{_escaped(text)} '
        f'<b class="pnma-role">{_escaped(role)}</b>{note}</span>'
    )


def _listed(sentence: Shown, arguments: Iterable[Argument]) -> str:
    listed = " ".join(_highlight(sentence.text_of(*argument.words), argument.role, argument) for argument in arguments)
    return f"<div>{listed}</div>" if listed else ""


def _highlights(sentence: Shown, frame: Frame) -> str:
    """The sentence with its spans in place. Those that overlap another follow on a line of their own."""
    unplaced = {(argument.role, *argument.words): argument for argument in frame.arguments}
    parts = []
    for role, first, stop in tagged_ranges(bio_tags(frame, len(sentence.words))):
        if first and (sentence.offsets is None or sentence.offsets[first - 1][1] < sentence.offsets[first][0]):
            parts.append(" ")
        text = sentence.text_of(first, stop)
        parts.append(_highlight(text, role, unplaced.pop((role, first, stop), None)) if role else _escaped(text))
    return f'<div dir="auto">{"".join(parts)}</div>{_listed(sentence, unplaced.values())}'


def _cells(text: str) -> int:
    """The width of a text in a monospaced font."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _arcs(sentence: Shown, frame: Frame) -> str:
    """An arc from the predicate to each head. Descriptions and scores, which would crowd it, are listed below."""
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
                f'<g class="pnma-{role_family(roles[position][0])}">{arc}<rect x="{x - width // 2 + 2}" y="0" '
                f'width="{width - 4}" height="{_ROLE_HEIGHT + _WORD_HEIGHT}" rx="4"/>'
                f'<text class="pnma-role" x="{x}" y="{_ROLE_HEIGHT - 3}">{_escaped(labels[position])}</text></g>'
            )
        shapes.append(f'<text x="{x}" y="{_ROLE_HEIGHT + _WORD_HEIGHT - 8}">{_escaped(word)}</text>')
    top = max(rises.values(), default=0) + 2
    width, height = sum(widths.values()), top + _ROLE_HEIGHT + _WORD_HEIGHT
    picture = f'<svg width="{width}" height="{height}" viewBox="0 {-top} {width} {height}">{"".join(shapes)}</svg>'
    noted = [argument for argument in frame.arguments if argument.description or argument.score is not None]
    return f'<div class="pnma-arcs">{picture}</div>{_listed(sentence, noted)}'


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
    """Up from the predicate, across, and down to an arrowhead."""
    bend = 10 if end > start else -10
    return (
        f'<path d="M{start} 0V{10 - rise}q0 -10 {bend} -10H{end - bend}q{bend} 0 {bend} 10V-1m-3.5 -6l3.5 6l3.5 -6"/>'
    )
