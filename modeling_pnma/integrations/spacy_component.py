"""A spaCy component: `nlp.add_pipe("pnma", config={"model": ...})` fills `doc._.frames`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .. import load
from ..records import Sentence
from ..text.limits import MAX_WORDS
from ..text.sentences import sentence_ranges


class SemanticRoles:
    """Labels the Doc's own tokens. Frames are plain dicts, so a Doc that holds them can be serialised."""

    def __init__(self, model: str | None, memory: bool | None, device: str | None) -> None:
        self.model = load(model, device=device)
        self.memory = memory
        if not Doc.has_extension("frames"):
            Doc.set_extension("frames", default=None)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            owned = [(doc, tokens) for doc in batch for tokens in self._sentences(doc)]
            labelled = self.model.label_sentences([_record(*pair) for pair in owned], memory=self.memory)
            for doc in batch:
                doc._.frames = []
            for (doc, tokens), sentence in zip(owned, labelled, strict=True):
                doc._.frames += [_in_doc(frame.to_dict(), tokens) for frame in sentence.frames]
            yield from batch

    def _sentences(self, doc: Doc) -> Iterator[list[int]]:
        """Each sentence's tokens, without white space: the Doc's own sentences if it has them."""
        is_split = doc.has_annotation("SENT_START")
        for part in doc.sents if is_split else [doc[:]]:
            tokens = [token for token in part if not token.is_space]
            if is_split and 0 < len(tokens) <= MAX_WORDS:
                yield [token.i for token in tokens]
            elif tokens:
                starts = [token.idx - part.start_char for token in tokens]
                words = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=True)]
                for ranges in sentence_ranges(part.text, words, self.model.config.language):
                    # The splitter may cut a full stop off a token; the Doc's tokens stay whole.
                    first, stop = bisect_left(starts, ranges[0][0]), bisect_left(starts, ranges[-1][1])
                    yield [token.i for token in tokens[first:stop]]


def _record(doc: Doc, tokens: list[int]) -> Sentence:
    return Sentence(
        [doc[i].text for i in tokens],
        coverage="none",
        offsets=[(doc[i].idx, doc[i].idx + len(doc[i])) for i in tokens],
        text=doc[tokens[0] : tokens[-1] + 1].text,
    )


def _in_doc(frame: dict[str, Any], tokens: list[int]) -> dict[str, Any]:
    """Counts positions in the Doc's tokens, not in the sentence's words."""

    def moved(words: list[int]) -> list[int]:
        return [tokens[words[0]], tokens[words[1] - 1] + 1]

    arguments = [argument | {"words": moved(argument["words"])} for argument in frame["arguments"]]
    positions = {"predicate": tokens[frame["predicate"]], "predicate_words": moved(frame["predicate_words"])}
    return frame | positions | {"arguments": arguments}


@Language.factory("pnma", default_config={"model": None, "memory": None, "device": None}, assigns=["doc._.frames"])
def make_component(
    nlp: Language, name: str, model: str | None, memory: bool | None, device: str | None
) -> SemanticRoles:
    return SemanticRoles(model, memory, device)
