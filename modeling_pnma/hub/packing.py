"""Packed weights, which name a published encoder and hold only how the model's differs from it."""

from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from ..configuration import PnmaConfig
from ..embedding.encoder import TransformerEncoder
from ..errors import PnmaError
from ..network import PnmaNetwork
from .revisions import published_encoder

_ENCODER = "embedder.encoder.transformer"
# Smaller tensors take no room to speak of, so they stay exact.
_LEAST_SIZE_TO_HALVE = 2**14


@dataclass
class Packing:
    """How a model's encoder is made from a published one."""

    revision: str | None
    digest: str
    # Two thin factors for each matrix that LoRA changed.
    adapter: dict[str, Tensor]
    # Of the encoder that results, to tell whether a model still has it.
    checksums: dict[str, int]


def packing_of(model: PnmaNetwork, known: Packing | None = None) -> Packing:
    """Compares the model's encoder with the published one, unless `known` still describes it."""
    config, encoder = model.config, model.embedder.encoder
    if not config.encoder_name or not isinstance(encoder, TransformerEncoder):
        raise PnmaError("only a model whose encoder came from the Hub can be packed")
    checksums = _encoder_checksums(model.state_dict())
    if known is not None and known.checksums == checksums:
        return known
    published = published_encoder(config)
    adapter = _adapter(encoder.transformer.state_dict(), published.transformer.state_dict())
    if adapter is None or published.tokenizer.get_vocab() != encoder.tokenizer.get_vocab():
        cause = f"this model's encoder is not {config.encoder_name} as published or tuned with LoRA"
        raise PnmaError(f"{cause}, so it cannot be left out")
    return Packing(published.revision, published.digest, adapter, checksums)


def packed_weights(model: PnmaNetwork, packing: Packing) -> dict[str, Tensor]:
    """The tensors without the encoder's, with large ones in fp16. Those that were loaded from fp16 lose nothing."""
    own = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith(_ENCODER)}
    return {name: _as_packed(tensor) for name, tensor in (own | packing.adapter).items()}


def unpack(
    config: PnmaConfig, stored: dict[str, Tensor], hub_options: dict[str, Any]
) -> tuple[dict[str, Tensor], Tokenizer, Packing]:
    """The whole model's weights and tokenizer, from a packed checkpoint's tensors and its published encoder."""
    options = {key: value for key, value in hub_options.items() if key not in ("revision", "subfolder")}
    published = published_encoder(config, **options)
    weights = {key: t.float() if t.is_floating_point() else t for key, t in stored.items()}
    for key, weight in published.transformer.state_dict(prefix=f"{_ENCODER}.").items():
        if f"{key}.left" in weights:
            weights[key] = weight.addmm(weights.pop(f"{key}.left"), weights.pop(f"{key}.right"))
        elif "pooler." not in key:
            weights[key] = weight.clone()  # a view would keep the whole published file mapped
    adapter = {key: tensor for key, tensor in stored.items() if key.startswith(_ENCODER)}
    packing = Packing(published.revision, published.digest, adapter, _encoder_checksums(weights))
    return weights, published.tokenizer, packing


def _encoder_checksums(weights: dict[str, Tensor]) -> dict[str, int]:
    """For each tensor, the sum of its bit patterns: exact on any device, and far quicker than a hash."""
    return {
        name: int(tensor.float().view(torch.int32).sum(dtype=torch.int32))
        for name, tensor in weights.items()
        if name.startswith(_ENCODER)
    }


def _as_packed(tensor: Tensor) -> Tensor:
    is_large = tensor.is_floating_point() and tensor.numel() >= _LEAST_SIZE_TO_HALVE
    return tensor.to(torch.float16 if is_large else tensor.dtype, copy=True, memory_format=torch.contiguous_format)


def _adapter(tuned: dict[str, Tensor], published: dict[str, Tensor]) -> dict[str, Tensor] | None:
    """Factors each change, as training merges LoRA's own factors away. None if a change is not of low rank."""
    factors = {}
    for name, weight in tuned.items():
        weight = weight.cpu()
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
