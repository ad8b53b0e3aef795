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
_UNITS = {"arguments": "annotated arguments", "words": "words, each once for every predicate of its sentence"}
_SECTIONS: list[tuple[str, str, Callable[[dict[str, Any]], Figure]]] = [
    (
        "Rank of the first neighbour with the right tag",
        "The memory can mend a label only if some neighbour has its tag.",
        pictures.ranks,
    ),
    (
        "Confusion with memory, minus confusion without",
        "For the commonest roles. Green is better: more on the diagonal, or fewer off it.",
        pictures.confusion,
    ),
    (
        "Predicate frequency and neighbourhood support",
        "Counts of each outcome.",
        pictures.frequency_and_support,
    ),
    (
        "Before and after adaptation",
        "The first argument found of each outcome, and the weighted sum of its neighbours, on their first two "
        "principal components. Green neighbours have the right tag.",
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
        f"{data['f1']['without_memory']:.2f} without. "
        f"All counts below are of {_UNITS[data['unit']]}.",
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
