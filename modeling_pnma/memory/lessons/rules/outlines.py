"""A sentence's outline: its function words and punctuation, with a placeholder for every other word.

Rules are conditioned on outlines, which lets a lesson do without its sentence. The word lists are English. In other
languages rules go by punctuation, numbers and the words' vectors.
"""

from functools import lru_cache

from ....predicates.lexicon import lexicon_key

_KINDS_OF_WORDS = {
    "an article": "the a an",
    "a determiner": "the a an this that these those my your his her its our their some any no each every all another",
    "a preposition": """aboard about above across after against along amid among amongst around as at before behind
        below beneath beside besides between beyond by despite down during except for from in inside into like near of
        off on onto out outside over past per regarding since than through throughout till to toward towards under
        underneath unlike until up upon versus via with within without""",
    "a relative word": "that which who whom whose where when",
    "a subordinator": "that because although though while whereas if unless whether when where since until so",
    "a conjunction": "and or but nor",
}
_KINDS = {kind: frozenset(words.split()) for kind, words in _KINDS_OF_WORDS.items()}
_FUNCTION_WORDS = frozenset().union(*_KINDS.values())
_PRONOUNS = frozenset(["i", "me", "you", "he", "him", "she", "it", "we", "us", "they", "them"])
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred half"
_NUMBERS = frozenset(_NUMBER_WORDS.split())
_LONGEST_MARK = 3
PAUSES = frozenset([",", ";", ":", ".", "!", "?", "--"])

A_PAUSE = "a pause"
PUNCTUATION, A_NUMBER, A_PRONOUN, A_NAME, ANY_WORD = "punctuation", "a number", "a pronoun", "a name", "any word"


@lru_cache(maxsize=1 << 15)
def outline_entry(word: str) -> str:
    """The word itself in lower case if it is a function word or a mark, else a placeholder for its kind."""
    key = lexicon_key(word)
    if key in _FUNCTION_WORDS:
        return key
    if not any(map(str.isalnum, key)):
        return key if 0 < len(key) <= _LONGEST_MARK else PUNCTUATION
    if key in _NUMBERS or any(map(str.isdigit, key)):
        return A_NUMBER
    return A_PRONOUN if key in _PRONOUNS else A_NAME if word[0].isupper() else ANY_WORD


def is_placeholder(entry: str) -> bool:
    return entry in (PUNCTUATION, A_NUMBER, A_PRONOUN, A_NAME, ANY_WORD)


def is_kind(name: str) -> bool:
    """Whether this names a class of words, and not one word."""
    return name in _KINDS or name == A_PAUSE or is_placeholder(name)


@lru_cache(maxsize=1 << 10)
def kinds_of(entry: str) -> frozenset[str]:
    """The classes of words that an outline's entry belongs to."""
    if is_placeholder(entry):
        return frozenset({entry} - {ANY_WORD})
    if entry in PAUSES:
        return frozenset([PUNCTUATION, A_PAUSE])
    return frozenset([kind for kind, words in _KINDS.items() if entry in words] or [PUNCTUATION])
