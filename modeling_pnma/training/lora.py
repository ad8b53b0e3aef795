"""Low-rank tuning of the encoder's linear layers, through PEFT."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from ..embedding.onednn import linear_product
from .recipe import TrainRecipe


@contextmanager
def tuned_encoder(model: nn.Module, recipe: TrainRecipe, accelerator: Accelerator) -> Iterator[nn.Module | None]:
    """Gives the model's encoder if the recipe tunes it. With LoRA it has its adapters until the block ends."""
    encoder = None if recipe.tuning == "frozen" else model.get_submodule("embedder.encoder")
    merge = add_lora(encoder.transformer, recipe, accelerator) if encoder and recipe.tuning == "lora" else None
    yield encoder
    if merge is not None:
        merge()


def add_lora(transformer: Any, recipe: TrainRecipe, accelerator: Accelerator) -> Callable[[], None]:
    """Adds adapters to the encoder in place. The returned function merges what was learnt into plain layers again."""
    from peft import LoraConfig, get_peft_model  # slow to import

    torch.manual_seed(recipe.seed)
    settings = LoraConfig(r=recipe.lora_rank, lora_alpha=2 * recipe.lora_rank, target_modules="all-linear")
    adapted = get_peft_model(transformer, settings)
    packs = accelerator.device.type == "cpu" and accelerator.mixed_precision == "bf16"
    layers = [layer for layer in transformer.modules() if packs and type(getattr(layer, "base_layer", 0)) is nn.Linear]
    for layer in layers:
        layer.base_layer, layer.cast_input_dtype_enabled = FrozenLinear(layer.base_layer), False

    def merge() -> None:
        for layer in layers:
            layer.base_layer = layer.base_layer.linear
        adapted.merge_and_unload()

    return merge


class FrozenLinear(nn.Module):
    """A frozen linear layer whose weights are converted to bf16 and laid out once, for both directions.

    Under autocast a plain layer does that anew in every step.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.onward = linear_product(linear.weight, linear.bias, torch.bfloat16)
        self.back = linear_product(linear.weight.T, None, torch.bfloat16)

    def forward(self, inputs: Tensor) -> Tensor:
        return _FrozenProduct.apply(inputs, self) if torch.is_autocast_enabled("cpu") else self.linear(inputs)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: FrozenLinear) -> Tensor:
        context.layer = layer
        return layer.onward(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.back(gradients[0]), None
