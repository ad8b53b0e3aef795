"""ELMo (Peters et al., 2018): a character CNN under a forward and a backward stack of projected LSTMs."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

# Characters 0 to 255 are the bytes of UTF-8.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, PADDING = range(256, 261)
# The published model's convolutions take 200 kB a word before they are pooled.
WORDS_PER_CONVOLUTION = 256


def _clip(values: Tensor, bound: float | None) -> Tensor:
    return values.clamp(-bound, bound) if bound else values


class Highway(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(size, size)
        self.transform = nn.Linear(size, size)

    def forward(self, inputs: Tensor) -> Tensor:
        gate = self.gate(inputs).sigmoid()
        return gate * self.transform(inputs).relu() + (1 - gate) * inputs


class CharacterCnn(nn.Module):
    """A vector for each word from its spelling alone."""

    def __init__(self, options: dict[str, Any], size: int) -> None:
        super().__init__()
        character_size = options["embedding"]["dim"]
        channels = sum(count for _, count in options["filters"])
        self.word_length: int = options["max_characters_per_token"]
        self.characters = nn.Embedding(PADDING + 1, character_size)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(character_size, count, width) for width, count in options["filters"]
        )
        self.activation = {"relu": torch.relu, "tanh": torch.tanh}[options["activation"]]
        self.highways = nn.Sequential(*(Highway(channels) for _ in range(options["n_highway"])))
        self.projection = nn.Linear(channels, size)

    def forward(self, spellings: Sequence[Sequence[int]]) -> Tensor:
        """[words, size]"""
        ids = torch.tensor([self._framed(spelling) for spelling in spellings], device=self.characters.weight.device)
        pooled = torch.cat([self._pooled(part) for part in ids.split(WORDS_PER_CONVOLUTION)])
        return self.projection(self.highways(self.activation(pooled)))

    def _framed(self, spelling: Sequence[int]) -> list[int]:
        # The padding takes part in the pooling, as it did in training, so every word has the full length.
        ids = [WORD_START, *spelling[: self.word_length - 2], WORD_END]
        return ids + [PADDING] * (self.word_length - len(ids))

    def _pooled(self, ids: Tensor) -> Tensor:
        characters = self.characters(ids).transpose(1, 2)  # [words, character size, word length]
        return torch.cat([convolution(characters).amax(-1) for convolution in self.convolutions], -1)


class ClippedLstm(nn.Module):
    """One direction of one layer. `nn.LSTM` can project its state but cannot clip it."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__()
        size, cell_size = options["projection_dim"], options["dim"]
        self.cell_clip, self.state_clip = options.get("cell_clip"), options.get("proj_clip")
        self.from_input = nn.Linear(size, 4 * cell_size)
        self.from_state = nn.Linear(size, 4 * cell_size, bias=False)
        self.projection = nn.Linear(cell_size, size, bias=False)

    def forward(self, inputs: Tensor, batch_sizes: list[int]) -> Tensor:
        """[tokens, size] to the same, both in the order of a packed sequence."""
        state = inputs.new_zeros(batch_sizes[0], self.projection.out_features)
        cell = inputs.new_zeros(batch_sizes[0], self.projection.in_features)
        states = []
        for step in self.from_input(inputs).split(batch_sizes):
            running = len(step)
            write, candidate, forget, read = (step + self.from_state(state[:running])).chunk(4, -1)
            cell = _clip(forget.sigmoid() * cell[:running] + write.sigmoid() * candidate.tanh(), self.cell_clip)
            state = _clip(self.projection(read.sigmoid() * cell.tanh()), self.state_clip)
            states.append(state)
        return torch.cat(states)


class LstmStack(nn.Module):
    """One direction of the language model."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__()
        self.skip_connections = options["use_skip_connections"]
        self.layers = nn.ModuleList(ClippedLstm(options) for _ in range(options["n_layers"]))

    def forward(self, tokens: Tensor, orders: list[Tensor]) -> Tensor:
        """Runs the layers: [tokens, size] to [tokens, 1 + layers, size]. `orders` has each sentence's rows in turn."""
        packed = pack_sequence(orders, enforce_sorted=False)
        order, batch_sizes = packed.data.to(tokens.device), packed.batch_sizes.tolist()
        outputs = [tokens[order]]
        for depth, layer in enumerate(self.layers):
            states = layer(outputs[-1], batch_sizes)
            outputs.append(states + outputs[-1] if depth and self.skip_connections else states)
        return torch.stack(outputs, 1)[order.argsort()]


class Elmo(nn.Module):
    """ELMo's bidirectional language model.

    Built from the published `options.json`. Unlike AllenNLP's, it carries no state from one batch to the next.
    """

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__()
        lstm = options["lstm"]
        self.size: int = 2 * lstm["projection_dim"]
        self.layer_count: int = 1 + lstm["n_layers"]
        self.tokens = CharacterCnn(options["char_cnn"], lstm["projection_dim"])
        self.rightward = LstmStack(lstm)
        self.leftward = LstmStack(lstm)

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[all words of all sentences, layer_count, size]. Layer 0 is the context-free layer, doubled."""
        if not sentences:
            return self.tokens.projection.weight.new_zeros(0, self.layer_count, self.size)
        tokens = self._embed_with_boundaries(sentences)
        rows = torch.arange(len(tokens), device="cpu").split([len(words) + 2 for words in sentences])
        rightward = self.rightward(tokens, list(rows))
        leftward = self.leftward(tokens, [sentence.flip(0) for sentence in rows])
        word_rows = torch.cat([sentence[1:-1] for sentence in rows])
        return torch.cat([rightward, leftward], -1)[word_rows.to(tokens.device)]

    def _embed_with_boundaries(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[words + 2 x sentences, size / 2]. Each distinct word goes through the CNN once."""
        spellings: list[Sequence[int]] = []
        for words in sentences:
            spellings += [(SENTENCE_START,), *(word.encode("utf-8", "ignore") for word in words), (SENTENCE_END,)]
        distinct = {spelling: row for row, spelling in enumerate(dict.fromkeys(spellings))}
        return self.tokens(list(distinct))[[distinct[spelling] for spelling in spellings]]
