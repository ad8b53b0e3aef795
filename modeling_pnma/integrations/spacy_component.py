"""A spaCy component: `nlp.add_pipe("pnma", config={"model": ...})` fills `doc._.frames`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .. import load
from ..records import Sentence
from ..text.limits import MAX_WORDS
from .spacy_frames import clear_results, moved_frame, register_extensions, store_frame, store_notice

# spaCy imports this module whenever it makes a pipeline, so torch waits until a model is loaded.
if TYPE_CHECKING:
    from ..model import PnmaModel


class SemanticRoles:
    """Labels a Doc's own tokens. Saving the `nlp` saves the whole model with it."""

    def __init__(self, source: str | None, memory: bool | None, device: str | None, lines: bool | None) -> None:
        self.source, self.memory, self.device, self.lines = source, memory, device, lines
        register_extensions()

    @cached_property
    def labeller(self) -> "PnmaModel":
        """The PNMA model.

        Loaded on first use, because `spacy.load` builds the component before it reads the saved model. It must not be
        called `model`: spaCy may read an attribute of that name whenever a component is added.
        """
        return load(self.source, device=self.device)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"labeller": self.labeller}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        register_extensions()

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self.labeller.save_pretrained(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        if Path(path).exists():  # release 0.1 saved only the config's path
            self.labeller = load(path, device=self.device)
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return srsly.msgpack_dumps({path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")})

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in srsly.msgpack_loads(data).items():
                (Path(folder) / Path(name).name).write_bytes(content)
            return self.from_disk(folder)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            owned = [(doc, tokens, notice) for doc in batch for tokens, notice in self._sentences(doc)]
            labelled = self.labeller.label_sentences([_record(*parts) for parts in owned], memory=self.memory)
            for doc in batch:
                clear_results(doc)
            for (doc, tokens, notice), sentence in zip(owned, labelled, strict=True):
                if notice:
                    store_notice(doc[tokens[0] : tokens[-1] + 1], notice)
                for frame in sentence.frames:
                    store_frame(doc, moved_frame(frame.to_dict(), tokens.__getitem__))
            yield from batch

    def _sentences(self, doc: Doc) -> Iterator[tuple[list[int], str | None]]:
        """Each sentence's tokens, without white space, and its notice: the Doc's own sentences if it has them."""
        splitter, is_split = self.labeller.splitter(self.lines), doc.has_annotation("SENT_START")
        for part in doc.sents if is_split else [doc[:]]:
            tokens = [token for token in part if not token.is_space]
            if is_split and 0 < len(tokens) <= MAX_WORDS:
                yield [token.i for token in tokens], splitter.notices([part.text])[0]
                continue
            starts = [token.idx - part.start_char for token in tokens]
            ends = [start + len(token) for start, token in zip(starts, tokens, strict=True)]
            done = 0
            for sentence in splitter.split(part.text):
                # The Doc's tokens stay whole. A sentence takes those that overlap its words, which leaves out tags.
                found = []
                for start, end in sentence.offsets or ():
                    first, done = max(bisect_right(ends, start), done), bisect_left(starts, end)
                    found += [token.i for token in tokens[first:done]]
                if found:
                    yield found, sentence.notice


def _record(doc: Doc, tokens: list[int], notice: str | None) -> Sentence:
    return Sentence(
        [doc[i].text for i in tokens],
        coverage="none",
        offsets=[(doc[i].idx, doc[i].idx + len(doc[i])) for i in tokens],
        text=doc[tokens[0] : tokens[-1] + 1].text,
        notice=notice,
    )


@Language.factory(
    "pnma",
    default_config={"model": None, "memory": None, "device": None, "lines": None},
    assigns=["doc._.frames", "doc._.notices"],
)
def make_component(
    nlp: Language, name: str, model: str | None, memory: bool | None, device: str | None, lines: bool | None
) -> SemanticRoles:
    return SemanticRoles(model, memory, device, lines)
