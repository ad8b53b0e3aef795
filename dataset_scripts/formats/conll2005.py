"""CoNLL-2005: words, any syntax columns, an optional sense, the target, then the roles. Or words and props apart."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from modeling_pnma.errors import PnmaError, SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row, faults_located
from .checks import MISSING_WORD
from .columns import ColumnFormat
from .propbank import starts_with_document
from .rolesets import join_roleset, lemma_cell, predicate_column, split_roleset
from .spans import is_bracket

# Narrow, because nothing else tells a sense column from a POS column.
_SENSE = re.compile(r"\d+|XX|YY|LV|ER|DP")


class Conll2005(ColumnFormat):
    name = "conll2005"
    column_names = ("word", "pos", "sense", "target")
    annotation_names = ("sense", "target")
    has_comments = False  # The first column holds the word, which may be `#`.

    def fits(self, row: Row) -> bool:
        if starts_with_document(row):
            return False
        is_numbered = len(row) >= 10 and row[0].isdecimal()
        return is_bracket(row[-1]) or (row[-1] == "-" and not is_numbered)

    def name_columns(self, block: Block) -> list[Column]:
        columns = block.transpose(1)
        # Syntax columns have brackets too, so the target is found from the right.
        target_at = len(columns) - 1
        while target_at > 0 and any(map(is_bracket, columns[target_at])):
            target_at -= 1
        targets = columns[target_at]
        for row, cell in enumerate(targets):
            if cell.startswith("(") or is_bracket(cell):
                raise SentenceError(f"{cell!r} stands where a predicate's lemma or - belongs", row)
        named = {"word": columns[0]} if target_at > 0 else {}
        for index, column in enumerate(columns[1:target_at], 1):
            if index == target_at - 1 and _holds_senses(column, targets):
                named["sense"] = column
            elif "pos" not in named and not any("*" in cell for cell in column):
                named["pos"] = column
            else:
                named[f"column {index + 1}"] = column
        block.columns = named | {"target": targets}
        return columns[target_at + 1 :]

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        senses = columns.get("sense")
        return [
            Frame(index, join_roleset(lemma, senses[index]) if senses else None, lemma=lemma)
            for index, lemma in enumerate(columns.get("target", ()))
            if lemma != "-"
        ]

    def read_pair(
        self, props_lines: Iterable[str], props_path: str, words_lines: Iterable[str], words_path: str
    ) -> Iterator[Sentence]:
        def joined() -> Iterator[Block]:
            for props, words in zip_longest(self.blocks(props_lines), self.blocks(words_lines)):
                if props is None or words is None:
                    longer, shorter = (props_path, words_path) if props else (words_path, props_path)
                    raise PnmaError(f"{longer}:{(props or words).line_numbers[0]}: {shorter} ends before this sentence")
                with faults_located(words, words_path):
                    _check_one_word_a_line(words)
                if len(words.rows) != len(props.rows):
                    raise PnmaError(
                        f"{props_path}:{props.line_numbers[0]}: the sentence has {len(props.rows)} rows, "
                        f"but {len(words.rows)} words at {words_path}:{words.line_numbers[0]}"
                    )
                props.rows = [word + row for word, row in zip(words.rows, props.rows, strict=True)]
                yield props

        return self.parse_blocks(joined(), props_path)

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        block = self.own_block(sentence)
        if block is None:
            return self.column_names
        if "word" not in block.columns and set(sentence.words) != {MISSING_WORD}:
            return ["word", "target"]
        if "target" not in block.columns and sentence.coverage != "none":
            return self.column_names
        return list(block.columns)

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        if "sense" not in self.names_for(sentence):
            return {"target": predicate_column(sentence, "-", lemma_cell)}
        return {
            "sense": predicate_column(sentence, "-", _sense_cell),
            "target": predicate_column(sentence, "-", lambda *pair: split_roleset(*pair)[0]),
        }

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        return {"pos": sentence.pos} if sentence.pos else {}


class Props(Conll2005):
    """The half that `srl-eval.pl` reads."""

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        return ["target"]


class Words(Conll2005):
    """The other half: one word a line."""

    def name_columns(self, block: Block) -> list[Column]:
        _check_one_word_a_line(block)
        block.columns = {"word": block.transpose(1)[0]}
        return []

    def check(self, sentence: Sentence) -> None:
        super().check(Sentence(sentence.words))

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        return ["word"]

    def role_columns(self, sentence: Sentence) -> list[Column]:
        return []


def _check_one_word_a_line(block: Block) -> None:
    for index, row in enumerate(block.rows):
        if len(row) != 1:
            raise SentenceError(f"{len(row)} columns, where a .words file has one word a line", index)


def _holds_senses(column: Column, targets: Column) -> bool:
    pairs = zip(column, targets, strict=True)
    return all(cell == "-" or (target != "-" and _SENSE.fullmatch(cell)) for cell, target in pairs)


def _sense_cell(frame: Frame, word: str) -> str:
    sense = split_roleset(frame, word)[1]
    if not _SENSE.fullmatch(sense):
        raise SentenceError(f"the sense of {frame.roleset!r} is not a number")
    return sense
