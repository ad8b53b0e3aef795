"""CoNLL-2008. Its roles are on the split forms, in which "Atlanta-based" is three words, so those are the words."""

from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row
from .dependency import DependencyFormat, is_head


class Conll2008(DependencyFormat):
    name = "conll2008"
    column_names = (
        *("id", "unsplit word", "unsplit lemma", "gold pos", "unsplit pos"),
        *("word", "lemma", "pos", "head", "relation", "roleset"),
    )
    annotation_names: ClassVar[tuple[str, ...]] = ("roleset",)
    least_width = 11

    def fits(self, row: Row) -> bool:
        if len(row) < self.least_width or not row[0].isdecimal() or not is_head(row[8]) or row[9].isdecimal():
            return False
        # CoNLL-U has a number in column 7, where this format has the word's lemma.
        return _is_split_form(row) and not (row[6].isdecimal() and row[5] == "_")

    def name_columns(self, block: Block) -> list[Column]:
        role_columns = super().name_columns(block)
        # One is enough, since the split forms spell some words differently, such as brackets.
        if not any(map(_is_split_form, block.rows)) and len(block.rows) > 1:
            raise SentenceError("column 6 does not repeat the words of column 2, as CoNLL-2008's split forms do")
        return role_columns

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        return super().default_columns(sentence, number) | {"unsplit word": sentence.words}


def _is_split_form(row: Row) -> bool:
    return row[1] == "_" or row[1].startswith(row[5])
