"""Quicker dropout on the CPU, where torch draws one random number at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 2**16


def quick_dropout(inputs: Tensor, rate: float) -> Tensor:
    """Dropout whose mask takes 16 random bits for each value. Torch's generator seeds it."""
    count, dropped = inputs.numel(), min(round(rate * _LEVELS), _LEVELS - 1)
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-count // 4)).view(np.uint16)[:count]
    kept = torch.from_numpy((bits >= dropped).view(np.uint8)).view(inputs.shape)
    return inputs * kept.to(inputs.dtype).mul_(_LEVELS / (_LEVELS - dropped))


def _forward(layer: nn.Dropout, inputs: Tensor) -> Tensor:
    if layer.training and layer.p and inputs.is_cpu:
        return quick_dropout(inputs, layer.p)
    return nn.Dropout.forward(layer, inputs)


@contextmanager
def with_quick_dropout(model: nn.Module) -> Iterator[None]:
    """Makes the model's dropout layers use `quick_dropout` until the block ends."""
    layers = [layer for layer in model.modules() if type(layer) is nn.Dropout]
    for layer in layers:
        vars(layer)["forward"] = partial(_forward, layer)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
