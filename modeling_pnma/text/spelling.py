"""One spelling for marks that corpora and typed text write in different ways."""

import re
from functools import lru_cache

# One character for one, so that offsets survive.
_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛ʼ`´", "'") | dict.fromkeys("“”„‟", '"'))
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_BRACKET = re.compile("|".join(_BRACKETS))
_ESCAPED_WORDS = {"''": '"', "/.": ".", "/?": "?", "/-": "-"}
_ESCAPED_CHARACTER = re.compile(r"\\([/*])")


def straight_quotes(text: str) -> str:
    """The text with straight quotes and apostrophes, and of the same length."""
    return text.translate(_STRAIGHT_QUOTES)


@lru_cache(maxsize=1 << 15)
def plain_word(word: str) -> str:
    """The word as an encoder should see it: straight quotes, and the marks that treebank escapes stand for."""
    word = _BRACKET.sub(lambda match: _BRACKETS[match[0]], straight_quotes(word))
    return _ESCAPED_WORDS.get(word) or _ESCAPED_CHARACTER.sub(r"\1", word)
