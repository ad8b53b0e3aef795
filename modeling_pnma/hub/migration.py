"""How the files of an earlier checkpoint format become those of the current one."""

import re
from typing import Any

from torch import Tensor

# Format 1's names for tensors and ours, applied in this order.
_RENAMED_TENSORS = {
    r"^role_head\.": "tagger.",
    r"^predicate_head\.": "predicate_finder.",
    r"^memory_head\.(?=classifier\.|decoder\.)": "memory.tagger.",
    r"^memory_head\.mixing$": "memory.vote_weights",
    r"^memory_head\.": "memory.",
    r"\.clues\.weight$": ".features.weight",
}


def migrated_weights(weights: dict[str, Tensor], format_version: int) -> dict[str, Tensor]:
    """The tensors under their current names."""
    if format_version == 1:
        for old, new in _RENAMED_TENSORS.items():
            weights = {re.sub(old, new, name): tensor for name, tensor in weights.items()}
    return weights


def migrated_lessons(lessons: list[dict[str, Any]], format_version: int) -> list[dict[str, Any]]:
    """The metadata of the lessons' file with its current keys."""
    if format_version == 1:
        for frame in (frame for lesson in lessons for frame in lesson["frames"]):
            frame["model_lemma"] = frame.pop("topic")
    return lessons
