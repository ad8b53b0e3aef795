"""The recurrent stacks of the two papers, and the second paper's attention."""

import warnings
from itertools import zip_longest

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..embedding.layout import Layout, rounded_up
from .other_frames import OtherFrames


class Lstm(nn.Module):
    """One direction of one layer. Padding stays behind the real words either way, so it never reaches them."""

    def __init__(self, input_size: int, size: int, backward: bool, recurrent_dropout: float = 0.0) -> None:
        super().__init__()
        self.cell = nn.LSTM(input_size, size, batch_first=True)
        # Forget gates start open, so that the predicate reaches far words from the first step on.
        with torch.no_grad():
            self.cell.get_parameter("bias_ih_l0")[size : 2 * size] += 1
        self.backward = backward
        self.recurrent_dropout = recurrent_dropout

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        return layout.reverse(self._run(layout.reverse(inputs))) if self.backward else self._run(inputs)

    def _run(self, inputs: Tensor) -> Tensor:
        # Under autocast cuDNN's LSTM runs in fp16, whose gradients underflow without loss scaling.
        with torch.autocast("cuda", enabled=False):
            recurrent = self.cell.get_parameter("weight_hh_l0")
            inputs = inputs.to(recurrent.dtype)
            if inputs.device.type == "cpu" and not (self.training or torch.is_grad_enabled()):
                # oneDNN keeps a kernel of half a megabyte for every shape, so a long stream must have few shapes.
                count, width = inputs.shape[:2]
                padding = (0, 0, 0, rounded_up(width, 2) - width, 0, rounded_up(count, 2) - count)
                return self.cell(nn.functional.pad(inputs, padding))[0][:count, :width]
            if not (self.training and self.recurrent_dropout):
                return self.cell(inputs)[0]
            # Dropping a column of the recurrent matrix drops that unit at every step, inside the fused kernel.
            kept = nn.functional.dropout(torch.ones_like(recurrent[0]), self.recurrent_dropout)
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # cuDNN: "weights are not flat"
                return torch.func.functional_call(self.cell, {"weight_hh_l0": recurrent * kept}, inputs)[0]


class Connection(nn.Module):
    """The next layer's input, ReLU(W[h; x]). With `residual` it is added to x, where that fits, and normalised."""

    def __init__(self, input_size: int, size: int, residual: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(size + input_size, size, bias=False)
        self.adds = residual and input_size == size
        self.norm = nn.LayerNorm(size) if residual else nn.Identity()
        if not self.adds:
            nn.init.kaiming_normal_(self.linear.weight)

    def forward(self, states: Tensor, inputs: Tensor) -> Tensor:
        outputs = self.linear(torch.cat([states, inputs], dim=2)).relu()
        return self.norm(inputs + outputs if self.adds else outputs)


class AlternatingLstm(nn.Module):
    """Forward and backward layers in turn, with a connection layer after each. The paper has none after the last."""

    def __init__(self, input_size: int, shape: Architecture) -> None:
        super().__init__()
        self.size = shape.stack_size
        inputs = [input_size] + [self.size] * (shape.stack_layers - 1)
        self.layers = nn.ModuleList(
            Lstm(size, self.size, depth % 2 == 1, shape.recurrent_dropout) for depth, size in enumerate(inputs)
        )
        connected = inputs if shape.residual else inputs[:-1]
        self.connections = nn.ModuleList(Connection(size, self.size, shape.residual) for size in connected)
        self.dropout = nn.Dropout(shape.stack_dropout)
        self.other_frames = OtherFrames(self.size) if shape.other_frames else None

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        for depth, (layer, connection) in enumerate(zip_longest(self.layers, self.connections)):
            if self.other_frames is not None and depth == len(self.layers) // 2:
                inputs = self.other_frames(inputs, layout.families)
            states = self.dropout(layer(inputs, layout))
            inputs = states if connection is None else connection(states, inputs)
        return inputs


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
