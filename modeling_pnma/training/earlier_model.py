"""The trained model that `--start-from` names."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import torch

from .. import load
from ..architecture import Architecture
from ..configuration import check_config
from ..errors import PnmaError
from ..model import PnmaModel
from ..roles.other_frames import OtherFrames
from .recipe import TrainRecipe
from .splits import Splits
from .vocabularies import build_lexicon

# No weight has a shape that depends on these: the dropout rates.
_CHANGEABLE = [field.name for field in fields(Architecture) if field.type is float]
# These shape a model too, but only its record has them.
_RECORDED_SHAPE = ("encoder", "encoder_depth", "elmo", "vectors")


def load_earlier_model(source: str, settings: dict[str, Any]) -> tuple[PnmaModel, dict[str, Any]]:
    """The model, and the settings that give its shape. The run's own `settings` may not change that shape."""
    model = load(source, device="cpu", **{name: settings[name] for name in _CHANGEABLE if name in settings})
    if settings.get("other_frames") and not model.config.other_frames:
        _add_other_frames(model)
    recorded = model.record.get("train", {}).get("recipe", {})
    shape = {name: recorded[name] for name in _RECORDED_SHAPE if name in recorded}
    shape |= {field.name: getattr(model.config, field.name) for field in fields(Architecture)}
    shape["fold_case"] = settings.get("fold_case", model.config.fold_case)  # the caller applies it, or refuses it
    for name in sorted(shape.keys() & settings.keys()):
        given = settings[name]
        if shape[name] not in (given, Path(given).name if isinstance(given, str) else given):
            raise PnmaError(f"--start-from {source}: its {name} is {shape[name]!r}, which training cannot change")
    return model, shape


def _add_other_frames(model: PnmaModel) -> None:
    """Gives the stack the layer that sees other frames, which changes no label until it has been trained."""
    model.config.other_frames = True
    check_config(model.config)
    torch.manual_seed(0)  # the same start in every process, and for a run that resumes
    model.stack.other_frames = OtherFrames(model.stack.size)


def was_trained_on(model: PnmaModel, splits: Splits) -> bool:
    """Whether the training sentences are the very corpus that the model has learnt."""
    counts = build_lexicon(splits.train, language="").counts
    return counts == model.vocabulary.lexicon.counts and splits.roles == set(model.config.roles)


def choose_trained_parts(model: PnmaModel, recipe: TrainRecipe) -> None:
    """Makes the same parameters require a gradient as in a new model."""
    model.requires_grad_()
    for fixed in (model.memory, dict(model.embedder.tables).get("vector")):
        if fixed is not None:
            fixed.requires_grad_(False)
    if recipe.tuning != "frozen" and model.config.encoder_config is None:
        raise PnmaError(f"--tuning {recipe.tuning} needs a Hub encoder")
    if model.embedder.encoder is not None:
        model.embedder.encoder.requires_grad_(recipe.tuning == "full")
