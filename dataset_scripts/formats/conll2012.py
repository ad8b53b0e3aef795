"""CoNLL-2012 (OntoNotes): the PropBank layout with more columns, and coreference after the roles."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row
from .columns import kept_block
from .propbank import UNANNOTATED_PART, PropBank, starts_with_document
from .rolesets import join_roleset, predicate_column, split_roleset
from .spans import is_bracket

# Transcripts of speech escape the punctuation that ends an utterance.
_UNESCAPED = {"/.": ".", "/?": "?", "/-": "-"}


class Conll2012(PropBank):
    name = "conll2012"
    column_names = (
        *("document", "part", "index", "word", "pos", "parse"),
        *("target", "sense", "word sense", "speaker", "named entities"),
    )
    annotation_names = ("target", "sense")
    names_after_roles = ("coreference",)

    def fits(self, row: Row) -> bool:
        return len(row) >= 12 and starts_with_document(row) and "*" not in row[8] and all(map(is_bracket, row[11:-1]))

    def name_columns(self, block: Block) -> list[Column]:
        role_columns = super().name_columns(block)
        for row, cell in enumerate(block.columns["coreference"]):
            if "*" in cell:
                raise SentenceError(f"the last column holds {cell}, where coreference or - belongs", row)
        return role_columns

    def is_annotated(self, columns: dict[str, Column], frames: list[Frame], role_columns: list[Column]) -> bool:
        has_no_propositions = columns["part"][0] == UNANNOTATED_PART and not role_columns
        return not has_no_propositions and super().is_annotated(columns, frames, role_columns)

    def words_of(self, columns: dict[str, Column]) -> list[str]:
        return [_UNESCAPED.get(word, word) for word in columns["word"]]

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        # A lemma alone belongs to the word sense. Chinese has no lemmas, and names its rolesets after the word.
        cells = zip(columns["word"], columns["target"], columns["sense"], strict=True)
        return [
            Frame(index, join_roleset(word if lemma == "-" else lemma, sense), lemma=word if lemma == "-" else lemma)
            for index, (word, lemma, sense) in enumerate(cells)
            if sense != "-"
        ]

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        block = self.own_block(sentence)
        targets = list(block.columns["target"]) if block else ["-"] * len(sentence.words)
        for frame in sentence.frames:
            word = sentence.words[frame.predicate]
            lemma = split_roleset(frame, word)[0]
            if not (block and targets[frame.predicate] == "-" and lemma == word):
                targets[frame.predicate] = lemma
        return {"target": targets, "sense": predicate_column(sentence, "-", lambda *pair: split_roleset(*pair)[1])}

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        length = len(sentence.words)
        return super().default_columns(sentence, number) | {"part": ["0"] * length, "named entities": ["*"] * length}

    def write(self, sentences: Iterable[Sentence], stream: TextIO) -> None:
        super().write(self._marking_documents(sentences, stream), stream)

    def _marking_documents(self, sentences: Iterable[Sentence], stream: TextIO) -> Iterator[Sentence]:
        """Writes the lines around each document, for sentences that do not bring their own."""
        current = None
        for sentence in sentences:
            block = kept_block(sentence)
            name = block.columns["document"][0] if block and "document" in block.columns else "document"
            document = None if self.own_block(sentence) else name
            if document != current and current is not None:
                stream.write("#end document\n")
            if document != current and document is not None:
                stream.write(f"#begin document ({document}); part 000\n")
            current = document
            yield sentence
        if current is not None:
            stream.write("#end document\n")
