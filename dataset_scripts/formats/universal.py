"""The two layouts of Universal Propositions 1.0. Plain CoNLL-U is the English layout without annotation."""

import re
from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Aside, Block, Column, Row
from .columns import kept_block
from .dependency import FLAGS, IS_PREDICATE, DependencyFormat, is_head
from .heads import BLANKS
from .rolesets import predicate_column, read_roleset, roleset_cell

_SHARED_NAMES = ("id", "word", "lemma", "upos", "pos", "features", "head", "relation")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


class Universal(DependencyFormat):
    least_width = 10

    def fits(self, row: Row) -> bool:
        is_numbered = row[0].isdecimal() or _RANGE_OR_EMPTY_NODE.fullmatch(row[0]) is not None
        return len(row) >= self.least_width and is_numbered and is_head(row[6]) and IS_PREDICATE not in row[10:]

    def name_columns(self, block: Block) -> list[Column]:
        if not all(row[0].isdecimal() for row in block.rows):
            self._set_aside_ranges_and_empty_nodes(block)
        return super().name_columns(block)

    def _set_aside_ranges_and_empty_nodes(self, block: Block) -> None:
        width = len(self.column_names) - len(self.annotation_names)
        asides: list[Aside] = []
        word_rows: list[int] = []
        for index, row in enumerate([*block.rows, None]):
            asides += [(len(word_rows), comment) for position, comment in block.asides if position == index]
            if row is None:
                break
            if not _RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
                word_rows.append(index)
            elif BLANKS.issuperset(row[width:]):
                asides.append((len(word_rows), row[:width]))
            else:
                raise SentenceError(f"{row[0]} is a range or an empty node, and only words can be annotated", index)
        if not word_rows:
            raise SentenceError("the sentence has no words")
        block.asides = asides
        block.rows = [block.rows[index] for index in word_rows]
        block.line_numbers = [block.line_numbers[index] for index in word_rows]

    def asides_for(self, sentence: Sentence) -> list[Aside]:
        block = kept_block(sentence)
        if block is None or "upos" not in block.columns or self.own_block(sentence):
            return super().asides_for(sentence)
        # From the other layout, whose last two columns mean something else.
        return [(at, aside if isinstance(aside, str) else aside[: len(_SHARED_NAMES)]) for at, aside in block.asides]


class UniversalEnglish(Universal):
    name = "up-english"
    column_names = (*_SHARED_NAMES, "enhanced dependencies", "miscellany", "roleset")
    annotation_names: ClassVar[tuple[str, ...]] = ("roleset",)
    marks_verb = True

    def fits(self, row: Row) -> bool:
        return super().fits(row) and row[8] != IS_PREDICATE and not row[8].isdecimal()

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        if IS_PREDICATE in (cells := columns["enhanced dependencies"]):
            raise SentenceError("Y in column 9 belongs to the format up, not up-english", cells.index(IS_PREDICATE))
        frames = super().find_predicates(columns)
        for frame in frames:
            frame.roleset = frame.roleset and read_roleset(frame.roleset)
        return frames

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        return {"roleset": predicate_column(sentence, "_", roleset_cell)}


class UniversalProjected(Universal):
    name = "up"
    column_names = (*_SHARED_NAMES, "predicate flag", "roleset")

    def fits(self, row: Row) -> bool:
        return super().fits(row) and row[8] in FLAGS and (row[8] == IS_PREDICATE or row[9] in BLANKS)
