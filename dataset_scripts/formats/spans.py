"""One predicate's spans as a column of brackets: `(ARG0*`, `*)`, `(V*)`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Argument
from modeling_pnma.schema.checks import in_nested_order

from .blocks import Column
from .checks import ROLE_CHARACTER

_BRACKETS = re.compile(rf"((?:\({ROLE_CHARACTER}+)*)\*((?:{ROLE_CHARACTER}*\))*)")


@lru_cache(maxsize=4096)
def _split_cell(cell: str) -> tuple[list[str], list[str]] | None:
    """The roles that open, and those that close. A closer's role is empty unless it is spelled out, as in `*A0)`."""
    match = _BRACKETS.fullmatch(cell)
    return None if match is None else (match[1].split("(")[1:], match[2].split(")")[:-1])


def is_bracket(cell: str) -> bool:
    return _split_cell(cell) is not None


def read_brackets(column: Column) -> list[Argument]:
    """The spans in the order in which they open."""
    spans: list[Argument] = []
    unclosed: list[Argument] = []
    for index, cell in enumerate(column):
        if cell == "*":
            continue
        parts = _split_cell(cell)
        if parts is None:
            raise SentenceError(f"{cell!r} stands where a bracket such as (ARG0*, * or *) belongs", index)
        for role in parts[0]:
            spans.append(Argument(role, (index, index)))
            unclosed.append(spans[-1])
        for role in parts[1]:
            if not unclosed:
                raise SentenceError(f"{cell} closes a bracket that was never opened", index)
            span = unclosed.pop()
            if role and role != span.role:
                raise SentenceError(f"{cell} closes the bracket of {span.role}", index)
            span.words = (span.words[0], index + 1)
    if unclosed:
        raise SentenceError(f"unclosed bracket: ({unclosed[0].role} never ends", unclosed[0].words[0])
    return spans


def write_brackets(spans: Sequence[Argument], length: int) -> list[str]:
    column = ["*"] * length
    for span in reversed(in_nested_order(spans)):
        first, stop = span.words
        column[first] = f"({span.role}{column[first]}"
        column[stop - 1] += ")"
    return column
