"""A copy of the transformer for inference, with its linear layers in the form that is fastest on this hardware."""

import copy
import warnings
from typing import Any

import torch
from torch import Tensor, nn

from ..configuration import Precision
from ..errors import PnmaError
from .int8 import Int8Linear, calibration_inputs, gains_from_int8, has_int8, int8_works
from .onednn import has_bf16, linear_product
from .spilling import spill

# Below this width the casts cost more than the products save.
_LEAST_WIDTH_TO_ROUND = 256


def chosen_precision(wanted: Precision, device: torch.device, width: int) -> Precision:
    """The precision in which an encoder of the given width runs."""
    if wanted == "int8" and not has_int8(device):
        raise PnmaError("int8 needs a CPU with AVX2: choose the precision auto")
    if wanted == "int8" and not int8_works():
        warnings.warn(f"torch {torch.__version__} lacks the int8 operators, so the encoder runs in fp32", stacklevel=2)
        return "fp32"
    if wanted != "auto":
        return wanted
    if width < _LEAST_WIDTH_TO_ROUND:
        return "fp32"
    return "bf16" if has_bf16(device) else "int8" if gains_from_int8(device) and int8_works() else "fp32"


class _FixedLinear(nn.Module):
    def __init__(self, linear: nn.Linear, dtype: torch.dtype, gelu: bool = False) -> None:
        super().__init__()
        # Some architectures read a layer's weight, for its type or device.
        self.weight, self.bias = linear.weight, linear.bias
        self.product = linear_product(linear.weight, linear.bias, dtype, gelu)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs)


def _fixed_layers(transformer: Any, dtype: torch.dtype) -> dict[nn.Module, nn.Module]:
    """A replacement for each linear layer. BERT's first feed-forward layer is replaced together with its GELU."""
    replacements: dict[nn.Module, nn.Module] = {}
    fuses = getattr(transformer.config, "hidden_act", None) == "gelu"
    for module in transformer.modules():
        if fuses and dict(module.named_children()).keys() == {"dense", "intermediate_act_fn"}:
            replacements[module] = replacements[module.dense] = _FixedLinear(module.dense, dtype, gelu=True)
        elif type(module) is nn.Linear and module not in replacements:
            replacements[module] = _FixedLinear(module, dtype)
    return replacements


class InferenceCopy:
    """Runs like the original transformer and shares its other weights. The original stays exact, to train and save."""

    def __init__(self, original: Any, precision: Precision) -> None:
        self.source, self.device = self.source_of(original, precision), original.device
        self.precision = chosen_precision(precision, self.device, original.config.hidden_size)
        replacements: dict[nn.Module, nn.Module]
        if self.precision == "int8":
            with torch.autocast("cpu", enabled=False):  # the caller's would round the scales
                samples = calibration_inputs(original).items()
                replacements = {layer: Int8Linear(layer.weight, layer.bias, inputs) for layer, inputs in samples}
        else:
            replacements = _fixed_layers(original, torch.bfloat16 if self.precision == "bf16" else original.dtype)
        shared: dict[int, Any] = {id(tensor): tensor for tensor in (*original.parameters(), *original.buffers())}
        self.network = copy.deepcopy(original, shared | {id(old): new for old, new in replacements.items()}).eval()

    @staticmethod
    def source_of(original: nn.Module, precision: Precision) -> list[Any]:
        """A value that changes when the original is moved, loaded into or trained."""
        tensors = original.parameters()
        return [precision, *((tensor.data_ptr(), tensor.is_inference() or tensor._version) for tensor in tensors)]

    def spill_original(self, original: nn.Module, precision: Precision) -> None:
        """Moves the original's linear weights, which this copy never reads, out of memory."""
        spill({layer.weight: None for layer in original.modules() if type(layer) is nn.Linear})
        self.source = self.source_of(original, precision)

    def __call__(self, **inputs: Any) -> Any:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == "bf16"):
            return self.network(**inputs)
