"""A table with one row for each argument."""

from collections.abc import Iterator
from typing import Any

from .display import Shown, whole_text

ARGUMENT_COLUMNS = {
    "sentence": int,
    "predicate": int,
    "predicate_text": str,
    "roleset": str,
    "role": str,
    "description": str,
    "text": str,
    "word_start": int,
    "word_end": int,
    "start": int,
    "end": int,
    "score": float,
    "sentence_text": str,
    "head": int,
}


def argument_rows(sentence: Shown, number: int) -> Iterator[dict[str, Any]]:
    """The rows of the `number`th sentence of an output. Positions count from 0, and ranges exclude their end."""
    text = whole_text(sentence)
    for frame in sentence.frames:
        for argument in frame.arguments:
            row = (
                number,
                frame.predicate,
                sentence.text_of(*frame.verb_range),
                frame.roleset,
                argument.role,
                argument.description,
                sentence.text_of(*argument.words),
                *argument.words,
                *sentence.characters_of(*argument.words),
                argument.score,
                text,
                argument.head,
            )
            yield dict(zip(ARGUMENT_COLUMNS, row, strict=True))
