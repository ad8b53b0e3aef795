"""The layout of the PropBank release: `.gold_conll` and `.gold_skel`."""

from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row
from .columns import ColumnFormat
from .rolesets import lemma_cell, predicate_column, read_roleset, roleset_cell
from .spans import is_bracket


def starts_with_document(row: Row) -> bool:
    """Whether a row begins with a document, the number of a sentence or part, and the number of a word."""
    return len(row) >= 8 and row[1].isdecimal() and row[2].isdecimal()


class PropBank(ColumnFormat):
    name = "propbank"
    column_names: ClassVar[tuple[str, ...]] = (
        *("document", "sentence", "index", "word", "pos", "parse"),
        *("target", "roleset"),
    )
    annotation_names: ClassVar[tuple[str, ...]] = ("target", "roleset")

    def fits(self, row: Row) -> bool:
        return starts_with_document(row) and all(map(is_bracket, row[8:]))

    def name_columns(self, block: Block) -> list[Column]:
        names = self.column_names + self.names_after_roles
        columns = block.transpose(len(names))
        first, stop = len(self.column_names), len(columns) - len(self.names_after_roles)
        block.columns = dict(zip(names, columns[:first] + columns[stop:], strict=True))
        _check_indices(block.columns["index"])
        return columns[first:stop]

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        return [
            Frame(index, None if roleset == "-" else read_roleset(roleset), lemma=None if lemma == "-" else lemma)
            for index, (lemma, roleset) in enumerate(zip(columns["target"], columns["roleset"], strict=True))
            if roleset != "-" or lemma != "-"
        ]

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        return {
            "target": predicate_column(sentence, "-", lemma_cell),
            "roleset": predicate_column(sentence, "-", roleset_cell),
        }

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        length = len(sentence.words)
        return {
            "document": ["document"] * length,
            "sentence": [str(number - 1)] * length,
            "index": [str(index) for index in range(length)],
            "pos": sentence.pos or ["-"] * length,
            "parse": ["*"] * length,
        }


def _check_indices(indices: Column) -> None:
    # Gaps are allowed: some published files have them where words were taken out.
    previous = -1
    for row, cell in enumerate(indices):
        if not cell.isdecimal() or len(cell) > 9:
            raise SentenceError(f"{cell!r} stands where the word's number belongs, in column 3", row)
        if int(cell) <= previous:
            raise SentenceError(f"word {cell} follows word {previous}; is a blank line missing?", row)
        if row == 0 and int(cell) > 1:
            raise SentenceError(f"the sentence begins at word {cell}; is there a blank line too many?")
        previous = int(cell)
