"""Telling a slip in a role's name from a role that is new."""

import re
from collections.abc import Iterable

_LETTER_FOR_DIGIT = re.compile(r"(?<=\bARG)[OIL]$")
_MODIFIER = re.compile(r"(?:[CR]-)?A(?:RG)?M-")


def meant_role(role: str, known: Iterable[str]) -> str | None:
    """The known role that `role` is a slip for, or None if it is known or new.

    Slips are another case or punctuation (argm_tmp), a letter for a digit (ARGO), and two neighbouring letters of a
    modifier swapped (ARGM-TPM). One wrong letter is none, because real roles differ so: ARGM-DIR and ARGM-DIS.
    """
    names = sorted(known)
    if role in names:
        return None
    typed = _letters(_LETTER_FOR_DIGIT.sub(lambda letter: "0" if letter[0] == "O" else "1", role.upper()))
    swaps = {typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1)}
    meant = [name for name in names if _letters(name) == typed]
    meant += [name for name in names if _MODIFIER.match(name) and _letters(name) in swaps]
    return meant[0] if meant else None


def counterpart(role: str, known: Iterable[str]) -> str | None:
    """The known role that other corpora write as `role`: ARG0 for A0, or AM-TMP for ARGM-TMP."""
    short = _letters(role).replace("ARG", "A")
    return next((name for name in sorted(known) if _letters(name).replace("ARG", "A") == short), None)


def _letters(role: str) -> str:
    return "".join(filter(str.isalnum, role.upper()))
