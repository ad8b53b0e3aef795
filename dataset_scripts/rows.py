"""A sentence as a row of a `datasets.Dataset`."""

from collections.abc import Mapping
from typing import Any

from datasets import Features, List, Value

from modeling_pnma.records import Origin, Sentence

_TEXT, _INDEX, _SCORE = Value("string"), Value("int64"), Value("float64")
_RANGE = List(_INDEX)
_ARGUMENT = {
    "role": _TEXT,
    "text": _TEXT,
    "words": _RANGE,
    "head": _INDEX,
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
    "roleset_score": _SCORE,
    "guessed": Value("bool"),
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
        "non_predicates": List(_INDEX),
        "notice": _TEXT,
        "path": _TEXT,
        "line": _INDEX,
        "format": _TEXT,
    }
)


def sentence_to_row(sentence: Sentence) -> dict[str, Any]:
    """`Sentence.to_dict()` and where the sentence was read."""
    place = {key: getattr(sentence.origin, key, None) for key in ("path", "line", "format")}
    return sentence.to_dict() | {"non_predicates": sentence.non_predicates} | place


def sentence_from_row(row: Mapping[str, Any]) -> Sentence:
    """The sentence that a row holds, with where it was read."""
    origin = None if row.get("path") is None else Origin(row["path"], row["line"], row["format"])
    return Sentence.from_dict(row, origin)
