"""A sentence in the shape that AllenNLP's SRL predictor returned."""

from typing import Any

from ..frames import Frame, bio_tags
from .display import Shown, tagged_ranges


def to_allennlp(sentence: Shown) -> dict[str, Any]:
    """`{"words": [...], "verbs": [{"verb", "description", "tags"}]}`. Tags hold only one of two spans that overlap."""
    return {"words": list(sentence.words), "verbs": [_verb(sentence.words, frame) for frame in sentence.frames]}


def _verb(words: list[str], frame: Frame) -> dict[str, Any]:
    tags = bio_tags(frame, len(words))
    parts = [
        f"[{role}: {' '.join(words[first:stop])}]" if role else words[first]
        for role, first, stop in tagged_ranges(tags)
    ]
    return {"verb": words[frame.predicate], "description": " ".join(parts), "tags": tags}
