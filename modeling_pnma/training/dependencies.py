"""Gold head words for arguments, from dependency trees, and the scorer that learns them."""

from collections.abc import Iterable, Sequence

import torch

from dataset_scripts.trees import Tree, read_trees

from ..errors import PnmaError, counted
from ..network import PnmaNetwork
from ..records import Sentence
from ..roles.head_words import HeadWordScorer, shows_head_word
from .splits import Splits

_HEAD_WORD_SIZE = 64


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
        have = counted(count, "training argument of several words has", "training arguments of several words have")
        splits.notes.append(f"{have} a head word")
