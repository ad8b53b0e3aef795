"""A copy of the encoder's network that only runs forward, with its linear layers in the form that is fastest here."""

import copy
from collections.abc import Callable
from typing import Any, Literal

import torch
from torch import Tensor, nn

from ..errors import PnmaError
from .int8 import Int8Linear, capable_of, gains_from_int8, has_int8, typical_inputs

Precision = Literal["auto", "fp32", "bf16", "int8"]

# Below this width the casts cost more than the products save.
_LEAST_WIDTH_TO_ROUND = 256


def has_bf16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and capable_of("avx512_bf16")


def chosen_precision(wanted: Precision, device: torch.device, width: int) -> Precision:
    if wanted == "int8" and not has_int8(device):
        raise PnmaError("int8 needs a CPU with AVX2: choose the precision auto")
    if wanted != "auto":
        return wanted
    if width < _LEAST_WIDTH_TO_ROUND:
        return "fp32"
    return "bf16" if has_bf16(device) else "int8" if gains_from_int8(device) else "fp32"


def packed_product(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Callable[[Tensor], Tensor]:
    """oneDNN's product with weights that are laid out once. A plain layer lays them out anew in every call."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().to(dtype).contiguous(), 64)
    shift = None if bias is None else bias.detach().to(dtype)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs.to(dtype), packed, shift, "none", [], "")


class _PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.product = packed_product(linear.weight, linear.bias, dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs)


class ForwardCopy:
    """It shares all other weights with the original, which stays as it is for training and saving."""

    def __init__(self, original: Any, precision: Precision) -> None:
        self.source, self.device = self.source_of(original, precision), original.device
        self.precision = chosen_precision(precision, self.device, original.config.hidden_size)
        dtype = torch.bfloat16 if self.precision == "bf16" else original.dtype
        native = dtype == torch.float32 or (self.precision == "bf16" and has_bf16(self.device))
        packs = native and self.device.type == "cpu" and torch.backends.mkldnn.is_available()
        shared: dict[int, Any] = {id(tensor): tensor for tensor in (*original.parameters(), *original.buffers())}
        layers = [module for module in original.modules() if type(module) is nn.Linear]
        if self.precision == "int8":
            with torch.autocast("cpu", enabled=False):  # the caller's would round the scales
                shared |= {id(layer): Int8Linear(layer, inputs) for layer, inputs in typical_inputs(original).items()}
        elif packs:
            shared |= {id(layer): _PackedLinear(layer, dtype) for layer in layers}
        elif self.precision == "bf16":
            shared |= {id(layer): copy.deepcopy(layer).bfloat16() for layer in layers}
        self.network = copy.deepcopy(original, shared).eval()

    @staticmethod
    def source_of(original: nn.Module, precision: Precision) -> list[Any]:
        """Changes when the original is moved, loaded into or trained."""
        tensors = original.parameters()
        return [precision, *((tensor.data_ptr(), tensor.is_inference() or tensor._version) for tensor in tensors)]

    def __call__(self, **inputs: Any) -> Any:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == "bf16"):
            return self.network(**inputs)
