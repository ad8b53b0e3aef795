"""Low-rank tuning of the encoder's linear layers, through PEFT."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from ..embedding.onednn import linear_product
from .recipe import TrainRecipe

# LoRA's alpha, as a multiple of the rank.
_SCALING = 2


@contextmanager
def tuned_encoder(
    model: nn.Module, recipe: TrainRecipe, accelerator: Accelerator, earlier: Mapping[str, Tensor] = {}
) -> Iterator[nn.Module | None]:
    """Gives the model's encoder if the recipe tunes it. With LoRA it has its adapters until the block ends.

    `earlier` is the adapter of a packed checkpoint, for LoRA to go on from.
    """
    encoder = None if recipe.tuning == "frozen" else model.get_submodule("embedder.encoder")
    factors = {name.removeprefix("embedder.encoder.transformer."): factor for name, factor in earlier.items()}
    merge = add_lora(encoder.transformer, recipe, accelerator, factors) if encoder and recipe.tuning == "lora" else None
    yield encoder
    if merge is not None:
        merge()


def add_lora(
    transformer: Any, recipe: TrainRecipe, accelerator: Accelerator, earlier: Mapping[str, Tensor] = {}
) -> Callable[[], None]:
    """Adds adapters to the encoder in place. The returned function merges what was learnt into plain layers again."""
    from peft import LoraConfig, get_peft_model  # slow to import

    torch.manual_seed(recipe.seed)
    settings = LoraConfig(r=recipe.lora_rank, lora_alpha=_SCALING * recipe.lora_rank, target_modules="all-linear")
    adapted = get_peft_model(transformer, settings)
    fuses = accelerator.device.type == "cpu" and accelerator.mixed_precision == "bf16"
    for name, layer in transformer.named_modules():
        if type(getattr(layer, "base_layer", None)) is nn.Linear:
            if f"{name}.weight.left" in earlier:
                _take_over(layer, earlier[f"{name}.weight.left"], earlier[f"{name}.weight.right"])
            if fuses:
                vars(layer)["forward"] = partial(_fused_forward, layer, FrozenLinear(layer.base_layer))
    return adapted.merge_and_unload


@torch.no_grad()
def _take_over(layer: Any, left: Tensor, right: Tensor) -> None:
    """Moves the change `left @ right` from a layer's frozen weight into its adapter, so that ranks do not add up."""
    down, up = layer.lora_A.default.weight, layer.lora_B.default.weight
    left, right = left[:, : len(down)].to(up), right[: len(down)].to(down)
    layer.base_layer.weight -= left @ right
    up[:, : len(right)], down[: len(right)] = left / _SCALING**0.5, right / _SCALING**0.5


class FrozenLinear:
    """A frozen linear layer whose weights are converted to bf16 and laid out once, for both directions.

    Under autocast a plain layer does that anew in every step.
    """

    def __init__(self, linear: nn.Linear) -> None:
        self.onward = linear_product(linear.weight, linear.bias, torch.bfloat16)
        self.back = linear_product(linear.weight.T, None, torch.bfloat16)


def _fused_forward(layer: Any, frozen: FrozenLinear, inputs: Tensor) -> Tensor:
    if not torch.is_autocast_enabled("cpu"):
        return type(layer).forward(layer, inputs)
    factors = (layer.lora_A.default.weight, layer.lora_B.default.weight)
    outputs = AdaptedProduct.apply(inputs.flatten(0, -2).bfloat16(), *(f.bfloat16() for f in factors), frozen)
    return outputs.unflatten(0, inputs.shape[:-1])


class AdaptedProduct(torch.autograd.Function):
    """A frozen layer and its adapter on [rows, size]. The adapter's product is added in place, in both directions."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, down: Tensor, up: Tensor, frozen: FrozenLinear) -> Tensor:
        narrow = (inputs @ down.T).mul_(_SCALING)
        context.frozen = frozen
        context.save_for_backward(inputs, down, up, narrow)
        return frozen.onward(inputs).addmm_(narrow, up.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, Tensor, None]:
        (inputs, down, up, narrow), outer = context.saved_tensors, gradients[0]
        inner = (outer @ up).mul_(_SCALING)
        for_inputs = context.frozen.back(outer).addmm_(inner, down) if context.needs_input_grad[0] else None
        return for_inputs, inner.T @ inputs, (narrow.T @ outer).T, None
