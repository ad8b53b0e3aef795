"""The analyses as one standalone HTML page."""

import io
import json
import warnings
from collections.abc import Callable
from html import escape
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from . import pictures

_STYLE = """body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
svg { max-width: 100%; height: auto } td, th { padding: .2rem 1.5rem .2rem 0; text-align: left }"""
_SECTIONS: list[tuple[str, str, Callable[[dict[str, Any]], Figure]]] = [
    (
        "Rank of the first neighbour with the right tag",
        "The memory can mend a word only if some neighbour has its tag.",
        pictures.ranks,
    ),
    (
        "Confusion with memory, minus confusion without",
        "Words of the commonest roles. Green is better: more on the diagonal, or fewer off it.",
        pictures.confusion,
    ),
    (
        "Predicate frequency and neighbourhood support",
        "Words of each outcome.",
        pictures.frequency_and_support,
    ),
    (
        "A word before and after adaptation",
        "The first argument word found of each outcome, on the two principal components of its neighbourhood. "
        "Green neighbours have the right tag.",
        pictures.views,
    ),
]


def report_page(data: dict[str, Any]) -> str:
    """The page also holds `data`, as JSON in the element with the id `data`."""
    outcomes = "".join(f"<tr><th>{escape(name)}<td>{count:,}" for name, count in data["outcomes"].items())
    embedded = json.dumps(data).replace("<", "\\u003c")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f"<title>What the memory does</title><style>{_STYLE}</style>",
        "<h1>What the memory does</h1>",
        f"<p>{escape(data['score'])}, gold predicates: F1 {data['f1']['with_memory']:.2f} with memory, "
        f"{data['f1']['without_memory']:.2f} without. All counts below are of a word under one predicate.",
        f"<h2>Mended against broken</h2><table>{outcomes}</table>",
        *(f"<h2>{title}</h2><p>{note}<div>{_svg(draw, data)}</div>" for title, note, draw in _SECTIONS),
        f'<script type="application/json" id="data">{embedded}</script></html>',
    ]
    return "\n".join(parts) + "\n"


def _svg(draw: Callable[[dict[str, Any]], Figure], data: dict[str, Any]) -> str:
    stream = io.StringIO()
    # Words stay text: the browser has fonts that Matplotlib lacks, and a dollar sign starts no formula.
    with matplotlib.rc_context({"svg.fonttype": "none", "text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(data).savefig(stream, format="svg", metadata={"Date": None})
    return stream.getvalue()[stream.getvalue().index("<svg") :]
