"""Gold head words for arguments, from dependency trees, and the scorer that learns them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

from dataset_scripts import read_sentences
from dataset_scripts.formats.columns import kept_block

from ..errors import PnmaError
from ..network import PnmaNetwork
from ..records import Sentence
from ..roles.head_words import HeadWordScorer, shows_head_word
from .splits import Splits

_HEAD_WORD_SIZE = 64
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
    trees = {}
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


def mark_heads(sentences: Iterable[Sentence], trees: dict[tuple[str, ...], Tree]) -> int:
    """Gives heads to the arguments that have none, and returns how many of the sentences have a tree."""
    matched = [(sentence, tree) for sentence in sentences if (tree := trees.get(tuple(sentence.words)))]
    for sentence, tree in matched:
        for frame in sentence.frames:
            for argument in frame.arguments:
                if argument.head is None:
                    argument.head = tree.head(*argument.words)
    return len(matched)


def prepare_head_words(model: PnmaNetwork, splits: Splits, dependencies: Sequence[str]) -> None:
    """Marks gold heads, and gives the model a scorer if there are any to learn from.

    Call it before making the `Run`, whose fingerprint must cover both.
    """
    train = splits.train + splits.extra
    trees = read_trees(dependencies)
    if not mark_heads(train, trees) and trees:
        raise PnmaError(f"{', '.join(dependencies)}: no sentence has the same words as a training sentence")
    mark_heads(splits.dev, trees)
    count = sum(shows_head_word(a) for sentence in train for frame in sentence.frames for a in frame.arguments)
    if count and model.head_word_scorer is None:
        model.config.head_word_size = _HEAD_WORD_SIZE
        # The same start in every process, and for a run that resumes.
        with torch.random.fork_rng(devices=()):
            torch.default_generator.manual_seed(0)
            model.head_word_scorer = HeadWordScorer(model.embedder.size, _HEAD_WORD_SIZE).to(model.device)
    if model.head_word_scorer is not None:
        # With nothing to learn from, weight decay alone must not wear it down.
        model.head_word_scorer.requires_grad_(count > 0)
    if count or trees:
        splits.notes.append(f"{count:,} training arguments of several words have a head word")
