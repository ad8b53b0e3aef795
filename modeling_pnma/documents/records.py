"""The unit in which input is read, shared between processes and resumed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import PnmaError
from ..records import Origin, Sentence
from ..text.splitting import Splitter

OnRefusal = Callable[[PnmaError], None]


@dataclass(slots=True)
class Row:
    """A record of a table or of a JSON file, as it was read."""

    line: int
    cells: dict[str, Any]
    characters: int
    # Why the row cannot be read, if so.
    fault: str | None = None


@dataclass(slots=True)
class Record:
    """A sentence, or a text that is split only when it is labelled, or the cause for which a record has neither."""

    origin: Origin
    content: Sentence | str | PnmaError
    characters: int

    @classmethod
    def of(cls, sentence: Sentence) -> "Record":
        """The record of a sentence that has its origin."""
        assert sentence.origin is not None
        return cls(sentence.origin, sentence, len(" ".join(sentence.words)) + 1)

    def identity(self) -> str:
        """All that the record's output depends on."""
        return ascii([self.content, self.origin.columns()])

    def sentences(self, splitter: Splitter, on_refusal: OnRefusal | None = None) -> Iterator[Sentence]:
        """Yields the sentences. An empty text gives one without words, so that its columns are not lost."""
        if isinstance(self.content, Sentence):
            yield self.content
        elif isinstance(self.content, str):
            sentence = None
            for sentence in splitter.stream([self.content]):
                sentence.origin = self.origin
                yield sentence
            if sentence is None:
                yield Sentence([], origin=self.origin)
        elif on_refusal is None:
            raise self.content
        else:
            on_refusal(self.content)
