"""The layout of the PropBank release: `.gold_conll` and `.gold_skel`."""

import logging
from pathlib import PurePath
from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row
from .columns import NOT_ANNOTATED, ColumnFormat
from .rolesets import lemma_cell, predicate_column, read_roleset, roleset_cell
from .spans import is_bracket

logger = logging.getLogger(__name__)

# The part number of the documents of CoNLL-2012 that have a parse, but no propositions.
UNANNOTATED_PART = "-1"


def starts_with_document(row: Row) -> bool:
    """Whether a row begins with a document, the number of a sentence or part, and the number of a word."""
    return len(row) >= 8 and (row[1].isdecimal() or row[1] == UNANNOTATED_PART) and row[2].isdecimal()


class PropBank(ColumnFormat):
    name = "propbank"
    column_names: tuple[str, ...] = (
        *("document", "sentence", "index", "word", "pos", "parse"),
        *("target", "roleset"),
    )
    annotation_names: ClassVar[tuple[str, ...]] = ("target", "roleset")

    def fits(self, row: Row) -> bool:
        return starts_with_document(row) and all(map(is_bracket, row[8:]))

    def is_evident(self, rows: list[Row]) -> bool:
        has_parse = sum(is_bracket(row[5]) for row in rows) * 2 > len(rows)
        return has_parse or any("(V*)" in row[8:] for row in rows)

    def parse(self, block: Block, path: str) -> Sentence:
        try:
            return super().parse(block, path)
        except SentenceError as error:
            if not self._is_fault_of_release(block, path):
                raise
            line = block.line_numbers[error.row]
            self._leave_out_annotation(block)
            sentence = super().parse(block, path)
            logger.warning("%s:%d: the sentence counts as not annotated: %s", path, line, error)
            return sentence

    def _is_fault_of_release(self, block: Block, path: str) -> bool:
        """Whether a sentence has one of the two faults that the official releases are known for.

        One is a one-word sentence with a role column and no predicate. The other, ragged columns, is also what a slip
        in an editor causes, so it is excused only in a file that is named after its document, as the releases' are.
        """
        first, width = block.rows[0], len(self.column_names + self.names_after_roles)
        if not all(map(starts_with_document, block.rows)):
            return False
        if len(block.rows) == 1:
            is_whole = first[2] == "0" and first[5].count("(") == first[5].count(")")
            return (
                is_whole and len(first) == width + 1 and first[7] == "-" and is_bracket(first[len(self.column_names)])
            )
        folder, _, document = first[0].rpartition("/")
        is_named_so = bool(folder) and PurePath(path).name.partition(".")[0] == document.partition(".")[0]
        return is_named_so and len(set(map(len, block.rows))) > 1

    def _leave_out_annotation(self, block: Block) -> None:
        rest = ["*" if name == "named entities" else "-" for name in self.column_names[6:] + self.names_after_roles]
        block.rows = [row[:6] + rest for row in block.rows]
        block.asides.append((0, NOT_ANNOTATED))
        block.is_damaged = True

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
