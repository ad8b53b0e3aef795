"""A sentence as a row of a `datasets.Dataset`."""

from collections.abc import Mapping
from typing import Any

from datasets import Features, List, Value

from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Origin, Sentence

_TEXT, _INDEX, _SCORE = Value("string"), Value("int64"), Value("float64")
_RANGE = List(_INDEX)
_ARGUMENT = {
    "role": _TEXT,
    "text": _TEXT,
    "words": _RANGE,
    "start": _INDEX,
    "end": _INDEX,
    "score": _SCORE,
    "description": _TEXT,
}
_FRAME = {
    "predicate": _INDEX,
    "predicate_words": _RANGE,
    "lemma": _TEXT,
    "roleset": _TEXT,
    "score": _SCORE,
    "arguments": List(_ARGUMENT),
}
FEATURES = Features(
    {
        "words": List(_TEXT),
        "frames": List(_FRAME),
        "style": _TEXT,
        "coverage": _TEXT,
        "lemmas": List(_TEXT),
        "pos": List(_TEXT),
        "text": _TEXT,
        "offsets": List(_RANGE),
        "path": _TEXT,
        "line": _INDEX,
        "format": _TEXT,
    }
)


def sentence_to_row(sentence: Sentence) -> dict[str, Any]:
    """`Sentence.to_dict()` and where the sentence was read."""
    place = {key: getattr(sentence.origin, key, None) for key in ("path", "line", "format")}
    return sentence.to_dict() | place


def sentence_from_row(row: Mapping[str, Any]) -> Sentence:
    return Sentence(
        row["words"],
        [_frame_from_row(frame) for frame in row["frames"]],
        row["style"],
        row["coverage"],
        lemmas=row["lemmas"],
        pos=row["pos"],
        offsets=None if row["offsets"] is None else [(start, end) for start, end in row["offsets"]],
        text=row["text"],
        origin=None if row["path"] is None else Origin(row["path"], row["line"], row["format"]),
    )


def _frame_from_row(row: Mapping[str, Any]) -> Frame:
    arguments = [
        Argument(argument["role"], tuple(argument["words"]), argument["score"], argument["description"])
        for argument in row["arguments"]
    ]
    frame = Frame(row["predicate"], row["roleset"], arguments, row["score"], row["lemma"])
    if tuple(row["predicate_words"]) != frame.verb_range:
        frame.predicate_words = tuple(row["predicate_words"])
    return frame
