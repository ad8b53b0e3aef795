"""The extensions `doc._.frames` and `doc._.notices`.

spaCy drops a Doc's own extensions when it joins or cuts Docs, but keeps those of tokens. So each frame is stored on its
predicate's token, as plain data whose positions count characters from that token.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

FrameDict = dict[str, Any]

_STORED = "pnma_frame"
_STORED_NOTICE = "pnma_notice"
# Where release 0.1 kept a Doc's frames, which serialised Docs still hold.
_EARLIER_KEY = ("._.", "frames", None, None)


def moved_frame(frame: FrameDict, position: Callable[[int], int], characters: int = 0) -> FrameDict:
    """The frame with each word's position mapped by `position`, and its character offsets shifted."""

    def span(words: list[int]) -> list[int]:
        return [position(words[0]), position(words[1] - 1) + 1]

    def moved(argument: dict[str, Any]) -> dict[str, Any]:
        head = None if argument.get("head") is None else position(argument["head"])
        offsets = {key: argument[key] + characters for key in ("start", "end") if argument.get(key) is not None}
        return argument | offsets | {"words": span(argument["words"]), "head": head}

    positions = {"predicate": position(frame["predicate"]), "predicate_words": span(frame["predicate_words"])}
    return frame | positions | {"arguments": list(map(moved, frame["arguments"]))}


def store_frame(doc: Doc, frame: FrameDict) -> None:
    """Adds a frame whose positions count in the Doc."""
    token = doc[frame["predicate"]]
    token._.set(_STORED, moved_frame(frame, lambda position: doc[position].idx - token.idx, -token.idx))


def store_notice(sentence: Span, notice: str) -> None:
    """Notes why a sentence has no frames."""
    sentence[0]._.set(_STORED_NOTICE, {"text": sentence.text, "notice": notice})


def clear_results(doc: Doc) -> None:
    """Removes the frames and notices of an earlier run."""
    _set_frames(doc, [])
    for key in _stored(doc, _STORED_NOTICE):
        del doc.user_data[key]


def _get_notices(doc: Doc) -> list[dict[str, Any]]:
    return [{"start": key[2]} | doc.user_data[key] for key in _stored(doc, _STORED_NOTICE)]


def _stored(doc: Doc, name: str = _STORED) -> list[tuple[Any, ...]]:
    """The keys of the Doc's frames or notices in `user_data`, in order. Each has its token's first character third."""
    return sorted(key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", name))


def _get_frames(doc: Doc) -> list[FrameDict]:
    if _EARLIER_KEY in doc.user_data:
        return list(doc.user_data[_EARLIER_KEY])
    length, frames = doc[-1].idx + len(doc[-1]) if doc else 0, []

    def token_at(start: int, offset: int) -> int:
        if not 0 <= (character := start + offset) < length:
            raise IndexError(character)
        return doc.char_span(character, character + 1, alignment_mode="expand").start

    for key in _stored(doc):
        start = key[2]
        # A Doc that was cut out of a longer one lacks the frames that reach beyond it.
        with suppress(IndexError):
            frames.append(moved_frame(doc.user_data[key], partial(token_at, start), start))
    return frames


def _set_frames(doc: Doc, frames: list[FrameDict]) -> None:
    for key in (*_stored(doc), _EARLIER_KEY):
        doc.user_data.pop(key, None)
    for frame in frames:
        store_frame(doc, frame)


def register_extensions() -> None:
    """Makes the extensions available in this process."""
    Token.set_extension(_STORED, default=None, force=True)
    Token.set_extension(_STORED_NOTICE, default=None, force=True)
    Doc.set_extension("notices", getter=_get_notices, force=True)
    Doc.set_extension("frames", getter=_get_frames, setter=_set_frames, force=True)
