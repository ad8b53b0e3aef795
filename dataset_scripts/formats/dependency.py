"""What CoNLL-2008, CoNLL-2009 and Universal Propositions share: numbered words, tabs, and roles on heads."""

import re
from itertools import pairwise
from typing import ClassVar

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame, Style
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row, split_at_tabs
from .columns import ColumnFormat
from .heads import BLANKS
from .rolesets import predicate_column, read_roleset, roleset_cell

IS_PREDICATE = "Y"
FLAGS = BLANKS | {IS_PREDICATE}
ROLESET = re.compile(r"[^\d:=|][^:=|]*\.\d\d")


def is_head(cell: str) -> bool:
    return cell.isdecimal() or cell in BLANKS


class DependencyFormat(ColumnFormat):
    style: ClassVar[Style] = "heads"
    blank = "_"
    marks_verb: ClassVar[bool] = False
    annotation_names: ClassVar[tuple[str, ...]] = ("predicate flag", "roleset")
    # Input for labelling may stop short of the annotation columns.
    least_width: int

    def split(self, line: str) -> Row:
        return split_at_tabs(line)

    def is_evident(self, rows: list[Row]) -> bool:
        numbers = [row[0] for row in rows]
        has_underscores = sum("_" in row for row in rows) * 2 >= len(rows)
        has_roleset = any(
            IS_PREDICATE in row[:-1] and ROLESET.fullmatch(row[row.index(IS_PREDICATE) + 1]) for row in rows
        )
        counts_twice = sum(pair == ("1", "2") for pair in pairwise(numbers)) > 1
        return has_underscores or has_roleset or counts_twice

    def name_columns(self, block: Block) -> list[Column]:
        for index, row in enumerate(block.rows):
            if row[0] != str(index + 1):
                hint = "; is a blank line missing?" if row[0] == "1" else ""
                raise SentenceError(f"the line begins with {row[0]!r}, where word {index + 1} is due{hint}", index)
            if "" in row:
                raise SentenceError(f"column {row.index('') + 1} is empty; write _ for no value", index)
        columns = block.transpose(self.least_width)
        block.columns = dict(zip(self.column_names, columns, strict=False))
        for name in ("head", "predicted head"):
            for index, cell in enumerate(block.columns.get(name, ())):
                if not is_head(cell):
                    raise SentenceError(f"{cell!r} stands where the number of the word's {name} belongs", index)
        return columns[len(self.column_names) :]

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        blanks = ["_"] * len(columns["id"])
        frames = []
        cells = zip(columns.get("predicate flag", blanks), columns.get("roleset", blanks), strict=True)
        for index, (flag, roleset) in enumerate(cells):
            if flag not in FLAGS:
                raise SentenceError(f"{flag!r} stands where Y or _ belongs, to say whether this is a predicate", index)
            if flag == IS_PREDICATE or roleset not in BLANKS:
                lemma = columns.get("lemma", blanks)[index]
                known = None if roleset in BLANKS else roleset if flag == IS_PREDICATE else read_roleset(roleset)
                frames.append(Frame(index, known, lemma=None if lemma in BLANKS else lemma))
        return frames

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        if "predicate flag" not in self.annotation_names:  # Only its roleset shows a word to be a predicate.
            return {"roleset": predicate_column(sentence, "_", roleset_cell)}
        return {
            "predicate flag": predicate_column(sentence, "_", lambda frame, word: IS_PREDICATE),
            "roleset": predicate_column(sentence, "_", lambda frame, word: frame.roleset or "_"),
        }

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        length = len(sentence.words)
        lemmas = sentence.lemmas or predicate_column(sentence, "_", lambda frame, word: frame.lemma or "_")
        pos = sentence.pos or ["_"] * length
        ids = [str(index + 1) for index in range(length)]
        return {"id": ids, "lemma": lemmas, "gold lemma": lemmas, "pos": pos, "gold pos": pos}
