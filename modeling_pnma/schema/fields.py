"""The keys of a record's dictionaries, with the checks that a file corrected by hand needs."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args

from ..errors import SentenceError, counted
from ..frames import Argument, Coverage, Frame, Style
from .extents import ExtentReader


class _FieldType(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _is_range(value: Any) -> bool:
    return _is_list(value) and len(value) == 2 and type(value[0]) is int and type(value[1]) is int


def _one_of(choices: tuple[str, ...]) -> _FieldType:
    return _FieldType(" or ".join(map(json.dumps, choices)), lambda value: value in choices)


_TEXT_FIELD = _FieldType("a string", lambda value: isinstance(value, str))
_NAME_FIELD = _FieldType(
    "a name without spaces", lambda value: isinstance(value, str) and value.split() == [value] and value.isprintable()
)
_INTEGER_FIELD = _FieldType("a whole number", lambda value: type(value) is int)
_SCORE_FIELD = _FieldType("a number", lambda value: type(value) in (int, float) and abs(value) < 1e308)
_LIST_FIELD = _FieldType("a list", _is_list)
_TEXTS_FIELD = _FieldType(
    "a list of strings", lambda value: _is_list(value) and all(isinstance(item, str) for item in value)
)
_POSITIONS_FIELD = _FieldType(
    "a list of word positions",
    lambda value: _is_list(value) and all(type(item) is int for item in value),
)
_BOOLEAN_FIELD = _FieldType("true or false", lambda value: type(value) is bool)
_RANGE_FIELD = _FieldType("a range of two whole numbers, [first, last + 1]", _is_range)
_OFFSETS_FIELD = _FieldType(
    "a list of character ranges, [start, end]",
    lambda value: _is_list(value) and all(_is_range(item) and 0 <= item[0] <= item[1] < 2**63 for item in value),
)

SENTENCE_KEYS = {
    "words": _TEXTS_FIELD,
    "frames": _LIST_FIELD,
    "style": _one_of(get_args(Style)),
    "coverage": _one_of(get_args(Coverage)),
    "lemmas": _TEXTS_FIELD,
    "pos": _TEXTS_FIELD,
    "text": _TEXT_FIELD,
    "offsets": _OFFSETS_FIELD,
    "non_predicates": _POSITIONS_FIELD,
    "notice": _TEXT_FIELD,
}
_FRAME_KEYS = {
    "predicate": _INTEGER_FIELD,
    "predicate_words": _RANGE_FIELD,
    "lemma": _TEXT_FIELD,
    "roleset": _TEXT_FIELD,
    "roleset_score": _SCORE_FIELD,
    "guessed": _BOOLEAN_FIELD,
    "score": _SCORE_FIELD,
    "arguments": _LIST_FIELD,
}
_ARGUMENT_KEYS = {
    "role": _NAME_FIELD,
    "text": _TEXT_FIELD,
    "words": _RANGE_FIELD,
    "head": _INTEGER_FIELD,
    "start": _INTEGER_FIELD,
    "end": _INTEGER_FIELD,
    "score": _SCORE_FIELD,
    "description": _TEXT_FIELD,
}


def check_sentence_fields(fields: Any) -> None:
    """Checks the top level of a sentence's dictionary."""
    _check_fields(fields, SENTENCE_KEYS, ("words",), "the sentence", allows_others=True)
    for key in ("lemmas", "pos", "offsets"):
        if fields.get(key) is not None and len(fields[key]) != len(fields["words"]):
            entries, words = counted(len(fields[key]), "entry", "entries"), counted(len(fields["words"]), "word")
            raise SentenceError(f'"{key}" has {entries} for {words}')


def frame_from_dict(fields: Any, name: str, extents: ExtentReader) -> Frame:
    """Reads what `Frame.to_dict` returns. Messages call the frame `name`."""
    _check_fields(fields, _FRAME_KEYS, ("predicate",), name)
    frame = Frame(
        fields["predicate"],
        fields.get("roleset"),
        score=fields.get("score"),
        lemma=fields.get("lemma"),
        roleset_score=fields.get("roleset_score"),
        guessed=bool(fields.get("guessed")),
    )
    if (verb := fields.get("predicate_words")) and tuple(verb) != frame.verb_range:
        frame.predicate_words = (verb[0], verb[1])
    seen = set()
    for index, entry in enumerate(fields.get("arguments") or []):
        argument = _argument_from_dict(entry, f"{name}.arguments[{index}]", extents)
        if (argument.role, argument.words) in seen:
            raise SentenceError(f"{name} has {argument.role} on {list(argument.words)} twice")
        seen.add((argument.role, argument.words))
        frame.arguments.append(argument)
    return frame


def _argument_from_dict(fields: Any, name: str, extents: ExtentReader) -> Argument:
    _check_fields(fields, _ARGUMENT_KEYS, ("role",), name)
    words = extents.read(fields, name)
    # Whoever moves a boundary need not move the head as well.
    head = fields.get("head") if fields.get("head") in range(*words) else None
    return Argument(fields["role"], words, fields.get("score"), fields.get("description"), head=head)


def _check_fields(
    fields: Any, kinds: dict[str, _FieldType], required: tuple[str, ...], name: str, allows_others: bool = False
) -> None:
    if not isinstance(fields, Mapping):
        raise SentenceError(f"{name} must be an object, not {_as_json(fields)}")
    for key, value in fields.items():
        if key not in kinds:
            if not allows_others:
                raise SentenceError(f"{name} has the unknown key {_as_json(key)}; its keys are {', '.join(kinds)}")
        elif value is not None and not kinds[key].accepts(value):
            raise SentenceError(f'"{key}" of {name} must be {kinds[key].description}, not {_as_json(value)}')
    for key in required:
        if fields.get(key) is None:
            raise SentenceError(f'{name} has no "{key}"')


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr, skipkeys=True)
    return text if len(text) <= 60 else f"{text[:57]}..."
