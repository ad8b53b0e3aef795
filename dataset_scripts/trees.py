"""Dependency trees from CoNLL files, and the gold head words that they give to spans."""

from collections.abc import Sequence
from dataclasses import dataclass

from modeling_pnma.errors import PnmaError
from modeling_pnma.records import Sentence

from .formats.columns import kept_block
from .reading import read_sentences

# Universal Dependencies' relations of function words, and CoNLL-2009's of punctuation.
_FUNCTION_RELATIONS = frozenset(["aux", "case", "cc", "cop", "det", "mark"])
_PUNCTUATION_RELATIONS = frozenset(["punct", "p"])


@dataclass
class Tree:
    parents: list[int]  # positions from 0, and -1 for the root
    relations: list[str]

    def head(self, first: int, stop: int) -> int:
        """The word of a span whose parent lies outside it.

        Of several, a content word goes before a function word and that before punctuation. Then the one that governs
        most of the span wins, and then the first.
        """
        span = range(first, stop)
        governed = {word: 0 for word in span if self.parents[word] not in span}
        for word in span if len(governed) > 1 else ():
            while word not in governed:
                word = self.parents[word]
            governed[word] += 1

        def rank(word: int) -> tuple[bool, bool, int]:
            relation = self.relations[word].partition(":")[0].lower()
            return relation in _PUNCTUATION_RELATIONS, relation in _FUNCTION_RELATIONS, -governed[word]

        return min(governed, key=rank)


def read_trees(inputs: Sequence[str]) -> dict[tuple[str, ...], Tree]:
    """The trees of CoNLL-U or CoNLL-2009 files, by their words. Sentences that are not parsed are passed over."""
    trees: dict[tuple[str, ...], Tree] = {}
    for path in inputs:
        found = {tuple(sentence.words): tree for sentence in read_sentences([path]) if (tree := _tree(sentence))}
        if not found:
            raise PnmaError(f"{path}: no sentence has dependencies; they are read from CoNLL-U or CoNLL-2009")
        trees |= found
    return trees


def _tree(sentence: Sentence) -> Tree | None:
    columns = block.columns if (block := kept_block(sentence)) else {}
    for prefix in ("", "predicted "):
        cells = columns.get(f"{prefix}head", ())
        if cells and all(cell.isdecimal() for cell in cells):
            parents = [int(cell) - 1 for cell in cells]
            _check_tree(parents, sentence)
            return Tree(parents, list(columns.get(f"{prefix}relation", ["_"] * len(cells))))
    return None


def _check_tree(parents: list[int], sentence: Sentence) -> None:
    if max(parents) >= len(parents):
        raise PnmaError(f"{sentence.place(0)}: a word's head is {max(parents) + 1}, among {len(parents)} words")
    ancestors = parents
    # Each round doubles the distance, so in a tree all words end at the root.
    for _ in range(len(parents).bit_length()):
        ancestors = [word if word < 0 else ancestors[word] for word in ancestors]
    if max(ancestors) >= 0:
        raise PnmaError(f"{sentence.place(0)}: the dependencies form a cycle")
