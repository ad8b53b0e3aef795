"""A picture of a corpus's most frequent agents, actions and patients."""

from collections import Counter
from itertools import pairwise

from .display import Shown, html_text, role_hue
from .events import sentence_events
from .html import event_triple

# Agent, action and patient. A key with None in some places counts the events that agree in the others.
Pattern = tuple[str | None, ...]

_PARTS = ("agent", "action", "patient")
_PART_ROLES = ("ARG0", "V", "ARG1")
_COUNTED_PLACES = ((0,), (1,), (2,), (0, 1), (1, 2), (0, 1, 2))
_LEAST_EVENTS = 5
_ROWS, _TRIPLES = 10, 8
_MOST_PATTERNS = 200_000
# A longer phrase is a clause whose head is unknown. It would never recur.
_LONGEST_PHRASE = 60
# These stand for something else each time, so their counts would say nothing.
_ANAPHORS = frozenset(
    "he him his she her it its they them their this that these those who what which one 's ’s".split()  # noqa: SIM905
)
_WIDEST_LINK = 14  # pixels


class EventSummary:
    """Counts the events that have both an agent and a patient, in bounded memory."""

    def __init__(self) -> None:
        self.events = 0
        self.counts: Counter[Pattern] = Counter()
        self.exact = True

    def add(self, sentence: Shown) -> None:
        for triple in filter(None, map(event_triple, sentence_events(sentence))):
            self.events += 1
            countable = [len(text) <= _LONGEST_PHRASE and text not in _ANAPHORS for text in triple]
            for places in _COUNTED_PLACES:
                if all(countable[place] for place in places):
                    self.counts[tuple(text if place in places else None for place, text in enumerate(triple))] += 1
        if len(self.counts) > _MOST_PATTERNS:
            # Rare patterns are forgotten, so a count may miss a pattern's first few events.
            self.counts, self.exact = Counter(dict(self.counts.most_common(_MOST_PATTERNS // 2))), False

    def html(self) -> str:
        """Three ranked columns, linked where words occur together, and the commonest events. Empty for a short text."""
        if self.events < _LEAST_EVENTS:
            return ""
        columns = [self._commonest((place,), _ROWS) for place in range(len(_PARTS))]
        agents, actions, patients = (self._column(place, column) for place, column in enumerate(columns))
        links = [self._links(*pair) for pair in pairwise(columns)]
        most = max([_LEAST_EVENTS, *links[0].values(), *links[1].values()])
        left, right = (_curves(side, most, max(map(len, columns))) for side in links)
        bound = "" if self.exact else " In a corpus of this size, a count may be a little too low."
        return (
            '<section id="summary" aria-labelledby="summary-title"><h2 id="summary-title">Who does what to whom</h2>'
            f"<p>The most frequent words in the {self.events:,} events that have an agent and a patient, without "
            "pronouns such as “it”. The thicker a line, the more often its two words occur together. "
            f"Choose a word to see its sentences.{bound}</p>"
            f'<div class="flow">{agents}{left}{actions}{right}{patients}</div>{self._triples()}</section>'
        )

    def _commonest(self, places: tuple[int, ...], most: int) -> list[Pattern]:
        shape = [place in places for place in range(len(_PARTS))]
        fitting = Counter({key: n for key, n in self.counts.items() if [text is not None for text in key] == shape})
        return [pattern for pattern, _ in fitting.most_common(most)]

    def _button(self, pattern: Pattern, style: str = "") -> str:
        parts = [(part, html_text(text)) for part, text in zip(_PARTS, pattern, strict=True) if text is not None]
        data = "".join(f' data-{part}="{text}"' for part, text in parts)
        label = " → ".join(text for _, text in parts)
        return (
            f'<button type="button" aria-pressed="false" title="{label}" style="{style}"{data}>'
            f"<span>{label}</span> <small>{self.counts[pattern]:,}</small></button>"
        )

    def _column(self, place: int, patterns: list[Pattern]) -> str:
        shares = [self.counts[pattern] / self.counts[patterns[0]] for pattern in patterns]
        bars = "".join(self._button(p, f"--share:{share:.0%}") for p, share in zip(patterns, shares, strict=True))
        return f'<div style="--hue:{role_hue(_PART_ROLES[place])}"><h3>{_PARTS[place].title()}</h3>{bars}</div>'

    def _links(self, left: list[Pattern], right: list[Pattern]) -> dict[tuple[int, int], int]:
        """How often each row of one column occurs with each row of the next."""
        return {
            (start, end): self.counts[tuple(a if b is None else b for a, b in zip(one, other, strict=True))]
            for start, one in enumerate(left)
            for end, other in enumerate(right)
        }

    def _triples(self) -> str:
        buttons = [self._button(p) for p in self._commonest((0, 1, 2), _TRIPLES) if self.counts[p] > 1]
        return f'<h3>Most frequent events</h3><div class="triples">{"".join(buttons)}</div>' if buttons else ""


def _curves(links: dict[tuple[int, int], int], most: int, rows: int) -> str:
    """An SVG picture that is one unit wide and one unit high for each row. The style stretches it."""
    paths = "".join(
        f'<path d="M0 {start}.5C.5 {start}.5 .5 {end}.5 1 {end}.5" stroke-width="{max(width, 1):.1f}"/>'
        for (start, end), count in links.items()
        if (width := _WIDEST_LINK * count / most)
    )
    size = f'viewBox="0 0 1 {rows}" style="--rows:{rows}" preserveAspectRatio="none"'
    return f'<svg {size} aria-hidden="true">{paths}</svg>'
