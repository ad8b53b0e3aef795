"""Joins PropBank's EWT annotation, published without words, with the words and syntax of UD English EWT."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from modeling_pnma.errors import PnmaError

from ..archives import read_archive

SPLITS = ("train", "dev", "test")
_SKELETON_WORD_COLUMN = 3


class Token(NamedTuple):
    """The first columns of CoNLL-U."""

    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: str
    relation: str


@dataclass
class Split:
    """The joined sentences of one split.

    `rows[i]` holds the PropBank columns of the sentence whose tokens are `trees[i]`.
    """

    rows: list[list[list[str]]] = field(default_factory=list)
    trees: list[list[Token]] = field(default_factory=list)
    missing_documents: int = 0
    unequal_sentences: int = 0


class Release:
    """The files of both archives that the join needs, by name without the last suffix."""

    def __init__(self, propbank: Path, treebank: Path) -> None:
        self.skeletons = {p.stem: text for p, text in _read_texts(propbank, "google/ewt/*/*/*.gold_skel").items()}
        files = _read_texts(treebank, "not-to-release/sources/*/*.conllu", "not-to-release/file-lists/files.*")
        self.documents = {path.stem: text for path, text in files.items() if path.suffix == ".conllu"}
        self.lists = {path.name: text.split() for path, text in files.items() if path.stem == "files"}

    def join(self, split_name: str) -> Split:
        split = Split()
        for listed in self.lists.get(f"files.{split_name}", []):
            name = PurePosixPath(listed).stem
            if name in self.skeletons and name in self.documents:
                self._join_document(name, split)
            else:
                split.missing_documents += 1
        return split

    def _join_document(self, name: str, split: Split) -> None:
        skeletons, trees = _blocks(self.skeletons[name]), _blocks(self.documents[name])
        if len(skeletons) != len(trees):
            # Nothing says which sentence is the odd one, and a wrong guess would put roles on other words.
            split.unequal_sentences += len(trees)
            return
        for skeleton, lines in zip(skeletons, trees, strict=True):
            rows, tree = [line.split() for line in skeleton], _read_tree(lines)
            if len(rows) != len(tree):
                split.unequal_sentences += 1
                continue
            for row, token in zip(rows, tree, strict=True):
                row[_SKELETON_WORD_COLUMN] = token.form
            split.rows.append(rows)
            split.trees.append(tree)


def _read_texts(archive: Path, *patterns: str) -> dict[PurePosixPath, str]:
    texts = {path: content.decode() for path, content in read_archive(archive, *patterns)}
    if not texts:
        raise PnmaError(f"{archive.name}: holds no {patterns[0]}")
    return texts


def _blocks(text: str) -> list[list[str]]:
    return [list(lines) for filled, lines in groupby(text.split("\n"), lambda line: bool(line.strip())) if filled]


def _read_tree(lines: list[str]) -> list[Token]:
    """Reads a sentence's tokens. Comments, multiword ranges (`4-5`) and empty nodes (`10.1`) are no words."""
    rows = (line.split("\t") for line in lines)
    return [Token(*row[: len(Token._fields)]) for row in rows if row[0].isdigit()]
