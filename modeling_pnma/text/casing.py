"""Recognising sentences whose capitals say nothing: those in capitals throughout, or in title case."""

import re

# Title case leaves these in lower case. Contractions are words of their own here.
_MINOR_WORD = re.compile(r"an?|and|as|at|but|by|for|from|in|into|n't|nor|of|on|or|over|the|to|vs?\.?|with")


def folded_case(words: list[str]) -> list[str]:
    """The words in lower case if they are in capitals or in title case, and otherwise as they are."""
    if any(word[:1].islower() and not _MINOR_WORD.fullmatch(word) for word in words):
        return words
    return [word.lower() for word in words] if sum(map(str.isupper, "".join(words))) > 1 else words
