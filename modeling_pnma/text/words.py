"""Finds words with spaCy's blank tokeniser, bent to the conventions of the English Web Treebank (EWT)."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from ..errors import PnmaError
from .limits import MAX_WORD_CHARACTERS
from .spelling import BRACKET_ESCAPE, straight_quotes

Range = tuple[int, int]

# spaCy takes a pass over a run for each mark that it strips, so runs beyond these bounds reach it in pieces.
LONGEST_RUN = 60
MOST_MARKS = 6
# spaCy remembers every string that it has seen.
MOST_REMEMBERED_STRINGS = 100_000

SMILEY = r"[:;=]-?(?:[()]+|[DP])"

# English: additions to spaCy's rules, and its special cases that are more often ordinary words.
_PREFIXES = [r"[-/~](?=[^\W\d])"]
_SUFFIXES = [
    r"(?<=\w)(?i:n't|'(?:ll|re|ve|d|m))",
    r"(?<=\d)(?i:[ap]m|k)",
    r"(?<=\w)[-/]",
]
_INFIXES = [r"(?<=\w)[\"()\[\];?!](?=\w)", r"(?<=\.)-(?=\w)", r"(?<=[^\W\d]):(?=\d)"]
TITLES = ["Capt", "Col", "Dr", "Ft", "Gen", "Gov", "Lt", "Maj", "Mr", "Mrs", "Ms", "Mt", "Prof", "Rev", "Sen", "Sgt"]
_ABBREVIATIONS = ["Ave", "Blvd", "Dept", "P.S", "Sr", "al", "approx", "cf", "esp", "etc", "ft", "lb", "lbs", "oz"]
_WEEKDAYS = ["Mon", "Tue", "Tues", "Thu", "Thur", "Thurs", "Fri"]
_CONTRACTIONS = ["wan na", "out ta", "du n no"]
_NOT_SPECIAL = {"id", "wed", "miss.", "ill.", "and/or", "):"}

# One character for one, so that offsets hold, in place of what spaCy stumbles over.
_STAND_INS = (
    dict.fromkeys(range(0x300, 0x370), "é")  # a combining accent is part of a word
    | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")  # half a surrogate pair has no UTF-8
    | dict.fromkeys([0x2010, 0x2011], "-")
)

_RUN = re.compile(rf"\S{{1,{MAX_WORD_CHARACTERS}}}")
# Most runs are a word, perhaps with a stop or comma. Only a special case would make spaCy split it otherwise.
_PLAIN_RUN = re.compile(r"([A-Za-z]*[a-z])[.,]?")
_MARK = re.compile(r"[\W_]")
_PIECE = re.compile(r"\d+(?:[.,]\d+){1,4}|[^\W_]+(?:'[^\W_]+)?|.")
_HYPHENATED_PREFIXES = "anti|bi|co|counter|cross|de|e|ex|inter|mid|mis|multi|neo|non|over|post|pre|pro|re|semi|sub|un"
# What is one word whatever spaCy says. Each repeat is bounded or cannot fail, which keeps the search linear.
_ONE_WORD = re.compile(
    rf"""
      \b(?:(?:https?|ftp)://|mailto:|www\.|(?:[a-z\d-]{{1,63}}\.){{1,4}}(?:com|org|net|edu|gov|io)/)   # a web address
        (?:[.,;:!?']*+(?:[^.,;:!?'"<>()\[\]]|\([\w%-]{{1,80}}\)))*+
    | (?<![\w.+-])[\w.+-]{{1,64}}@\w[\w-]*(?:\.\w[\w-]*)*                # a mail address
    | (?<![\w-])(?:{_HYPHENATED_PREFIXES})-(?!(?:and|or|the|to)\b)[^\W\d_]+   # re-elected
    | (?<![\w-])(?:\d{{1,3}}-)?(?:\d{{3}}-)?\d{{3}}-\d{{4}}(?![\w-])     # a telephone number
    | (?<![\w-])\d{{1,4}}-\d\d?-\d{{1,4}}(?![\w-])                       # a date
    | (?<!\w)'\d\ds?(?![\w'])                                            # '99
    | (?<![\w:;=]){SMILEY}(?!\w)                                                                    # a smiley
    | [.!?]{{2,}} | (?P<mark>[-=*_+~#$<>/,'])(?P=mark)+                   # a run of marks
    | [\U0001f1e6-\U0001f1ff]{{2}}                                       # a flag
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Where a note begins that follows punctuation without a space, as in "signed.[2][3]". spaCy would see one word.
_BEFORE_NOTE = re.compile(r"""(?<=[.,;:!?"')\]])(?=\[\w)""")
_EMOJI_GLUE = re.compile(r"(?=[\u200d\ufe0f\u20e3\U0001f3fb-\U0001f3ff])|(?<=\u200d)")


def word_ranges(text: str, language: str) -> list[Range]:
    """The characters of each word. Only white space belongs to no word."""
    ranges = []
    for run in _RUN.finditer(straight_quotes(text).translate(_STAND_INS)):
        if len(words := _words(run[0], language)) == 1:
            ranges.append(run.span())
        else:
            ranges += [(run.start() + start, run.start() + end) for start, end in words]
    return ranges


def _words(run: str, language: str) -> tuple[Range, ...]:
    """The words of a run of characters without white space."""
    return (_remembered_words if len(run) <= LONGEST_RUN else _find_words)(run, language)


def _find_words(run: str, language: str) -> tuple[Range, ...]:
    if language == "en" and (plain := _PLAIN_RUN.fullmatch(run)):
        special, end = blank_pipeline(language).tokenizer.rules, plain.end(1)
        if run not in special and plain[1] not in special:
            return ((0, end), (end, end + 1)) if end < len(run) else ((0, end),)
    if BRACKET_ESCAPE.fullmatch(run):
        return ((0, len(run)),)
    if apart := [*BRACKET_ESCAPE.finditer(run), *_BEFORE_NOTE.finditer(run)]:
        edges = sorted({0, len(run), *(edge for found in apart for edge in found.span())})
        return tuple((at + a, at + b) for at, end in pairwise(edges) for a, b in _words(run[at:end], language))
    cuts = {0, len(run), *_library_cuts(run, language)}
    for word in _ONE_WORD.finditer(run):
        cuts.difference_update(range(*word.span()))
        cuts.update(word.span())
    cuts.difference_update(glue.start() for glue in _EMOJI_GLUE.finditer(run) if 0 < glue.start() < len(run))
    return tuple(pairwise(sorted(cuts)))


_remembered_words = lru_cache(maxsize=20_000)(_find_words)


def _library_cuts(run: str, language: str) -> Iterable[int]:
    tokenizer = blank_pipeline(language).tokenizer
    if len(tokenizer.vocab) > MOST_REMEMBERED_STRINGS:
        blank_pipeline.cache_clear()
    marks = len(_MARK.findall(run))
    if marks == len(run):
        # The special cases made of marks alone are emoticons.
        return () if run in getattr(tokenizer, "rules", ()) else range(len(run))
    if (len(run) <= LONGEST_RUN and marks <= MOST_MARKS) or _PIECE.fullmatch(run):
        return [token.idx for token in tokenizer(run)]
    return [piece.start() + start for piece in _PIECE.finditer(run) for start, _ in _words(piece[0], language)]


@cache
def blank_pipeline(language: str) -> Any:
    """spaCy's rules for a language. It is imported only here, because that takes seconds."""
    try:
        import spacy
    except ImportError as error:
        raise PnmaError("splitting raw text needs spaCy: pip install spacy, or give words to label_words") from error
    try:
        rules = spacy.util.get_lang_class(language)
        pipeline = (_with_english_additions(rules) if rules.lang == "en" else rules).from_config()
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise PnmaError(
            f"cannot split text in the language {language!r}; give words to label_words: {cause}"
        ) from error
    pipeline.add_pipe("sentencizer")
    # Word shapes and the like take most of spaCy's time on a new word.
    pipeline.vocab.lex_attr_getters = {}
    return pipeline


def _with_english_additions(english: Any) -> Any:
    """A subclass of spaCy's English. Changing a finished tokeniser would build it anew for each change."""
    given = english.Defaults
    changes = {
        "prefixes": [*given.prefixes, *_PREFIXES],
        "suffixes": [*given.suffixes, *_SUFFIXES],
        "infixes": [*given.infixes, *_INFIXES],
        "tokenizer_exceptions": _english_special_cases(given.tokenizer_exceptions),
    }
    return type("TreebankEnglish", (english,), {"Defaults": type("Defaults", (given,), changes)})


def _english_special_cases(from_library: dict[str, Any]) -> dict[str, Any]:
    kept = {run: words for run, words in from_library.items() if run.lower() not in _NOT_SPECIAL}
    added = [[f"{word}."] for word in TITLES + _ABBREVIATIONS + _WEEKDAYS] + [run.split() for run in _CONTRACTIONS]
    return kept | {"".join(words): [{"ORTH": word} for word in words] for words in added}
