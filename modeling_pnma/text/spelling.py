"""One spelling for marks that corpora and typed text write in different ways."""

import html
import re
from functools import lru_cache

# One character for one, so that offsets survive.
_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛ʼ`´", "'") | dict.fromkeys("“”„‟", '"'))
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
BRACKET_ESCAPE = re.compile("|".join(_BRACKETS))
_ESCAPED_WORDS = {"''": '"', "/.": ".", "/?": "?", "/-": "-"}
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z\d]{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_ESCAPED_CHARACTER = re.compile(r"\\([/*])")


def straight_quotes(text: str) -> str:
    """The text with straight quotes and apostrophes, and of the same length."""
    return text.translate(_STRAIGHT_QUOTES)


def decoded_entity(entity: str) -> str:
    """The character that an HTML entity stands for, or the entity itself if it stands for none or for several."""
    decoded = html.unescape(entity)
    return decoded if len(decoded) == 1 else entity


@lru_cache(maxsize=1 << 15)
def plain_word(word: str) -> str:
    """The word as an encoder should see it: straight quotes, and what treebank escapes and entities stand for."""
    if word.isascii() and word.isalnum():
        return word
    word = ENTITY.sub(lambda match: decoded_entity(match[0]), word)
    word = BRACKET_ESCAPE.sub(lambda match: _BRACKETS[match[0]], straight_quotes(word))
    return _ESCAPED_WORDS.get(word) or _ESCAPED_CHARACTER.sub(r"\1", word)
