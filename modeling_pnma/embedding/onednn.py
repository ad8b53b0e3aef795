"""Products through torch's private oneDNN operators, and the checks that keep plain torch in use where they fail."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

Product = Callable[[Tensor], Tensor]


def cpu_has(instruction: str) -> bool:
    """Whether the processor has an instruction set, as far as this torch can tell."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get(instruction))


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and cpu_has("avx512_bf16")


def agrees_with_linear(build: Callable[[Tensor, Tensor, Tensor], Product], gelu: bool = False) -> bool:
    """Whether `build(weight, bias, inputs)` makes a product that runs and gives a linear layer's output.

    Private operators can vanish or change in any release of torch, and this code is frozen into checkpoints.
    """
    generator = torch.Generator().manual_seed(0)
    weight, inputs = torch.randn(2, 48, 64, generator=generator, dtype=torch.float32, device="cpu")
    weight, bias = weight / 8, inputs[0, :48]
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        expected = _plain_product(weight, bias, gelu)(inputs)
        try:
            found = build(weight, bias, inputs)(inputs)
            return found.shape == expected.shape and bool((found - expected).norm() < 0.05 * expected.norm())
        except Exception:  # a changed operator may fail in any way
            return False


def linear_product(weight: Tensor, bias: Tensor | None, dtype: torch.dtype, gelu: bool = False) -> Product:
    """A linear layer with fixed weights, optionally followed by GELU, in the fastest form that works here."""
    weight, bias = weight.detach().to(dtype), None if bias is None else bias.detach().to(dtype)
    is_native = dtype == torch.float32 or (dtype == torch.bfloat16 and has_bf16(weight.device))
    packs = weight.device.type == "cpu" and is_native and packing_works(dtype, gelu)
    return (_packed_product if packs else _plain_product)(weight, bias, gelu)


@cache
def packing_works(dtype: torch.dtype, gelu: bool) -> bool:
    return agrees_with_linear(lambda weight, bias, _: _packed_product(weight.to(dtype), bias.to(dtype), gelu), gelu)


def _packed_product(weight: Tensor, bias: Tensor | None, gelu: bool) -> Product:
    """Lays the weights out once, where a plain layer does so in every call, and fuses the bias and the activation."""
    packed, dtype = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 64), weight.dtype
    post_op: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs.to(dtype), packed, bias, *post_op)


def _plain_product(weight: Tensor, bias: Tensor | None, gelu: bool) -> Product:
    def product(inputs: Tensor) -> Tensor:
        outputs = nn.functional.linear(inputs.to(weight.dtype), weight, bias)
        return nn.functional.gelu(outputs) if gelu else outputs

    return product
