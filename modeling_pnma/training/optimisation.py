"""The optimiser and its learning rate over time."""

from collections import defaultdict
from collections.abc import Mapping

import torch
from torch import nn

from .recipe import Schedule

_WARM_UP = 0.04
# A handful of scalars that have far to go.
_FAST_PARAMETERS = ("mix.logits", "crf.transitions", "crf.start", "crf.end")
_FAST_FACTOR = 5


def build_optimizer(
    parameters: dict[str, nn.Parameter],
    schedule: Schedule,
    encoder_learning_rate: float,
    factors: Mapping[str, float] = {},
) -> torch.optim.Optimizer:
    """Builds AdamW, or the papers' Adam with one rate and one penalty for everything outside the encoder.

    `factors` multiply the rates of the parameters whose names begin with their keys.
    """
    groups: dict[tuple[float, float], list[nn.Parameter]] = defaultdict(list)
    for name, parameter in parameters.items():
        peak, decay = schedule.learning_rate, schedule.weight_decay
        if name.startswith("embedder.encoder."):
            peak = encoder_learning_rate
        peak *= next((factor for prefix, factor in factors.items() if name.startswith(prefix)), 1)
        if schedule.optimizer == "adamw":
            if name.endswith(_FAST_PARAMETERS):
                peak, decay = peak * _FAST_FACTOR, 0.0
            elif parameter.dim() < 2 or name.endswith("mix.scale"):
                decay = 0.0
        groups[peak, decay].append(parameter)
    settings = [{"params": members, "peak": peak, "weight_decay": decay} for (peak, decay), members in groups.items()]
    if schedule.optimizer == "adam":
        return torch.optim.Adam(settings, fused=True)
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)


def rate_factor(decay: str, done: float) -> float:
    """The share of the peak rate when the share `done` of all epochs has passed."""
    if decay == "linear":
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
    if decay == "halving":
        return 0.5 ** ((done >= 0.5) + (done >= 0.75))
    return 1.0
