"""A Hub encoder as a function from words to one vector per word and layer."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..text.limits import MAX_WORD_PIECES
from .fast_encoder import ForwardCopy, Precision
from .layout import similar_lengths

# Running text has no space before these, and byte-level encoders have learnt running text.
_ATTACHED = re.compile(r"[.,;:!?%)\]]+|'(s|m|d|re|ve|ll)|n't", re.IGNORECASE)
# Pieces per pass, and how many of them may be padding. On a CPU one more pass costs about as much as 16 pieces.
PASS_PIECES = {"cpu": (1024, 16), "cuda": (32768, 8192)}


def windows(count: int, width: int) -> Iterator[tuple[range, range]]:
    """Overlapping windows over `count` pieces, each with the middle part of it whose vectors are used."""
    starts = [*range(0, count - width, max(width // 2, 1)), max(count - width, 0)]
    used_from = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        used_to = count if following is None else (following + start + width) // 2
        yield range(start, min(start + width, count)), range(used_from, used_to)
        used_from = used_to


def _passages(sentences: Sequence[Sequence[str]]) -> Iterator[list[tuple[int, str]]]:
    """What the encoder reads together, as numbered words. An invisible word stands alone, so it disturbs no other."""
    numbers = itertools.count()
    for sentence in sentences:
        visible: list[tuple[int, str]] = []
        for word in sentence:
            if any(map(str.isprintable, word.strip())):
                visible.append((next(numbers), word))
            else:
                yield [(next(numbers), word)]
        if visible:
            yield visible


def _padded(rows: list[list[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.from_numpy(np.array([row + [value] * (width - len(row)) for row in rows]))


class TransformerEncoder(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Tokenizer, window: int, precision: Precision | None = None) -> None:
        """With a `precision`, calls without gradients go through a copy that is made for speed."""
        super().__init__()
        if hasattr(transformer, "pooler"):
            transformer.pooler = None
        self.transformer = transformer
        self.precision = precision
        self._copy: ForwardCopy | None = None
        self.size: int = transformer.config.hidden_size
        self.layer_count: int = transformer.config.num_hidden_layers + 1
        self.tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A user's "[SEP]" or "<pad>" is text.
        tokenizer.encode_special_tokens = True
        probe = tokenizer.encode("a")
        own = [position for position, special in enumerate(probe.special_tokens_mask) if not special]
        self.opening, self.closing = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        self.width = window - len(self.opening) - len(self.closing)
        # What a word becomes when the tokenizer leaves nothing of it.
        self.stand_in = tokenizer.encode(" _", add_special_tokens=False).ids

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_copy": None}

    def _network(self) -> Any:
        if self.precision is None or self.training or torch.is_grad_enabled():
            return self.transformer
        if self._copy is None or self._copy.source != ForwardCopy.source_of(self.transformer, self.precision):
            self._copy = ForwardCopy(self.transformer, self.precision)
        return self._copy

    def pieces(self, sentences: Sequence[Sequence[str]]) -> dict[str, list[int]]:
        words = list({word for sentence in sentences for word in sentence})
        spaced = [word if _ATTACHED.fullmatch(word) else f" {word}" for word in words]
        encodings = self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        return {
            word: found.ids[:MAX_WORD_PIECES] or self.stand_in for word, found in zip(words, encodings, strict=True)
        }

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[words of all sentences, layers, size]: the mean of each word's pieces."""
        pieces = self.pieces(sentences)
        word_count = sum(map(len, sentences))
        inputs, owners = self._windows(sentences, pieces, nobody=word_count)
        device = next(self.parameters()).device
        sums = torch.zeros(word_count + 1, self.layer_count, self.size, device=device)
        network, budget = self._network(), PASS_PIECES.get(device.type, PASS_PIECES["cpu"])
        for group in similar_lengths([len(ids) for ids in inputs], *budget):
            ids = _padded([inputs[i] for i in group], -1).to(device)
            owner = _padded([owners[i] for i in group], word_count).to(device)
            output = network(
                input_ids=ids.where(ids >= 0, self.transformer.config.pad_token_id or 0),
                attention_mask=(ids >= 0).long(),
                output_hidden_states=True,
            )
            sums.index_add_(0, owner.flatten(), torch.stack(output.hidden_states, dim=2).flatten(0, 1).float())
        counts = torch.tensor([len(pieces[word]) for sentence in sentences for word in sentence], device=device)
        return sums[:word_count].div_(counts[:, None, None])

    def _windows(
        self, sentences: Sequence[Sequence[str]], pieces: dict[str, list[int]], nobody: int
    ) -> tuple[list[list[int]], list[list[int]]]:
        """Each window's piece ids, and the word that each of its pieces counts for."""
        inputs, owners = [], []
        for passage in _passages(sentences):
            ids = [piece for _, word in passage for piece in pieces[word]]
            words = [number for number, word in passage for _ in pieces[word]]
            for seen, used in windows(len(ids), self.width):
                inputs.append(self.opening + ids[seen.start : seen.stop] + self.closing)
                before = [nobody] * (len(self.opening) + used.start - seen.start)
                after = [nobody] * (seen.stop - used.stop + len(self.closing))
                owners.append(before + words[used.start : used.stop] + after)
        return inputs, owners
