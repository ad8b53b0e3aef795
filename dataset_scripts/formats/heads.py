"""One predicate's arguments as a column with a role on each head word."""

from collections.abc import Sequence

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import VERB, Argument

from .blocks import Column
from .checks import ROLE

# Chinese CoNLL-2009 files have `-` for `_`.
BLANKS = frozenset(["_", "-", ""])


def read_heads(column: Column) -> list[Argument]:
    """Reads a column of roles. Neighbouring `V` marks come back as one range."""
    heads = []
    verb: Argument | None = None
    for index, cell in enumerate(column):
        if cell in BLANKS:
            continue
        for role in cell.split("|"):
            if not ROLE.fullmatch(role) or role.rpartition(":")[2][:1].isdecimal():  # A0:1 is from another layout
                raise SentenceError(f"{cell!r} stands where a role such as A0, A0|A1 or _ belongs", index)
            if role == VERB and verb is not None and verb.words[1] == index:
                verb.words = (verb.words[0], index + 1)
                continue
            heads.append(Argument(role, (index, index + 1)))
            if role == VERB:
                verb = heads[-1]
    return heads


def write_heads(heads: Sequence[Argument], length: int) -> list[str]:
    column = ["_"] * length
    for head in heads:
        for index in range(*head.words):
            column[index] = head.role if column[index] == "_" else f"{column[index]}|{head.role}"
    return column
