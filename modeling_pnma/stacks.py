"""The recurrent stacks of the two papers, and the second paper's attention."""

import warnings

import torch
from torch import Tensor, nn

from .architecture import Architecture
from .layout import Layout


class Lstm(nn.Module):
    """One direction of one layer. Padding stays behind the real words either way, so it never reaches them."""

    def __init__(self, input_size: int, size: int, backward: bool, recurrent_dropout: float = 0.0) -> None:
        super().__init__()
        self.cell = nn.LSTM(input_size, size, batch_first=True)
        self.backward = backward
        self.recurrent_dropout = recurrent_dropout

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        return layout.reverse(self._run(layout.reverse(inputs))) if self.backward else self._run(inputs)

    def _run(self, inputs: Tensor) -> Tensor:
        # Under autocast cuDNN's LSTM runs in fp16, whose gradients underflow without loss scaling.
        with torch.autocast("cuda", enabled=False):
            recurrent = self.cell.get_parameter("weight_hh_l0")
            inputs = inputs.to(recurrent.dtype)
            if not (self.training and self.recurrent_dropout):
                return self.cell(inputs)[0]
            # Dropping a column of the recurrent matrix drops that unit at every step, inside the fused kernel.
            kept = nn.functional.dropout(torch.ones_like(recurrent[0]), self.recurrent_dropout)
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # cuDNN: "weights are not flat"
                return torch.func.functional_call(self.cell, {"weight_hh_l0": recurrent * kept}, inputs)[0]


class AlternatingLstm(nn.Module):
    """Forward and backward layers in turn, joined by x' = ReLU(W[h; x]). The output is the last layer's h."""

    def __init__(self, input_size: int, shape: Architecture) -> None:
        super().__init__()
        self.size = shape.stack_size
        inputs = [input_size] + [self.size] * (shape.stack_layers - 1)
        self.layers = nn.ModuleList(
            Lstm(size, self.size, depth % 2 == 1, shape.recurrent_dropout) for depth, size in enumerate(inputs)
        )
        self.connections = nn.ModuleList(nn.Linear(self.size + size, self.size, bias=False) for size in inputs[:-1])
        for connection in self.connections:
            nn.init.kaiming_normal_(connection.get_parameter("weight"))
        self.dropout = nn.Dropout(shape.stack_dropout)

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        for layer, connection in zip(self.layers, self.connections, strict=False):
            inputs = connection(torch.cat([self.dropout(layer(inputs, layout)), inputs], dim=2)).relu()
        return self.dropout(self.layers[-1](inputs, layout))


class BiLstm(nn.Module):
    def __init__(self, input_size: int, shape: Architecture) -> None:
        super().__init__()
        self.size = 2 * shape.stack_size
        self.layers = nn.ModuleList(
            Lstm(size, shape.stack_size, backward, shape.recurrent_dropout)
            for size in [input_size] + [self.size] * (shape.stack_layers - 1)
            for backward in (False, True)
        )
        self.dropout = nn.Dropout(shape.stack_dropout)

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        layers = list(self.layers)
        for directions in zip(layers[::2], layers[1::2], strict=True):
            inputs = self.dropout(torch.cat([direction(inputs, layout) for direction in directions], dim=2))
        return inputs


class MultiHopAttention(nn.Module):
    """The sentence summary S = softmax(W2 tanh(W1 H)) H, as its share of every word's tag scores.

    A linear layer over [h; S] is one over h plus one over S, so S need not be copied to each word.
    """

    def __init__(self, size: int, shape: Architecture, tag_count: int) -> None:
        super().__init__()
        self.hops = nn.Sequential(
            nn.Linear(size, shape.stack_size, bias=False),
            nn.Tanh(),
            nn.Linear(shape.stack_size, shape.attention_hops, bias=False),
        )
        self.classifier = nn.Linear(shape.attention_hops * size, tag_count, bias=False)

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        """[propositions, width, size] to [propositions, 1, tags]"""
        weights = self.hops(states).masked_fill(~layout.mask[..., None], -torch.inf).softmax(1)
        return self.classifier((weights.transpose(1, 2) @ states).flatten(1))[:, None]


STACKS: dict[str, type[AlternatingLstm | BiLstm]] = {"alternating": AlternatingLstm, "bilstm": BiLstm}
