"""The two phases of training. `train` trains or fine-tunes a model, and `adapt` gives it a memory or adds to that."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .calls import adapt, train

__all__ = ["adapt", "train"]


def __getattr__(name: str) -> Any:
    # They import torch, which `pnma train --help` should not wait for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.calls"), name)
