"""Which rolesets a word can have, and the evidence for each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from os.path import commonprefix

from .spelling import plain_word

_LONGEST_ENDING = 5
_WORDS_BEHIND_AN_ENDING = 6
_LEAST_SHARE_OF_AN_EDIT = 0.2
_PARTICLE_REACH = 8
_WORDS_REMEMBERED = 1 << 15

Edit = tuple[str, str]  # the ending to take off a word, and the one to put on


def lexicon_key(word: str) -> str:
    return plain_word(word).lower()


@lru_cache(maxsize=_WORDS_REMEMBERED)
def roleset_words(roleset: str) -> list[str]:
    """`turn_down.01` has the words `turn` and `down`."""
    return (roleset.rpartition(".")[0] or roleset).lower().split("_")


def _bucket(count: int) -> int:
    return min(count.bit_length(), 6)


@dataclass
class Lexicon:
    """Where a corpus has no senses, its predicates' lemmas stand in for rolesets."""

    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # word -> roleset -> times in training
    misses: dict[str, int] = field(default_factory=dict)  # word with rolesets -> times that it was no predicate
    lemmas: dict[str, str] = field(default_factory=dict)  # roleset -> lemma
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)  # word -> roleset -> parts of speech
    descriptions: dict[str, dict[str, str]] = field(default_factory=dict)  # roleset -> role -> meaning
    first_sense: str | None = None  # what turns a new lemma into a roleset: ".01"; None without senses

    def __post_init__(self) -> None:
        self._remembered: dict[str, dict[str, str]] = {}

    @cached_property
    def totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for rolesets in self.counts.values():
            totals.update(rolesets)
        return totals

    @cached_property
    def _by_base(self) -> dict[str, dict[str, str]]:
        bases: dict[str, dict[str, str]] = defaultdict(dict)
        for roleset, lemma in self.lemmas.items():
            bases[lemma.lower()][roleset] = ""
        for alias, rolesets in self.aliases.items():
            bases[alias] |= rolesets
        return dict(bases)

    @cached_property
    def _edits(self) -> dict[str, Counter[Edit]]:
        """For each word ending, how the training words that end so became their lemmas."""
        edits: dict[str, Counter[Edit]] = defaultdict(Counter)
        for word in sorted(self.counts):
            for lemma in self._seen_lemmas(word):
                shared = len(commonprefix([word, lemma]))  # noqa: RUF071 (words, not paths)
                # Irregular forms teach nothing about other words.
                if 2 * shared >= len(word):
                    for length in range(len(word) - shared, min(_LONGEST_ENDING, len(word) - 1) + 1):
                        edits[word[len(word) - length :]][word[shared:], lemma[shared:]] += 1
        return dict(edits)

    def _seen_lemmas(self, word: str) -> list[str]:
        return sorted({self.lemmas[roleset].lower() for roleset in self.counts.get(word, ())})

    def _guessed_lemmas(self, word: str) -> list[str]:
        """What the usual edits for the word's longest well-attested ending make of it, likeliest first."""
        for start in range(max(len(word) - _LONGEST_ENDING, 2), len(word)):
            edits = self._edits.get(word[start:])
            if edits and edits.total() >= _WORDS_BEHIND_AN_ENDING:
                least = _LEAST_SHARE_OF_AN_EDIT * edits.total()
                return [word.removesuffix(old) + new for (old, new), count in edits.most_common() if count >= least]
        return []

    def rolesets(self, word: str) -> dict[str, str]:
        """The word's own rolesets, each with the parts of speech that the frame files give it."""
        if (found := self._remembered.get(word)) is None:
            if len(self._remembered) >= _WORDS_REMEMBERED:
                self._remembered.clear()
            found = self._remembered[word] = self._find_rolesets(word)
        return found

    def _find_rolesets(self, word: str) -> dict[str, str]:
        found = dict.fromkeys(self.counts.get(word, ()), "")
        for base in [*self._seen_lemmas(word), *self._guessed_lemmas(word), word]:
            for roleset, parts_of_speech in self._by_base.get(base, {}).items():
                found[roleset] = parts_of_speech or found.get(roleset, "")
        return found

    def new_roleset(self, word: str) -> str:
        """For a word with no candidate: the first sense of its own lemma."""
        return [*self._guessed_lemmas(word), word][0] + (self.first_sense or "")

    def lemma(self, roleset: str) -> str:
        return self.lemmas.get(roleset) or roleset_words(roleset)[0]

    # In training, `own` is the word's annotated roleset ("" if it is no predicate). Its own occurrence is left
    # out of every count, so that training sees the counts as they will be for new text.

    def word_clues(self, word: str, own: str | None = None) -> list[str]:
        """Evidence on whether a word is a predicate."""
        known = {r: parts for r, parts in self.rolesets(word).items() if parts or self.totals[r] > (r == own)}
        if not known:
            return ["unknown"]
        hits = sum(self.counts.get(word, {}).values()) - bool(own)
        misses = max(self.misses.get(word, 0) - (own == ""), 0)
        return [f"seen {_bucket(hits)} {_bucket(misses)}", *(f"is {p}" for p in sorted(set("".join(known.values()))))]

    def candidates(self, words: Sequence[str], position: int, own: str | None = None) -> dict[str, list[str]]:
        """The rolesets that a predicate may have here, each with the evidence for it."""
        word, found = words[position], {}
        following = words[position + 1 : position + 1 + _PARTICLE_REACH]
        for roleset, parts_of_speech in self.rolesets(word).items():
            particles = roleset_words(roleset)[1:]
            if not particles:
                place = "none"
            elif particles[0] in following:
                place = str(_bucket(following.index(particles[0])))
            elif roleset in self.counts.get(word, ()) and (particles[0] in word or particles[0] in words):
                place = "elsewhere"
            else:
                continue
            found[roleset] = [
                f"roleset {roleset}",
                f"sense {roleset.rpartition('.')[2]}",
                f"particle {place}",
                f"with word {_bucket(self.counts.get(word, {}).get(roleset, 0) - (roleset == own))}",
                f"overall {_bucket(self.totals[roleset] - (roleset == own))}",
                *(f"as {part}" for part in parts_of_speech),
            ]
        return found

    def clue_names(self) -> Iterator[str]:
        """Every clue that has a learned vector, in the order of the rows."""
        buckets = range(7)
        parts = sorted({part for rolesets in self.aliases.values() for part in "".join(rolesets.values())})
        # A roleset seen once gets no vector, so that training also practises choosing one without.
        frequent = sorted(roleset for roleset, count in self.totals.items() if count > 1)
        yield "unknown"
        yield from (f"seen {hits} {misses}" for hits in buckets for misses in buckets)
        yield from (f"{kind} {part}" for kind in ("is", "as") for part in parts)
        yield from (f"{kind} {bucket}" for kind in ("with word", "overall", "particle") for bucket in buckets)
        yield from ("particle none", "particle elsewhere")
        yield from (f"sense {sense}" for sense in sorted({r.rpartition(".")[2] for r in frequent if "." in r}))
        yield from (f"roleset {roleset}" for roleset in frequent)
