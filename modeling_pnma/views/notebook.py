"""A list of sentences that draws itself in a notebook."""

from typing import Any

from .display import ShownT
from .html import sentences_html

# A notebook stores what it draws, so a whole book would make it slow to open.
_SENTENCES_DRAWN = 50


class SentenceList(list[ShownT]):
    """A plain list, except that a notebook draws its first sentences. A slice of it is drawn too."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return SentenceList(found) if isinstance(index, slice) else found

    def _repr_html_(self) -> str | None:
        drawn = self[:_SENTENCES_DRAWN]
        if not drawn or not all(hasattr(item, "frames") for item in drawn):
            return None  # The notebook then prints the list.
        rest = len(self) - len(drawn)
        note = f"<p>{rest:,} more are not drawn. Take a slice to see them, such as <code>[{len(drawn)}:]</code>.</p>"
        return sentences_html(drawn) + (note if rest else "")
