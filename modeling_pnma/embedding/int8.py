"""Linear layers that multiply in 8-bit integers, through oneDNN."""

import math
from functools import cache

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .onednn import agrees_with_linear, cpu_has

# Weights keep 7 bits, because AVX2 adds pairs of products in 16 bits, which 8 could overflow.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128
_CALIBRATION_SHAPE = (4, 32)
# So many dimensions are rotated together. More cost time and hardly lower the error.
_BLOCK = 16


def has_int8(device: torch.device) -> bool:
    """Whether the hardware can run `Int8Linear`."""
    return device.type == "cpu" and cpu_has("avx2")


def gains_from_int8(device: torch.device) -> bool:
    """Whether int8 is faster than fp32. It is not on AMD's processors before Zen 2, which brought `clwb`."""
    return has_int8(device) and (cpu_has("clwb") or not cpu_has("sse4a"))


@cache
def int8_works() -> bool:
    """Whether this torch has the operators that `Int8Linear` calls, and they give the right product."""
    return agrees_with_linear(Int8Linear)


@torch.no_grad()
def calibration_inputs(network: PreTrainedModel) -> dict[nn.Linear, Tensor]:
    """Each linear layer's input [pieces, size] on fixed random pieces. Its outlier dimensions are those of any text."""
    inputs: dict[nn.Linear, Tensor] = {}

    def note(layer: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        inputs[layer] = arguments[0].flatten(0, -2).float()

    hooks = [layer.register_forward_pre_hook(note) for layer in network.modules() if type(layer) is nn.Linear]
    ids = torch.randint(network.config.vocab_size, _CALIBRATION_SHAPE, generator=torch.Generator().manual_seed(0))
    try:
        network(input_ids=ids)
    finally:
        for hook in hooks:
            hook.remove()
    return inputs


def _hadamard(size: int) -> Tensor:
    """An orthogonal matrix whose entries are all equally large. `size` is a power of two."""
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2), _hadamard(size // 2))


class Int8Linear(nn.Module):
    """A linear layer with quantised weights and dynamically quantised inputs.

    A few outlier dimensions of the input would leave the others no bits. So each dimension is centred, SmoothQuant
    moves half of its spread into the weights, and a Hadamard rotation evens out the peaks that remain. Each row then
    gets a scale of its own, so that one word's size does not cost another its precision.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, calibration: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        weight, (spread, centre) = weight.detach().float(), torch.std_mean(calibration, dim=0)
        norms = weight.norm(dim=0)
        # The floors keep a dimension that was idle in calibration, or has no weights, from being blown up.
        self.smoothing = (norms.clamp(min=0.1 * norms.mean() + 1e-9) / spread.clamp(min=spread.mean() + 1e-9)).sqrt()
        self.shift = -centre * self.smoothing
        self.offset = weight @ centre + (0 if bias is None else bias.detach())
        self.rotation = _hadamard(math.gcd(weight.shape[1], _BLOCK))
        weight = self._rotated(weight / self.smoothing)
        self.weight_scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        rounded = weight.div_(self.weight_scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), [64, weight.shape[1]])
        # Inputs are unsigned. Taking their zero out here spares oneDNN a sum over the weights in every call.
        self.correction = -_ZERO * rounded.sum(1) * self.weight_scales
        self.middle = torch.full_like(centre, _ZERO + 0.5)  # the cast rounds down
        self.weight_zeros = torch.zeros(len(weight), dtype=torch.long)

    def _rotated(self, rows: Tensor) -> Tensor:
        return (rows.reshape(-1, len(self.rotation)) @ self.rotation).view(rows.shape)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = self._rotated(torch.addcmul(self.shift, inputs.flatten(0, -2), self.smoothing))
        scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12)
        scales /= _LARGEST_INPUT
        rounded = torch.addcmul(self.middle, rows, scales.reciprocal(), out=rows).to(torch.uint8)
        weights = (self.packed, self.weight_scales, self.weight_zeros, self.correction)
        products = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *weights, 1.0, 0, torch.float32, "none", [], "")
        outputs = torch.addcmul(self.offset, products, scales, out=products)
        return outputs.to(inputs.dtype).unflatten(0, inputs.shape[:-1])
