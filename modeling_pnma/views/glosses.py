"""PropBank's roles in plain words."""

import re

from ..frames import Argument

ROLE_GLOSSES = {
    "V": "predicate",
    "ARG0": "who acts",
    "ARG1": "who or what is affected",
    "ARG2": "recipient, instrument or attribute",
    "ARG3": "starting point or beneficiary",
    "ARG4": "end point",
    "ARG5": "further participant",
    "ARGA": "who causes the action",
    "ARGM-ADJ": "description",
    "ARGM-ADV": "circumstance",
    "ARGM-CAU": "why",
    "ARGM-COM": "with whom",
    "ARGM-CXN": "part of a fixed construction",
    "ARGM-DIR": "in which direction",
    "ARGM-DIS": "link or interjection",
    "ARGM-DSP": "quoted speech",
    "ARGM-EXT": "how much",
    "ARGM-GOL": "to or for whom",
    "ARGM-LOC": "where",
    "ARGM-LVB": "light verb",
    "ARGM-MNR": "how",
    "ARGM-MOD": "modal verb",
    "ARGM-NEG": "negation",
    "ARGM-PNC": "for what purpose",
    "ARGM-PRD": "in what state",
    "ARGM-PRP": "for what purpose",
    "ARGM-PRR": "what is done",
    "ARGM-REC": "itself or each other",
    "ARGM-TMP": "when",
}

_ROLE_SPELLING = re.compile(r"A(?:RG)?(?:(?P<core>[\dA])(?:-.*)?|(?P<modifier>M(?:-.*)?))", re.IGNORECASE)


def plain_role(role: str) -> str:
    """A role in the frame files' spelling, without prefix or function tag: R-A0 gives ARG0, and AM-TMP ARGM-TMP."""
    role = re.sub(r"^(?:[CR]-)+", "", role)
    match = _ROLE_SPELLING.fullmatch(role)
    return f"ARG{match['core'] or match['modifier']}".upper() if match else role


def argument_gloss(argument: Argument) -> str | None:
    """What an argument's role means: its roleset's own description if it has one, else the role's general gloss."""
    gloss = argument.description or ROLE_GLOSSES.get(plain_role(argument.role))
    note = {"C-": "continued", "R-": "referred to"}.get(argument.role[:2])
    return f"{gloss} ({note})" if gloss and note else gloss
