"""Universal Propositions 2.0, in CoNLL-U Plus: a comment names the columns, and a predicate's row lists its roles.

# global.columns = ID FORM UP:PRED UP:ARGHEADS UP:ARGSPANS
2   sold   sell.01   A0:1|A1:4   A0:1-1|A1:3-4
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import ClassVar, Self, TextIO

from modeling_pnma.errors import SentenceError, counted
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Sentence

from .blocks import Aside, Block, Column, Row, faults_located
from .heads import BLANKS
from .roles import check_role, normalise_arguments
from .rolesets import UNKNOWN_SENSE, roleset_cell
from .universal import Universal

_HEADS, _SPANS = "argument heads", "argument spans"
_CONLLU_TITLES = {
    **{"id": "ID", "word": "FORM", "lemma": "LEMMA", "upos": "UPOS", "pos": "XPOS", "features": "FEATS"},
    **{"head": "HEAD", "relation": "DEPREL", "enhanced dependencies": "DEPS", "miscellany": "MISC"},
}
_TITLES = _CONLLU_TITLES | {"roleset": "UP:PRED", _HEADS: "UP:ARGHEADS", _SPANS: "UP:ARGSPANS"}
_NAMES = {title.removeprefix("UP:"): name for name, title in _TITLES.items()} | {"PREDS": "roleset"}
_FOR_EMPTY_CELL = {"roleset": f"{UNKNOWN_SENSE}.{UNKNOWN_SENSE}", _HEADS: "_", _SPANS: "_"}
_HEADER = re.compile(r'"?#\s*global\.columns\s*=(.*?)"?')
_OTHER_ROLE_TITLE = re.compile("PRED|ARG|FRAME|ROLE|SRL", re.IGNORECASE)
_LISTED_ROLE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")


def declares_own_columns(line: str) -> bool:
    """Whether a line names columns other than the ten of plain CoNLL-U."""
    header = _HEADER.fullmatch(line)
    return header is not None and header[1].split() != list(_CONLLU_TITLES.values())


class UniversalPlus(Universal):
    """Reads and writes the roles on heads. An instance has the columns of one file."""

    name = "up2"
    annotation_names: ClassVar[tuple[str, ...]] = ("roleset", _HEADS, _SPANS)
    roles_name: ClassVar[str] = _HEADS

    def __init__(self, names: Iterable[str] = _TITLES) -> None:
        self.column_names = tuple(names)
        self.least_width = len(self.column_names)

    def fits(self, row: Row) -> bool:
        return False  # Only its header tells this format.

    def read(self, lines: Iterable[str], path: str) -> Iterator[Sentence]:
        layout = None
        for block in self.blocks(lines):
            with faults_located(block, path):
                for aside in list(block.asides):
                    if header := _HEADER.fullmatch(str(aside[1])):
                        layout = self._with_titles(header[1].split())
                        block.asides.remove(aside)  # It would be wrong in any other layout.
                if layout is None:
                    raise SentenceError("no line '# global.columns = ID FORM ...' above the sentence names its columns")
                sentence = layout.parse(block, path)
            yield sentence

    def _with_titles(self, titles: list[str]) -> Self:
        """The layout that a header declares. A title's prefix, such as UP:, GOLD: or STANZA:, makes no difference."""
        names = [_NAMES.get(title.rpartition(":")[2].upper(), title) for title in titles]
        annotation = [name for name in names if name in self.annotation_names]
        if names[:1] != ["id"] or len(set(names)) < len(names) or names[len(names) - len(annotation) :] != annotation:
            raise SentenceError("global.columns must begin with ID, name no column twice, and end with the roles")
        if self.roles_name not in names and (
            others := [name for name in names if _OTHER_ROLE_TITLE.search(name) and name != "roleset"]
        ):
            title = _TITLES.get(others[0], others[0])
            raise SentenceError(
                f"global.columns has {title}, but {self.name} reads roles from {_TITLES[self.roles_name]}"
            )
        return type(self)(names)

    def name_columns(self, block: Block) -> list[Column]:
        block.rows = [self._tidied(row, index) for index, row in enumerate(block.rows)]
        return super().name_columns(block)

    def _tidied(self, row: Row, index: int) -> Row:
        """The row as wide as the header. The gold files have stray tabs and empty rolesets."""
        names = self.column_names
        while len(row) > len(names) and "" in row:
            row.remove("")
        if len(row) > len(names) or not {_HEADS, _SPANS}.issuperset(names[len(row) :]):
            raise SentenceError(f"{counted(len(row), 'column')}, where global.columns names {len(names)}", index)
        return [cell or _FOR_EMPTY_CELL.get(name, "") for name, cell in zip_longest(names, row)]

    def find_predicates(self, columns: dict[str, Column]) -> list[Frame]:
        frames = {frame.predicate: frame for frame in super().find_predicates(columns)}
        length = len(columns["id"])
        for index, cell in enumerate(columns.get(self.roles_name, ())):
            if cell not in BLANKS:
                frame = frames.setdefault(index, Frame(index))
                frame.arguments = self.read_arguments(columns, index, length)
                normalise_arguments(frame)
        return [frames[index] for index in sorted(frames)]

    def read_arguments(self, columns: dict[str, Column], index: int, length: int) -> list[Argument]:
        return _read_list(columns[_HEADS][index], index, length, "A0:1|A1:4")

    def is_annotated(self, columns: dict[str, Column], frames: list[Frame], role_columns: list[Column]) -> bool:
        return self.roles_name in columns

    def write(self, sentences: Iterable[Sentence], stream: TextIO) -> None:
        """Writes a header and the sentences, which all get the columns of the first."""
        rest = iter(sentences)
        if (first := next(rest, None)) is None:
            return
        block = self.own_block(first)
        names = list(block.columns) if block else list(_CONLLU_TITLES)
        names += [name for name in ("roleset", self.roles_name) if name not in names]
        stream.write(f"# global.columns = {' '.join(_TITLES.get(name, name) for name in names)}\n")
        Universal.write(type(self)(names), chain([first], rest), stream)

    def check(self, sentence: Sentence) -> None:
        super().check(sentence)
        if "word" not in self.column_names and self.own_block(sentence) is None:
            raise SentenceError("the file began as a stand-off file, which has no column for words")

    def names_for(self, sentence: Sentence) -> Sequence[str]:
        return self.column_names

    def asides_for(self, sentence: Sentence) -> list[Aside]:
        return [aside for aside in super().asides_for(sentence) if not _HEADER.fullmatch(str(aside[1]))]

    def annotation_columns(self, sentence: Sentence) -> dict[str, Column]:
        block = self.own_block(sentence)
        columns = {name: ["_"] * len(sentence.words) for name in self.annotation_names}
        as_read = self.find_predicates(block.columns) if block else []
        for frame in sentence.frames:
            at = frame.predicate
            if block and frame in as_read:  # The list of the other style still holds.
                cells = {name: block.columns[name][at] for name in self.annotation_names if name in block.columns}
            else:
                cells = {"roleset": roleset_cell(frame, sentence.words[at]), **self.write_arguments(frame.arguments)}
            for name, cell in cells.items():
                columns[name][at] = cell
        return dict(columns)

    def write_arguments(self, arguments: list[Argument]) -> dict[str, str]:
        return {_HEADS: "|".join(f"{check_role(one.role)}:{one.words[1]}" for one in arguments) or "_"}

    def role_columns(self, sentence: Sentence) -> list[Column]:
        return []


class UniversalPlusSpans(UniversalPlus):
    """The same files, for the roles on spans."""

    name = "up2-spans"
    style = "spans"
    roles_name = _SPANS

    def read_arguments(self, columns: dict[str, Column], index: int, length: int) -> list[Argument]:
        spans = _read_list(columns[_SPANS][index], index, length, "A0:1-1|A1:3-4")
        has_heads = _HEADS in columns and columns[_HEADS][index] not in BLANKS
        heads = super().read_arguments(columns, index, length) if has_heads else []
        for span in spans:
            inside = (head.words[0] for head in heads if head.role == span.role and head.words[0] in range(*span.words))
            span.head = next(inside, None)
        return spans

    def write_arguments(self, arguments: list[Argument]) -> dict[str, str]:
        heads = [replace(one, words=(one.head, one.head + 1)) for one in arguments if one.head is not None]
        spans = "|".join(f"{check_role(one.role)}:{one.words[0] + 1}-{one.words[1]}" for one in arguments)
        return super().write_arguments(heads) | {_SPANS: spans or "_"}


def _read_list(cell: str, row: int, length: int, example: str) -> list[Argument]:
    """The arguments in a cell that is like `example`. Its words count from 1, and its ranges include their end."""
    arguments = []
    for item in cell.split("|"):
        match = _LISTED_ROLE.fullmatch(item.strip())
        if match is None or (match[3] is not None) != ("-" in example):
            raise SentenceError(f"{cell!r} stands where a list of roles such as {example} or _ belongs", row)
        first, last = int(match[2]), int(match[3] or match[2])
        if not 1 <= first <= last <= length:
            raise SentenceError(f"{item} is not within the sentence's {counted(length, 'word')}, counted from 1", row)
        arguments.append(Argument(check_role(match[1], row), (first - 1, last)))
    return arguments
