"""What all the column formats share: one word a line, named columns, then one role column for each predicate."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar, TextIO

from modeling_pnma.errors import PnmaError, SentenceError
from modeling_pnma.frames import Frame, Style
from modeling_pnma.records import Origin, Sentence
from modeling_pnma.schema.checks import check_frames

from .blocks import PADDING, Aside, Block, Column, Row, faults_located, is_blank, read_blocks, split_at_spaces
from .checks import MISSING_WORD
from .heads import BLANKS
from .roles import read_role_columns, write_role_columns

NOT_ANNOTATED = "# propbank = no-up"
_NOT_ANNOTATED = re.compile(r"#\s*propbank\s*=\s*no-up")


class ColumnFormat:
    """Reads and writes one format. A column keeps its content between two formats that give it the same name."""

    name: ClassVar[str]
    style: ClassVar[Style] = "spans"
    column_names: tuple[str, ...]
    # The columns that `annotation_columns` writes from the frames.
    annotation_names: ClassVar[tuple[str, ...]]
    names_after_roles: ClassVar[tuple[str, ...]] = ()
    blank: ClassVar[str] = "-"
    has_comments: ClassVar[bool] = True
    marks_verb: ClassVar[bool] = True

    def split(self, line: str) -> Row:
        return split_at_spaces(line)

    def fits(self, row: Row) -> bool:
        """Whether a row has this format's shape."""
        raise NotImplementedError

    def is_evident(self, rows: list[Row]) -> bool:
        """Whether rows that fit hold something that prose and tables do not."""
        raise NotImplementedError

    def name_columns(self, block: Block) -> list[Column]:
        """Checks the block's shape, fills in `block.columns`, and returns the role columns."""
        raise NotImplementedError

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        raise NotImplementedError

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        raise NotImplementedError

    def default_columns(self, sentence: Sentence, number: int) -> dict[str, Column]:
        """What to write where the sentence's file had no such column. Any other column stays blank."""
        return {}

    def words_of(self, columns: dict[str, Column]) -> list[str] | None:
        return list(columns["word"]) if "word" in columns else None

    def read(self, lines: Iterable[str], path: str) -> Iterator[Sentence]:
        return self.parse_blocks(self.blocks(lines), path)

    def blocks(self, lines: Iterable[str]) -> Iterator[Block]:
        return read_blocks(lines, self.split, self.has_comments)

    def parse_blocks(self, blocks: Iterable[Block], path: str) -> Iterator[Sentence]:
        # Test input has predicates and no role columns. Among sentences that do have them, that is damage.
        first_line: dict[bool, int] = {}
        for block in blocks:
            with faults_located(block, path):
                sentence = self.parse(block, path)
            if sentence.frames and not _says_not_annotated(block.asides):
                first_line.setdefault(sentence.coverage == "full", block.line_numbers[0])
                if len(first_line) == 2:
                    raise PnmaError(
                        f"{path}:{first_line[False]}: predicates and role columns disagree: this sentence has "
                        f"predicates but no role column, unlike the one on line {first_line[True]}"
                    )
            yield sentence

    def parse(self, block: Block, path: str) -> Sentence:
        role_columns = self.name_columns(block)
        columns = block.columns
        words = self.words_of(columns) or [MISSING_WORD] * len(block.rows)
        if "" in words:
            raise SentenceError("the word's column is empty", words.index(""))
        frames = self.find_predicates(columns)
        if role_columns:
            read_role_columns(frames, role_columns, self.style)
        is_annotated = self.is_annotated(columns, frames, role_columns)
        if _says_not_annotated(block.asides):
            if any(frame.arguments for frame in frames):
                raise SentenceError(f"the sentence has roles, but {NOT_ANNOTATED!r} says not; remove that comment")
            is_annotated = False
        block.rows = []  # The columns hold the same cells.
        return Sentence(
            words,
            frames,
            self.style,
            "full" if is_annotated else "none",
            lemmas=_if_filled(columns.get("lemma"), words, frames),
            pos=_if_filled(columns.get("pos"), words, []) or _if_filled(columns.get("upos"), words, []),
            origin=Origin(path, block.line_numbers[0], self.name, block),
        )

    def is_annotated(self, columns: dict[str, Column], frames: list[Frame], role_columns: list[Column]) -> bool:
        """Whether a sentence is annotated. Input that is yet to be labelled is not, even if it marks its predicates."""
        return bool(role_columns) or (not frames and self._can_mark_predicates(columns))

    def _can_mark_predicates(self, names: Collection[str]) -> bool:
        return any(name in names for name in self.annotation_names)

    def write(self, sentences: Iterable[Sentence], stream: TextIO) -> None:
        for number, sentence in enumerate(sentences, 1):
            try:
                self.check(sentence)
                stream.write(self._text_of(sentence, number))
            except SentenceError as error:
                raise PnmaError(f"{sentence.place(number)}: cannot be written as {self.name}: {error}") from None

    def check(self, sentence: Sentence) -> None:
        if sentence.style != self.style and (sentence.frames or sentence.coverage != "none"):
            raise SentenceError(f"the sentence's style is {sentence.style}, and the format holds {self.style}")
        if not sentence.words:
            raise SentenceError("the sentence has no words")
        if sentence.coverage == "partial":
            raise SentenceError("only some predicates are annotated, which only jsonl and brackets can say")
        check_frames(sentence.frames, len(sentence.words), self.style)

    def own_block(self, sentence: Sentence) -> Block | None:
        """The sentence's lines, if it was read from this format."""
        return kept_block(sentence) if sentence.origin and sentence.origin.format == self.name else None

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        """The columns to write, but for the role columns."""
        block = self.own_block(sentence)
        if block is not None and sentence.coverage == "none" and not sentence.frames:
            return list(block.columns)
        return self.column_names + self.names_after_roles

    def asides_for(self, sentence: Sentence) -> list[Aside]:
        block = self.own_block(sentence)
        return block.asides if block else []

    def _text_of(self, sentence: Sentence, number: int) -> str:
        own_block = self.own_block(sentence)
        rows = self._rows_of(sentence, number)
        lines = [self._line_of(row) for row in rows]
        for position, aside in reversed(self._asides_telling_coverage(sentence)):
            padded = aside if isinstance(aside, str) else "\t".join(aside + [self.blank] * (len(rows[0]) - len(aside)))
            lines.insert(position, padded)
        return "\n".join([*lines, "", *(own_block.closing if own_block else []), ""])

    def _asides_telling_coverage(self, sentence: Sentence) -> list[Aside]:
        asides = self.asides_for(sentence)
        if sentence.coverage != "none":
            return [aside for aside in asides if not _says_not_annotated([aside])]
        block = self.own_block(sentence)
        if block is None:
            looks_annotated = self._can_mark_predicates(self.names_for(sentence))
        else:
            columns: dict[str, Column] = dict.fromkeys(self.names_for(sentence), (self.blank,))
            looks_annotated = self.is_annotated(columns | block.columns, sentence.frames, [])
        if looks_annotated and self.has_comments and not _says_not_annotated(asides):
            return [(0, NOT_ANNOTATED), *asides]
        return asides

    def _rows_of(self, sentence: Sentence, number: int) -> list[Row]:
        block, own_block = kept_block(sentence), self.own_block(sentence)
        known = self.default_columns(sentence, number)
        if block is not None:
            known |= {name: column for name, column in block.columns.items() if own_block or not is_blank(column)}
        if own_block is None or self.words_of(own_block.columns) != sentence.words:
            known["word"] = sentence.words
        known |= self.annotation_columns(sentence)
        blanks = [self.blank] * len(sentence.words)
        columns = [known.get(name, blanks) for name in self.names_for(sentence)]
        roles_at = len(columns) - len(self.names_after_roles)
        if sentence.coverage != "none":
            columns[roles_at:roles_at] = self.role_columns(sentence)
        return [list(row) for row in zip(*columns, strict=True)]

    def role_columns(self, sentence: Sentence) -> list[Column]:
        return write_role_columns(sentence, self.style, self.marks_verb)

    def _line_of(self, row: Row) -> str:
        line = "\t".join(row)
        if not self._reads_back(line, row):
            cell = next(cell for cell in row if not self._reads_back(f"{cell}\t.", [cell, "."]))
            raise SentenceError(f"a column cannot hold {cell!r}; jsonl can")
        return line

    def _reads_back(self, line: str, row: Row) -> bool:
        return "\n" not in line and "\r" not in line and "" not in row and self.split(line.strip(PADDING)) == row


def kept_block(sentence: Sentence) -> Block | None:
    """The lines that the sentence was read from, while they still match its words."""
    block = sentence.origin and sentence.origin.kept
    return block if isinstance(block, Block) and len(block.line_numbers) == len(sentence.words) else None


def _says_not_annotated(asides: list[Aside]) -> bool:
    return any(isinstance(line, str) and _NOT_ANNOTATED.fullmatch(line) for _, line in asides)


def _if_filled(column: Column | None, words: list[str], frames: list[Frame]) -> list[str] | None:
    """The column as a list, or None if it is blank or filled only for the predicates."""
    if column is None:
        return None
    predicates = {frame.predicate for frame in frames}
    is_filled = any(cell not in BLANKS and index not in predicates for index, cell in enumerate(column))
    if is_filled or all(cell not in BLANKS or cell == word for cell, word in zip(column, words, strict=True)):
        return list(column)
    return None
