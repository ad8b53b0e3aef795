"""The two layouts of Universal Propositions 1.0. Plain CoNLL-U is the English layout without annotation."""

import re
from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Aside, Block, Column, Row
from .checks import PROPBANK_ROLE
from .columns import kept_block
from .dependency import FLAGS, IS_PREDICATE, ROLESET, DependencyFormat, is_head
from .heads import BLANKS

_SHARED_NAMES = ("id", "word", "lemma", "upos", "pos", "features", "head", "relation")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
_FINNISH_PROPBANK = re.compile(r"\bPBSENSE=|\d:PBArg")
_ROLE_WITH_NUMBER = re.compile(rf"(?:^|[|=])(?:{PROPBANK_ROLE}:\d|\d+:{PROPBANK_ROLE}(?:$|\|))")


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
        width = sum(name not in self.annotation_names for name in self.column_names)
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
        if "roleset" not in columns:
            _refuse_roles_in_other_columns(columns["enhanced dependencies"], columns["miscellany"])
        return super().find_predicates(columns)


class UniversalProjected(Universal):
    name = "up"
    column_names = (*_SHARED_NAMES, "predicate flag", "roleset")

    def fits(self, row: Row) -> bool:
        return super().fits(row) and row[8] in FLAGS and (row[8] == IS_PREDICATE or row[9] in BLANKS)


def _refuse_roles_in_other_columns(dependencies: Column, miscellany: Column) -> None:
    """Refuses roles in CoNLL-U's own columns, so that such a corpus does not pass as not annotated."""
    for index, cells in enumerate(zip(dependencies, miscellany, strict=True)):
        for cell in cells:
            if _FINNISH_PROPBANK.search(cell):
                raise SentenceError(
                    f"{cell!r}: the Finnish PropBank's layout, with roles in DEPS and MISC, is not read; convert it "
                    "to conll2009, or use the Finnish part of Universal Propositions",
                    index,
                )
            if _ROLE_WITH_NUMBER.search(cell) or ROLESET.fullmatch(cell):
                raise SentenceError(
                    f"{cell!r} looks like a role or roleset, in a column that plain CoNLL-U has for something else; "
                    "Universal Propositions 2.0 needs its line '# global.columns = ...'",
                    index,
                )
