"""Takes the text out of a web page."""

import re
from collections.abc import Iterable, Iterator

from ..text.markup import BLOCK_ELEMENTS

_BLOCKS = {*BLOCK_ELEMENTS.split("|"), "button", "form", "label", "legend", "option"}
_UNSEEN_ELEMENTS = {"datalist", "iframe", "noscript", "object", "rp", "rt", "script", "style", "svg", "template"}
_HIDING_STYLE = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
_SOFT_HYPHEN = "\xad"
_HTML_SPACE = re.compile(r"[ \t\n\r\f]+")


def page_text(pieces: Iterable[str]) -> Iterator[str]:
    """The text that a browser shows, in pieces. A blank line follows each block, and a line end stands for `<br>`."""
    from lxml import etree

    target = _TextTarget()
    parser = etree.HTMLParser(target=target, huge_tree=True)
    parser.feed("")
    for piece in pieces:
        parser.feed(piece)
        yield from target.take()
    parser.close()
    yield from target.take()


class _TextTarget:
    """Receives the events of lxml's parser."""

    def __init__(self) -> None:
        self.block: list[str] = []
        self.finished: list[str] = []
        # How deep the parser is inside an element that is not shown, and inside `<pre>`.
        self.hidden = self.preformatted = 0
        self.follows_link = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        if self.hidden or is_hidden or tag in _UNSEEN_ELEMENTS:
            self.hidden += 1
        elif tag in _BLOCKS:
            self.close()
            self.preformatted += tag == "pre"
        elif tag in ("br", "img"):
            self.block.append("\n" if tag == "br" else " ")
        elif tag == "a" and self.follows_link:  # Only a style sheet keeps the links of a menu apart.
            self.block.append(" ")

    def end(self, tag: str) -> None:
        if self.hidden:
            self.hidden -= 1
        elif tag in _BLOCKS:
            self.close()
            self.preformatted -= tag == "pre"
        elif tag == "a":
            self.follows_link = bool(self.block) and self.block[-1][-1:].isalnum()

    def data(self, text: str) -> None:
        if not self.hidden:
            text, self.follows_link = text.replace(_SOFT_HYPHEN, ""), False
            self.block.append(text if self.preformatted else _HTML_SPACE.sub(" ", text))

    def close(self) -> None:
        """Ends the current block."""
        lines = [" ".join(line.split()) for line in "".join(self.block).strip().split("\n")]
        if any(lines):
            self.finished += ["\n".join(lines), "\n\n"]
        self.block = []

    def take(self) -> list[str]:
        finished, self.finished = self.finished, []
        return finished
