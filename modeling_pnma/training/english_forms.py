"""The inflected forms of English words, from the LemmInflect package."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Container
from functools import cache
from importlib.metadata import distribution

from ..predicates.inflections import BASE_FORM, ING_FORM, PAST_FORM, PLURAL_FORM, THIRD_PERSON_FORM, paradigm_of

# The package has no call that lists its words, and importing it would add extensions to spaCy's tokens.
_TABLE = "lemminflect/resources/infl_lu.csv.gz"
_COLUMNS = {"verb": (PAST_FORM, PAST_FORM, ING_FORM, THIRD_PERSON_FORM), "noun": (PLURAL_FORM,)}
_is_plain = re.compile("[a-z][a-z-]*").fullmatch


def english_paradigms(nouns: Container[str]) -> dict[str, str]:
    """The paradigms of all verbs and of the given nouns, each with its lemmas."""
    lemmas = defaultdict(list)
    for lemma, part_of_speech, paradigm in _entries():
        if part_of_speech == "verb" or lemma in nouns:
            lemmas[paradigm].append(lemma)
    return {paradigm: " ".join(members) for paradigm, members in sorted(lemmas.items())}


@cache
def _entries() -> list[tuple[str, str, str]]:
    entries = []
    with gzip.open(str(distribution("lemminflect").locate_file(_TABLE)), "rt", encoding="utf-8") as lines:
        for lemma, part_of_speech, *cells in csv.reader(lines):
            if part_of_speech in _COLUMNS and _is_plain(lemma):
                columns = zip(_COLUMNS[part_of_speech], cells, strict=False)
                forms = [(tag, form) for tag, cell in columns for form in cell.split("/") if _is_plain(form)]
                if part_of_speech == "verb":
                    forms.append((BASE_FORM, lemma))
                elif not (forms := [(tag, form) for tag, form in forms if form != lemma]):
                    continue
                entries.append((lemma, part_of_speech, paradigm_of(lemma, forms)))
    return entries
