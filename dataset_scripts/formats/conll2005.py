"""CoNLL-2005: words, any syntax columns, an optional sense, the target, then the roles. Or words and props apart.

Some corpora, such as PropBank-Br, number the words in a column before them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from modeling_pnma.errors import PnmaError, SentenceError, counted
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

from .blocks import Block, Column, Row, faults_located
from .checks import MISSING_WORD, PROPBANK_ROLE
from .columns import ColumnFormat
from .propbank import starts_with_document
from .rolesets import join_roleset, lemma_cell, predicate_column, split_roleset
from .spans import is_bracket

# Narrow, because nothing else tells a sense column from a POS column.
_SENSE = re.compile(r"\d+|XX|YY|LV|ER|DP")
# A bracket that opens a role or a common phrase.
_KNOWN_OPENING = re.compile(rf"\((?:{PROPBANK_ROLE}|TOP|S|[NVP]P)[*(]")
# So many sentences decide whether a file numbers its words, since any one may consist of numbers.
_SENTENCES_SAMPLED = 20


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

    def is_evident(self, rows: list[Row]) -> bool:
        return any(_KNOWN_OPENING.match(cell) and is_bracket(cell) for row in rows for cell in row[1:])

    def read(self, lines: Iterable[str], path: str) -> Iterator[Sentence]:
        return self.parse_blocks(_noting_numbers(self.blocks(lines)), path)

    def name_columns(self, block: Block) -> list[Column]:
        columns = block.transpose(1 + block.is_numbered)
        if block.is_numbered and (row := _first_misnumbered(block)) is not None:
            raise SentenceError(f"the line begins with {columns[0][row]!r}, where the next word's number is due", row)
        named = {"number": columns.pop(0)} if block.is_numbered else {}
        # Syntax columns have brackets too, so the target is found from the right.
        target_at = len(columns) - 1
        while target_at > 0 and any(map(is_bracket, columns[target_at])):
            target_at -= 1
        targets = columns[target_at]
        for row, cell in enumerate(targets):
            if cell.startswith("(") or is_bracket(cell):
                raise SentenceError(f"{cell!r} stands where a predicate's lemma or - belongs", row)
        named |= {"word": columns[0]} if target_at > 0 else {}
        for index, column in enumerate(columns[1:target_at], 1):
            if index == target_at - 1 and _holds_senses(column, targets):
                named["sense"] = column
            elif block.is_numbered and index == 1 < target_at - 2 and _holds_lemmas(column, columns[2]):
                named["lemma"] = column
            elif "pos" not in named and not any("*" in cell for cell in column):
                named["pos"] = column
            else:
                named[f"column {index + 1 + block.is_numbered}"] = column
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
                        f"{props_path}:{props.line_numbers[0]}: the sentence has {counted(len(props.rows), 'row')}, "
                        f"but {counted(len(words.rows), 'word')} at {words_path}:{words.line_numbers[0]}"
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
    """A `.props` file: the half of CoNLL-2005 that `srl-eval.pl` reads."""

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        return ["target"]


class Words(Conll2005):
    """A `.words` file: the half of CoNLL-2005 that has one word a line."""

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


def _noting_numbers(blocks: Iterator[Block]) -> Iterator[Block]:
    """The blocks, each told whether the file's first column numbers the words."""
    sample = list(islice(blocks, _SENTENCES_SAMPLED))
    rows = [row for block in sample for row in block.rows if len(row) > 1]
    starts_counting = any(len(block.rows) > 1 and _first_misnumbered(block) not in (0, 1) for block in sample)
    is_numbered = starts_counting and sum(row[0].isdecimal() for row in rows) > 0.9 * len(rows)
    for block in chain(sample, blocks):
        block.is_numbered = is_numbered
        yield block


def _first_misnumbered(block: Block) -> int | None:
    """The first row that does not count on, from 0 or from 1."""
    first = int(block.rows[0][0] != "0")
    return next((index for index, row in enumerate(block.rows) if row[0] != str(first + index)), None)


def _holds_lemmas(column: Column, following: Column) -> bool:
    """Whether a column has small letters, unlike a POS tag, and is followed by one that can hold the tags."""
    return any(cell != cell.upper() for cell in column) and not any("*" in cell for cell in following)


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
