"""A standalone HTML page for a document or a corpus."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

from .display import Shown, html_text, record_heading, with_record_numbers
from .glosses import ROLE_GLOSSES
from .html import SENTENCE_STYLE, choice_style, sentence_html
from .summary import EventSummary

_FILTERED_ROLES = ("V", "ARG0", "ARG1", "ARG2", "ARGM-TMP", "ARGM-LOC", "ARGM-MNR", "ARGM-CAU", "ARGM-PRP")


def page_style() -> str:
    """The CSS of the page and of its sentences."""
    return _asset("page.css") + SENTENCE_STYLE


def html_page(sentences: Iterable[Shown]) -> Iterator[str]:
    """The page, to be saved as UTF-8, in pieces of one sentence. It loads nothing from elsewhere."""
    yield _opening()
    summary, choices, heading = EventSummary(), 0, ""
    for overall, (number, sentence) in enumerate(with_record_numbers(sentences)):
        if len(sentence.frames) > choices:
            yield f"<style>{choice_style(range(choices, len(sentence.frames)))}</style>"
            choices = len(sentence.frames)
        if number == 0:
            heading = record_heading(sentence)
            yield ("</article>" if overall else "") + "<article>"
            yield f'<p class="record">{html_text(heading)}</p>' if heading else ""
        summary.add(sentence)
        yield sentence_html(sentence, f"s{overall}") + "\n" if sentence.words else ""
    # The summary is known only now. The script moves it to the top, and without scripts the style does.
    yield f'</article></main>{summary.html()}\n<script type="module">{_asset("page.js")}</script></body></html>\n'


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _opening() -> str:
    options = "".join(f'<option value="{role}">{ROLE_GLOSSES[role]} ({role})</option>' for role in _FILTERED_ROLES)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Semantic roles</title><link rel="icon" href="data:,">
<style>{page_style()}</style></head>
<body><header><h1>Semantic roles</h1>
<p>Choose a boxed word to see who did what, when and where. The Tab key goes to the next sentence, and the arrow keys
to its other predicates. The small numbers are the model's probabilities.</p></header>
<div id="filter" role="search" hidden>
<input type="search" aria-label="Filter the sentences" placeholder="Filter the sentences">
<select aria-label="Where the words must be"><option value="">anywhere</option>{options}</select>
<button type="button" hidden>Show all</button><output aria-live="polite"></output></div>
<main>
"""
