"""What each shared task counts as one argument and as one sense."""

import re
from typing import NamedTuple

from modeling_pnma.frames import VERB, Frame

_LEMMA_AND_SENSE = re.compile(r"[^.]+\.([^.]+)")


class Unit(NamedTuple):
    """An argument as it is scored: right only if all three fields are."""

    predicate: int
    role: str
    pieces: tuple[tuple[int, int], ...]


def span_units(frame: Frame) -> list[Unit]:
    """A frame's arguments as they are scored.

    CoNLL-2005: `C-X` joins the latest `X`, and becomes an `X` itself where none came before. `V` is included.
    """
    spans = [(frame.verb_range, VERB), *((argument.words, argument.role) for argument in frame.arguments)]
    units: list[Unit] = []
    latest: dict[str, int] = {}
    for words, label in sorted(spans):
        role = label.removeprefix("C-")
        if role != label and role in latest:
            units[latest[role]] = Unit(frame.predicate, role, (*units[latest[role]].pieces, words))
        else:
            latest[role] = len(units)
            units.append(Unit(frame.predicate, role, (words,)))
    return units


def head_units(frame: Frame) -> list[Unit]:
    """A frame's arguments as they are scored.

    CoNLL-2009: each role of a word counts once, and `C-X` is a role like any other.
    """
    return list({Unit(frame.predicate, argument.role, (argument.words,)) for argument in frame.arguments})


def same_sense(gold: Frame, system: Frame) -> bool:
    """Whether two frames have the same sense.

    CoNLL-2009 ignores the lemma and leading zeros, so `sell.01` equals `sale.1`.
    """
    return gold.roleset is not None and system.roleset is not None and _sense(gold.roleset) == _sense(system.roleset)


def _sense(roleset: str) -> str:
    match = _LEMMA_AND_SENSE.fullmatch(roleset)
    sense = match[1] if match else roleset
    return sense.lstrip("0") if sense.isdigit() else sense
