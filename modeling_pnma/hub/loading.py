"""Loading a model from a checkpoint, as transformers' `from_pretrained` is asked to."""

import copy
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tokenizers import Tokenizer
from transformers import PreTrainedConfig

from ..configuration import FORMAT_VERSION, PnmaConfig, check_config, own_settings
from ..errors import PnmaError
from ..network import PnmaNetwork
from ..predicates.vocabulary import VOCABULARY_FILE, Vocabulary
from .checkpoint import CONFIG_FILE, HUB_OPTIONS, TOKENIZER_FILE, UNFINISHED_SAVE, Checkpoint
from .migration import migrated_settings
from .packing import Packing, unpack
from .storage import read_parts, read_weights

_LOAD_ATTEMPTS = 3


class Loaded(NamedTuple):
    model: PnmaNetwork
    report: dict[str, Any]
    packing: Packing | None


def load_checkpoint(build: Callable[..., Any], source: str | os.PathLike[str], **options: Any) -> Loaded:
    """Loads one version of a checkpoint, starting again if a save replaces it meanwhile.

    `build` is transformers' own `from_pretrained` for the model's class. An option named as a setting overrides it.
    """
    hub_options = {name: value for name in HUB_OPTIONS if (value := options.pop(name, None)) is not None}
    for attempts_left in reversed(range(_LOAD_ATTEMPTS)):
        checkpoint = Checkpoint(source, **hub_options)
        try:
            loaded = _load_version(build, checkpoint, dict(options))
        except (PnmaError, OSError):
            if not attempts_left or not checkpoint.was_replaced():
                raise
        else:
            if not attempts_left or not checkpoint.was_replaced():
                break
    return loaded


def _load_version(build: Callable[..., Any], checkpoint: Checkpoint, options: dict[str, Any]) -> Loaded:
    source, config = checkpoint.source, _config_for(checkpoint, options)
    format_version, config.format_version = config.format_version, FORMAT_VERSION
    files, packing = checkpoint.verified_files(), None
    if VOCABULARY_FILE not in files:
        raise PnmaError(f"{source}: {CONFIG_FILE} does not list {VOCABULARY_FILE}, which every model needs")
    weights = read_weights(files, format_version)
    tokenizer = Tokenizer.from_file(str(files[TOKENIZER_FILE])) if TOKENIZER_FILE in files else None
    if config.encoder_digest:
        weights, tokenizer, packing = unpack(config, weights, checkpoint.hub_options)
        config.encoder_revision, config.encoder_digest = packing.revision, None
    options.setdefault("use_kernels", False)  # Transformers would fetch GPU kernels, which are code, from the Hub
    options |= {
        "config": config,
        "state_dict": weights,
        "vocabulary": Vocabulary.load(files[VOCABULARY_FILE]),
        "tokenizer": tokenizer,
        "output_loading_info": True,
        "ignore_mismatched_sizes": True,  # reported below, with the file's name
    }
    try:
        model, report = build(None, **options)
    except TypeError as error:
        # Transformers hands the options that it does not know to the model's constructor.
        if not (unknown := re.search(r"unexpected keyword argument '(\w+)'", str(error))) or unknown[1] not in options:
            raise
        raise PnmaError(f"loading has no option {unknown[1]!r}, and the config no setting of that name") from None
    for kind in ("missing", "unexpected", "mismatched"):
        if keys := sorted(map(str, report[f"{kind}_keys"])):
            raise PnmaError(f"{source}: model.safetensors does not fit {CONFIG_FILE}: {kind} {keys[0]}")
    model.name_or_path = model.config.name_or_path = os.fspath(source)
    read_parts(model, checkpoint, files, format_version)
    return Loaded(model, report, packing)


def _config_for(checkpoint: Checkpoint, options: dict[str, Any]) -> PnmaConfig:
    """The checkpoint's config, or the one in `options`, with the settings that are taken out of `options`."""
    given = options.pop("config", None)
    try:
        # As remote code, the config's class comes from another copy of its module.
        if isinstance(given, PreTrainedConfig):
            config = copy.deepcopy(given)
        else:
            config = PnmaConfig.from_pretrained(given) if given else PnmaConfig.from_json_file(checkpoint.config_path)
    except (ValueError, TypeError) as error:
        raise PnmaError(f"{checkpoint.source}: {CONFIG_FILE} cannot be used: {error}") from None
    vars(config).pop(UNFINISHED_SAVE, None)
    config.update(migrated_settings(config.format_version))
    for name in options.keys() & {setting.name for setting in own_settings()}:
        setattr(config, name, options.pop(name))
    config.files = checkpoint.digests
    check_config(config)
    return config
