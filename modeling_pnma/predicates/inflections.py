"""Inflected forms and their lemmas, and the suffix rules that extend them to other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from os.path import commonprefix

from ..text.spelling import plain_word

# Capitals, so that they can stand in one string with the frame files' parts of speech.
BASE_FORM, PAST_FORM, ING_FORM, THIRD_PERSON_FORM, PLURAL_FORM = INFLECTION_TAGS = ("B", "D", "G", "Z", "S")
LONGEST_ENDING = 5
# What English puts before a verb's base form. A capital makes a name or a month of "Will" and "May".
_BASE_FORM_MARKER = re.compile(
    r"(^| )([Tt]o|will|'ll|wo|would|shall|should|can|ca|cannot|could|may|might|must|(do|does|did)(?= ))"
    r"( (not|n't|never))?$"
)
_BRITISH_S = re.compile("s(?<=..[iy]s)(?=(e[ds]?|ing|ations?)$)")

Edit = tuple[str, str]  # the ending to take off a word, and the one to put on
Edits = dict[str, Counter[Edit]]


def usual_spelling(word: str) -> str:
    """Respells an English word as the frame files would: "re-organising" and "reorganizin'" give "reorganizing"."""
    word = word.replace("-", "")
    return _BRITISH_S.sub("z", f"{word[:-1]}g" if word.endswith("in'") else word)


def follows_base_form_marker(words: Sequence[str], position: int) -> bool:
    """Whether "to" or a modal verb stands before an English word, perhaps with a negation between them."""
    return bool(_BASE_FORM_MARKER.search(" ".join(map(plain_word, words[max(position - 2, 0) : position]))))


def count_edits(pairs: Iterable[tuple[str, str]]) -> Edits:
    """For each word ending, how the words that end so became their lemmas."""
    edits: Edits = defaultdict(Counter)
    for word, lemma in pairs:
        shared = len(commonprefix([word, lemma]))  # noqa: RUF071 (words, not paths)
        # Irregular forms teach nothing about other words.
        if 2 * shared >= len(word):
            edit = (word[shared:], lemma[shared:])
            for length in range(len(word) - shared, min(LONGEST_ENDING, len(word) - 1) + 1):
                edits[word[len(word) - length :]][edit] += 1
    return dict(edits)


def paradigm_of(lemma: str, forms: Iterable[tuple[str, str]]) -> str:
    """Writes forms as changes to their lemma: `D3ought` is the past, with three letters cut and "ought" added."""
    changes = set()
    for tag, form in forms:
        shared = len(commonprefix([form, lemma]))  # noqa: RUF071 (words, not paths)
        changes.add(f"{tag}{len(lemma) - shared}{form[shared:]}")
    return " ".join(sorted(changes))


class Inflections:
    """The forms of lemmas that are stored by paradigm, as in `{"B0 D0ged G0ging Z0s": "hug jog"}`."""

    def __init__(self, paradigms: Iterable[tuple[str, str]]) -> None:
        self.analyses: dict[str, list[tuple[str, str]]] = {}  # form -> each lemma and tag that it can have
        for paradigm, lemmas in paradigms:
            for change in paradigm.split():
                ending = change[1:].lstrip("0123456789")
                cut = int(change[1:].removesuffix(ending))
                for lemma in lemmas.split():
                    self.analyses.setdefault(lemma[: len(lemma) - cut] + ending, []).append((lemma, change[0]))

    @cached_property
    def edits(self) -> Edits:
        """The suffix rules of the verbs."""
        forms = self.analyses.items()
        return count_edits((form, lemma) for form, found in forms for lemma, tag in found if tag != PLURAL_FORM)


# The models of one process nearly always have the same forms.
shared_inflections = lru_cache(maxsize=4)(Inflections)
