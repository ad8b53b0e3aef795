"""The inverse of `Sentence.to_dict()`, with the checks that a file corrected by hand needs."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, get_args

from modeling_pnma.frames import Argument, Frame, Style
from modeling_pnma.records import Coverage, Sentence

from .checks import SentenceError, check_frames


class _Kind(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _is_range(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is int and type(value[1]) is int


def _one_of(choices: tuple[str, ...]) -> _Kind:
    return _Kind(" or ".join(map(json.dumps, choices)), lambda value: value in choices)


_TEXT = _Kind("a string", lambda value: type(value) is str)
_NAME = _Kind(
    "a name without spaces", lambda value: type(value) is str and value.split() == [value] and value.isprintable()
)
_INTEGER = _Kind("a whole number", lambda value: type(value) is int)
_SCORE = _Kind("a number", lambda value: type(value) in (int, float) and abs(value) < 1e308)
_LIST = _Kind("a list", lambda value: type(value) is list)
_TEXTS = _Kind("a list of strings", lambda value: type(value) is list and all(type(item) is str for item in value))
_RANGE = _Kind("a range of two whole numbers, [first, last + 1]", _is_range)
_OFFSETS = _Kind(
    "a list of character ranges, [start, end]",
    lambda value: type(value) is list and all(_is_range(item) and 0 <= item[0] <= item[1] < 2**63 for item in value),
)

SENTENCE_KEYS = {
    "words": _TEXTS,
    "frames": _LIST,
    "style": _one_of(get_args(Style)),
    "coverage": _one_of(get_args(Coverage)),
    "lemmas": _TEXTS,
    "pos": _TEXTS,
    "text": _TEXT,
    "offsets": _OFFSETS,
}
_FRAME_KEYS = {
    "predicate": _INTEGER,
    "predicate_words": _RANGE,
    "lemma": _TEXT,
    "roleset": _TEXT,
    "score": _SCORE,
    "arguments": _LIST,
}
_ARGUMENT_KEYS = {
    "role": _NAME,
    "text": _TEXT,
    "words": _RANGE,
    "start": _INTEGER,
    "end": _INTEGER,
    "score": _SCORE,
    "description": _TEXT,
}


def sentence_from_object(fields: Any) -> Sentence:
    """A null counts as a missing key. Unknown keys are allowed only at the top level."""
    _check(fields, SENTENCE_KEYS, ("words",), "the sentence", allows_others=True)
    words = fields["words"]
    style: Style = fields.get("style") or "spans"
    for key in ("lemmas", "pos", "offsets"):
        if fields.get(key) is not None and len(fields[key]) != len(words):
            raise SentenceError(f'"{key}" has {len(fields[key])} entries for {len(words)} words')
    frames = [_frame(frame, f"frames[{index}]") for index, frame in enumerate(fields.get("frames") or [])]
    check_frames(frames, len(words), style)
    coverage: Coverage = "none" if fields.get("frames") is None else fields.get("coverage") or "full"
    if coverage == "none" and any(frame.arguments for frame in frames):
        raise SentenceError('the sentence has arguments, but its "coverage" is "none"; make it "full" or "partial"')
    offsets = fields.get("offsets")
    return Sentence(
        words,
        sorted(frames, key=lambda frame: frame.predicate),
        style,
        coverage,
        lemmas=fields.get("lemmas"),
        pos=fields.get("pos"),
        offsets=None if offsets is None else [(start, end) for start, end in offsets],
        text=fields.get("text"),
    )


def stale_texts(fields: dict[str, Any], sentence: Sentence) -> Iterator[str]:
    """Whoever corrects an argument's text and not its range would otherwise lose the correction unawares."""
    for frame in fields.get("frames") or []:
        for argument in frame.get("arguments") or []:
            given, actual = argument.get("text"), sentence.text_of(*argument["words"])
            if given is not None and "".join(given.split()) != "".join(actual.split()):
                yield f"{argument['role']} is read as its words {argument['words']}, {actual!r}, not its text {given!r}"


def _frame(fields: Any, name: str) -> Frame:
    _check(fields, _FRAME_KEYS, ("predicate",), name)
    frame = Frame(fields["predicate"], fields.get("roleset"), score=fields.get("score"), lemma=fields.get("lemma"))
    if (verb := fields.get("predicate_words")) and tuple(verb) != frame.verb_range:
        frame.predicate_words = (verb[0], verb[1])
    seen = set()
    for index, argument in enumerate(fields.get("arguments") or []):
        _check(argument, _ARGUMENT_KEYS, ("role", "words"), f"{name}.arguments[{index}]")
        role, (first, stop) = argument["role"], argument["words"]
        if (role, first, stop) in seen:
            raise SentenceError(f"{name} has {role} on [{first}, {stop}] twice")
        seen.add((role, first, stop))
        frame.arguments.append(Argument(role, (first, stop), argument.get("score"), argument.get("description")))
    return frame


def _check(
    fields: Any, kinds: dict[str, _Kind], required: tuple[str, ...], name: str, allows_others: bool = False
) -> None:
    if type(fields) is not dict:
        raise SentenceError(f"{name} must be an object, not {_show(fields)}")
    for key, value in fields.items():
        if key not in kinds:
            if not allows_others:
                raise SentenceError(f"{name} has the unknown key {_show(key)}; its keys are {', '.join(kinds)}")
        elif value is not None and not kinds[key].accepts(value):
            raise SentenceError(f'"{key}" of {name} must be {kinds[key].description}, not {_show(value)}')
    for key in required:
        if fields.get(key) is None:
            raise SentenceError(f'{name} has no "{key}"')


def _show(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."
