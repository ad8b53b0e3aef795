"""A text in the shape that AllenNLP's SRL predictor returned."""

from collections.abc import Sequence
from typing import Any

from ..frames import OUTSIDE, bio_tags
from .display import Shown, tagged_ranges


def to_allennlp(sentences: Sequence[Shown]) -> dict[str, Any]:
    """One text's sentences as `{"verbs": [{"verb", "description", "tags"}], "words": [...]}`.

    Each verb has a tag for every word of the text. Tags hold only one of two spans that overlap.
    """
    words = [word for sentence in sentences for word in sentence.words]
    verbs, before = [], 0
    for sentence in sentences:
        after = len(words) - before - len(sentence.words)
        for frame in sentence.frames:
            tags = [OUTSIDE] * before + bio_tags(frame, len(sentence.words)) + [OUTSIDE] * after
            verbs.append(_allennlp_verb(words, before + frame.predicate, tags))
        before += len(sentence.words)
    return {"verbs": verbs, "words": words}


def _allennlp_verb(words: list[str], predicate: int, tags: list[str]) -> dict[str, Any]:
    parts = [
        f"[{role}: {' '.join(words[first:stop])}]" if role else words[first]
        for role, first, stop in tagged_ranges(tags)
    ]
    return {"verb": words[predicate], "description": " ".join(parts), "tags": tags}
