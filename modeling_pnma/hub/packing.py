"""Packed checkpoints, which name a published encoder and hold only how theirs differs from it."""

import copy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor
from transformers.utils import SAFE_WEIGHTS_NAME

from ..embedding.encoder import TransformerEncoder
from ..embedding.pretrained import encoder_digest, fetch_encoder
from ..errors import PnmaError
from ..network import PnmaNetwork
from .checkpoint import staged
from .storage import write_parts

_ENCODER = "embedder.encoder.transformer"
# Smaller tensors take no room to speak of, so they stay exact.
_LEAST_SIZE_TO_HALVE = 2**14


def save_packed(model: PnmaNetwork, folder: Path) -> None:
    """Without the encoder's weights, its tokenizer or any code, and with large matrices in fp16."""
    encoder = model.embedder.encoder
    if not (model.config.encoder_name and isinstance(encoder, TransformerEncoder)):
        raise PnmaError("only a model whose encoder came from the Hub can be packed")
    packed = copy.copy(model)
    packed.config = config = copy.deepcopy(model.config)
    published, tokenizer = fetch_encoder(config.encoder_name, config.encoder_config)
    config.encoder_digest = encoder_digest(published, tokenizer)
    adapter = _adapter(encoder.transformer.state_dict(), published.state_dict())
    if adapter is None or tokenizer.get_vocab() != encoder.tokenizer.get_vocab():
        cause = f"this model's encoder is not {config.encoder_name} as published or tuned with LoRA"
        raise PnmaError(f"{cause}, so it cannot be left out")
    own = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith(_ENCODER)}
    weights = {name: _stored(tensor) for name, tensor in (own | adapter).items()}
    with staged(folder) as scratch:
        save_file(weights, scratch / SAFE_WEIGHTS_NAME)
        write_parts(packed, scratch)


def _stored(tensor: Tensor) -> Tensor:
    is_large = tensor.is_floating_point() and tensor.numel() >= _LEAST_SIZE_TO_HALVE
    return tensor.to(torch.float16 if is_large else tensor.dtype, copy=True, memory_format=torch.contiguous_format)


def _adapter(tuned: dict[str, Tensor], published: dict[str, Tensor]) -> dict[str, Tensor] | None:
    """Two thin factors of each change, as training merges LoRA's own away. None if a change is not of low rank."""
    factors = {}
    for name, weight in tuned.items():
        if torch.equal(weight, published[name]):
            continue
        if weight.dim() != 2 or "embed" in name:
            return None
        left, values, right = torch.linalg.svd(weight.double() - published[name].double(), full_matrices=False)
        # Rounding the merged weights cannot have added more than this.
        rank = int((values > torch.finfo(weight.dtype).eps * weight.norm()).sum())
        if 2 * rank > len(values):
            return None
        roots = values[:rank].sqrt()
        factors[f"{_ENCODER}.{name}.left"] = (left[:, :rank] * roots).float()
        factors[f"{_ENCODER}.{name}.right"] = (roots[:, None] * right[:rank]).float()
    return factors


def unpacked(config: Any, stored: dict[str, Tensor], hub_options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `from_pretrained` that make a whole model of a packed checkpoint and its published encoder."""
    name, config = config.encoder_name, copy.deepcopy(config)
    options = {key: value for key, value in hub_options.items() if key not in ("revision", "subfolder")}
    transformer, tokenizer = fetch_encoder(name, copy.deepcopy(config.encoder_config), **options)
    if encoder_digest(transformer, tokenizer) != config.encoder_digest:
        raise PnmaError(f"the encoder {name} is not the one that this model was trained on (its SHA-256 differs)")
    config.encoder_digest = None
    weights = {key: t.float() if t.is_floating_point() else t for key, t in stored.items()}
    for key, weight in transformer.state_dict(prefix=f"{_ENCODER}.").items():
        if f"{key}.left" in weights:
            weights[key] = weight.addmm(weights.pop(f"{key}.left"), weights.pop(f"{key}.right"))
        elif "pooler." not in key:
            weights[key] = weight.clone()  # a view would keep the whole published file mapped
    return {"config": config, "tokenizer": tokenizer, "state_dict": weights}
