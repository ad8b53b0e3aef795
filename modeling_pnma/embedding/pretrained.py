"""A published encoder, cut down to its lower layers."""

import hashlib
import json
import logging
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..errors import PnmaError


def pretrained_encoder(name: str, depth: float) -> tuple[Any, Tokenizer]:
    """Loads the share `depth` of an encoder's layers. The top ones serve pretraining and say little of roles."""
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unavailable(name, error) from None
    config.use_cache = False
    config.num_hidden_layers = max(round(depth * config.num_hidden_layers), 1)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    return fetch_encoder(name, config)


def fetch_encoder(
    name: str, config: Any, tokenizer: Tokenizer | None = None, **hub_options: Any
) -> tuple[Any, Tokenizer]:
    """Loads as many layers of a published encoder as `config` has, and its tokenizer unless that is given.

    No code or kernel is fetched from the Hub.
    """
    options = {"trust_remote_code": False, **hub_options}
    # Transformers would print a table of the layers that are left out.
    logger = logging.getLogger("transformers.modeling_utils")
    logger.addFilter(_is_no_load_report)
    try:
        tokenizer = tokenizer or getattr(AutoTokenizer.from_pretrained(name, **options), "backend_tokenizer", None)
        transformer, report = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True, use_kernels=False, **options
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise _unavailable(name, error) from None
    finally:
        logger.removeFilter(_is_no_load_report)
    if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:
        raise PnmaError(f"the encoder {name} has no weights for {min(missing)}")
    if tokenizer is None:
        raise PnmaError(f"the encoder {name} has no fast tokenizer")
    return transformer, tokenizer


def encoder_digest(transformer: Any, tokenizer: Tokenizer) -> str:
    """The SHA-256 of the vocabulary and the weights. It covers values alone, so no library release changes it."""
    hasher = hashlib.sha256(json.dumps(tokenizer.get_vocab(), sort_keys=True).encode())
    parameters = (tensor for name, tensor in transformer.named_parameters() if not name.startswith("pooler."))
    for part in sorted(hashlib.sha256(tensor.detach().cpu().contiguous().numpy()).digest() for tensor in parameters):
        hasher.update(part)
    return hasher.hexdigest()


def _unavailable(name: str, error: Exception) -> PnmaError:
    return PnmaError(f"cannot load the encoder {name}: {error}")


def _is_no_load_report(record: logging.LogRecord) -> bool:
    return "LOAD REPORT" not in record.getMessage()
