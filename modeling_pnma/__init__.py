"""Semantic role labelling with a nearest-neighbour memory."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import PnmaError
from .frames import Argument, Frame
from .records import Sentence

if TYPE_CHECKING:
    from .configuration import PnmaConfig
    from .model import PnmaModel
    from .pipeline import SemanticRolePipeline

__all__ = [
    "STARTER",
    "Argument",
    "Frame",
    "PnmaConfig",
    "PnmaError",
    "PnmaModel",
    "SemanticRolePipeline",
    "Sentence",
    "load",
]

STARTER = Path(__file__).with_name("starter")

# Importing these takes seconds, which commands that need no model should not pay.
_NEED_TORCH = {"PnmaConfig": "configuration", "PnmaModel": "model", "SemanticRolePipeline": "pipeline"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import_module(f"{__name__}.pipeline")  # registers the task, so that `pipeline` takes a loaded model
    return getattr(import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)


def checkpoint_of(name: str | os.PathLike[str] | None) -> str | os.PathLike[str]:
    """The starter's folder for None or "starter", unless a local model has that name. Any other name as it is."""
    return STARTER if name is None or (name == "starter" and not Path(name, "config.json").exists()) else name


def load(
    path_or_repo: str | os.PathLike[str] | None = None, *, device: str | None = None, **options: Any
) -> "PnmaModel":
    """Loads a checkpoint with this package's code, running none of the checkpoint's, onto a GPU if there is one.

    Without a path, or with "starter", it is the English starter model. `options` are those of `from_pretrained`, such
    as `revision`.
    """
    import torch

    try:
        torch.empty(0, device=device or None)
    except (RuntimeError, AssertionError, TypeError) as error:
        raise PnmaError(f"cannot use the device {device}: {error}") from None
    model = __getattr__("PnmaModel").from_pretrained(checkpoint_of(path_or_repo), **options)
    return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
