"""A Hub encoder as a function from words to one vector per word and layer."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..configuration import Precision
from .fast_encoder import InferenceCopy
from .passes import enable_packing, plan_passes
from .pieces import PieceSplitter

# From each layer's [pieces, size] to [pieces, outputs, size]. It must be affine, so that it commutes with pooling.
LayerCombination = Callable[[list[Tensor]], Tensor]
# After so many words the model is taken to be one that labels, and its exact weights leave memory.
_WORDS_BEFORE_SPILLING = 4096


def windows(count: int, width: int) -> Iterator[tuple[range, range]]:
    """Overlapping windows over `count` pieces, each with the middle part of it whose vectors are used."""
    starts = [*range(0, count - width, max(width // 2, 1)), max(count - width, 0)]
    used_from = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        used_to = count if following is None else (following + start + width) // 2
        yield range(start, min(start + width, count)), range(used_from, used_to)
        used_from = used_to


def _passages(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[Sequence[int], Sequence[str]]]:
    """The words that the encoder reads together, and their numbers. An invisible word stands alone."""
    start = 0
    for words in sentences:
        numbers = range(start, start := start + len(words))
        if all(words) and (joined := "".join(words)).isprintable() and " " not in joined:
            visible: Sequence[int] = numbers
        else:
            visible = [n for n, word in zip(numbers, words, strict=True) if any(map(str.isprintable, word.strip()))]
            yield from (([n], [words[n - numbers.start]]) for n in sorted(set(numbers).difference(visible)))
            words = [words[n - numbers.start] for n in visible]
        if visible:
            yield visible, words


def _stacked(layers: list[Tensor]) -> Tensor:
    return torch.stack(layers, dim=1)


class TransformerEncoder(nn.Module):
    """Runs a transformer over sentences of any length, and pools each word's pieces by their mean."""

    def __init__(
        self,
        transformer: Any,
        tokenizer: Tokenizer,
        window: int,
        precision: Precision | None = None,
        running_text: bool = False,
    ) -> None:
        """Wraps a pretrained transformer.

        With a `precision`, calls without gradients go through a copy that is made for speed.
        """
        super().__init__()
        self.transformer = _prepared(transformer)
        self.precision = precision
        self._copy: InferenceCopy | None = None
        self._words_by_copy = 0
        self.size: int = transformer.config.hidden_size
        self.layer_count: int = transformer.config.num_hidden_layers + 1
        self.pieces = PieceSplitter(tokenizer, running_text)
        self.width = window - len(self.pieces.opening) - len(self.pieces.closing)

    @property
    def tokenizer(self) -> Tokenizer:
        return self.pieces.tokenizer

    def __getstate__(self) -> dict[str, Any]:
        """Holds the transformer as its config and tensors.

        Transformers cannot pickle one that has returned hidden states, and an unpickled one returns none.
        """
        transformer = self.transformer
        tensors = dict(itertools.chain(transformer.named_parameters(), transformer.named_buffers()))
        parts = (type(transformer), transformer.config, tensors, transformer.training)
        return super().__getstate__() | {"_copy": None, "_words_by_copy": 0, "_modules": {}, "transformer": parts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        architecture, config, tensors, training = state.pop("transformer")
        super().__setstate__(state)
        with torch.device("meta"):
            self.transformer = _prepared(architecture(config)).train(training)
        for name, tensor in tensors.items():
            path, _, attribute = name.rpartition(".")
            setattr(self.transformer.get_submodule(path), attribute, tensor)

    def forward(self, sentences: Sequence[Sequence[str]], combine: LayerCombination = _stacked) -> Tensor:
        """[words of all sentences, layers, size], or with `combine` [words, its outputs, size]."""
        word_count = sum(map(len, sentences))
        sequences, owners = self._windows(sentences, word_count)
        network, device = self._network(word_count), self.transformer.device
        # The last row collects the pieces that count for no word.
        row = combine([torch.zeros(0, self.size, device=device)] * self.layer_count).shape[1:]
        sums = torch.zeros(word_count + 1, *row, device=device)
        counts = torch.zeros(word_count + 1, device=device)
        for group, batch in plan_passes(self.transformer, list(map(len, sequences))):
            ids = batch.arranged([sequences[n] for n in group], self.transformer.config.pad_token_id or 0)
            layers = network(input_ids=ids, output_hidden_states=True, **batch.inputs(self.transformer)).hidden_states
            owner = batch.arranged([owners[n] for n in group], word_count).flatten()
            sums.index_add_(0, owner, combine([layer.flatten(0, 1) for layer in layers]).float())
            counts.index_add_(0, owner, counts.new_ones(len(owner)))
        return sums[:word_count].div_(counts[:word_count, None, None])

    def _network(self, word_count: int) -> Any:
        """The transformer or its copy, whichever is to read so many more words."""
        if self.precision is None or self.training or torch.is_grad_enabled():
            return self.transformer
        if self._copy is None or self._copy.source != InferenceCopy.source_of(self.transformer, self.precision):
            self._copy = None  # frees the old copy before the new one is made
            self._copy = InferenceCopy(self.transformer, self.precision)
        earlier, self._words_by_copy = self._words_by_copy, self._words_by_copy + word_count
        if earlier < _WORDS_BEFORE_SPILLING <= self._words_by_copy:
            self._copy.spill_original(self.transformer, self.precision)
        return self._copy

    def _windows(self, sentences: Sequence[Sequence[str]], word_count: int) -> tuple[list[list[int]], list[list[int]]]:
        """Each window's piece ids, and the word that each of them counts for."""
        sequences, owners = [], []
        opening, closing, passages = self.pieces.opening, self.pieces.closing, list(_passages(sentences))
        for (numbers, _), pieces in zip(passages, self.pieces([words for _, words in passages]), strict=True):
            ids = list(itertools.chain.from_iterable(pieces))
            words = list(itertools.chain.from_iterable(map(itertools.repeat, numbers, map(len, pieces))))
            for seen, used in windows(len(ids), self.width):
                sequences.append(opening + ids[seen.start : seen.stop] + closing)
                before = [word_count] * (len(opening) + used.start - seen.start)
                after = [word_count] * (seen.stop - used.stop + len(closing))
                owners.append(before + words[used.start : used.stop] + after)
        return sequences, owners


def _prepared(transformer: Any) -> Any:
    if hasattr(transformer, "pooler"):
        transformer.pooler = None
    enable_packing(transformer)
    return transformer
