"""Which rolesets a word can have, and the evidence for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from os.path import commonprefix
from typing import Any, NamedTuple, TypeVar

from ..frames import NUMBERED_ROLE, Frame
from ..text.spelling import plain_word

_LONGEST_ENDING = 5
_WORDS_BEHIND_AN_ENDING = 6
_LEAST_SHARE_OF_AN_EDIT = 0.2
_PARTICLE_REACH = 8
_WORDS_REMEMBERED = 1 << 15
_ROLESETS_BEHIND_A_FEATURE = 30

Found = TypeVar("Found")
Edit = tuple[str, str]  # the ending to take off a word, and the one to put on


class Evidence(NamedTuple):
    features: list[str]
    # How many words after the predicate the roleset's particle stands; 0 if it has none there.
    particle: int = 0

    def without_counts(self) -> "Evidence":
        """For a source whose senses are not as frequent as the corpus's."""
        return Evidence(
            [feature for feature in self.features if not feature.startswith(("with word", "overall"))], self.particle
        )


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
    lemmas: dict[str, str] = field(default_factory=dict)  # roleset -> lemma
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)  # word -> roleset -> parts of speech
    descriptions: dict[str, dict[str, str]] = field(default_factory=dict)  # roleset -> role -> meaning
    functions: dict[str, dict[str, str]] = field(default_factory=dict)  # roleset -> role -> tag such as PAG
    first_sense: str | None = None  # what turns a new lemma into a roleset: ".01"; None without senses

    def __post_init__(self) -> None:
        self._remembered: dict[tuple[Any, ...], Any] = {}

    def _once(self, find: Callable[..., Found], *arguments: Hashable) -> Found:
        """Text repeats its words. Unlike `lru_cache`, this can be pickled with the model."""
        if (found := self._remembered.get(key := (find.__name__, *arguments))) is None:
            if len(self._remembered) >= _WORDS_REMEMBERED:
                self._remembered.clear()
            found = self._remembered[key] = find(*arguments)
        return found

    @cached_property
    def totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for rolesets in self.counts.values():
            totals.update(rolesets)
        return totals

    @cached_property
    def lemma_totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for roleset, count in self.totals.items():
            totals[self.lemmas[roleset]] += count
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
        """What the usual edits for the word's ending make of it, likeliest first.

        The longest well-attested ending that leads to a known lemma decides; if none does, the longest.
        """
        guesses = []
        for start in range(max(len(word) - _LONGEST_ENDING, 2), len(word)):
            edits = self._edits.get(word[start:])
            if edits and edits.total() >= _WORDS_BEHIND_AN_ENDING:
                least = _LEAST_SHARE_OF_AN_EDIT * edits.total()
                guesses.append([word.removesuffix(old) + new for (old, new), n in edits.most_common() if n >= least])
        known = [lemmas for lemmas in guesses if any(lemma in self._by_base for lemma in lemmas)]
        return [*known, *guesses, []][0]

    def rolesets(self, word: str) -> dict[str, str]:
        """The word's own rolesets, each with the parts of speech that the frame files give it."""
        return self._once(self._find_rolesets, word)

    def _find_rolesets(self, word: str, as_unseen: bool = False) -> dict[str, str]:
        found = dict.fromkeys(() if as_unseen else self.counts.get(word, ()), "")
        for base in [*([] if as_unseen else self._seen_lemmas(word)), *self._guessed_lemmas(word), word]:
            for roleset, parts_of_speech in self._by_base.get(base, {}).items():
                found[roleset] = "".join(sorted({*parts_of_speech, *found.get(roleset, "")}))
        return found

    def new_roleset(self, word: str) -> str:
        """For a word with no candidate: the first sense of its own lemma."""
        return [*self._guessed_lemmas(word), word][0] + (self.first_sense or "")

    def lemma(self, roleset: str) -> str:
        return self.lemmas.get(roleset) or roleset_words(roleset)[0]

    def describe(self, frame: Frame) -> None:
        """Gives each argument the meaning that its role has in the frame's roleset."""
        meanings = self.descriptions.get(frame.roleset or "", {})
        for argument in frame.arguments:
            role = argument.role.removeprefix("C-").removeprefix("R-")
            # The frame files write ARG0 where some corpora write A0.
            argument.description = meanings.get(f"ARG{role[-1]}" if NUMBERED_ROLE.fullmatch(role) else role)

    # In training, `own` is the word's annotated roleset (None if it is no predicate). Its own occurrence is left
    # out of every count, so that training sees the counts as they will be for new text.

    def word_features(self, word: str, own: str | None = None) -> list[str]:
        """Evidence on whether a word is a predicate. An unknown word has none, so its context alone decides.

        How often a word was no predicate is left out: corpora skip some nouns, and the finder would learn their gaps.
        """
        hits = sum(self.counts.get(word, {}).values()) - bool(own)
        rolesets = self._find_rolesets(word, as_unseen=True) if own and not hits else self.rolesets(word)
        known = {r: parts for r, parts in rolesets.items() if parts or self.totals[r] > (r == own)}
        if not known:
            return []
        return [f"seen {_bucket(hits)}", *(f"is {p}" for p in sorted(set("".join(known.values()))))]

    def candidates(self, words: Sequence[str], position: int, own: str | None = None) -> dict[str, Evidence]:
        """The rolesets that a predicate may have here."""
        word, following = words[position], words[position + 1 : position + 1 + _PARTICLE_REACH]
        present = tuple(
            (particle, following.index(particle) + 1 if particle in following else 0)
            for particle in self._once(self._particles, word)
            if particle in words
        )
        return self._once(self._candidates, word, present, own)

    def _particles(self, word: str) -> list[str]:
        return sorted({particle for roleset in self.rolesets(word) for particle in roleset_words(roleset)[1:2]})

    def _candidates(self, word: str, present: tuple[tuple[str, int], ...], own: str | None) -> dict[str, Evidence]:
        """`present` has the word's particles that the sentence has, each with its distance if it follows closely."""
        found, distances = {}, dict(present)
        for roleset, parts_of_speech in self.rolesets(word).items():
            particles = roleset_words(roleset)[1:]
            distance = distances.get(particles[0], 0) if particles else 0
            if not particles:
                place = "none"
            elif distance:
                place = str(_bucket(distance - 1))
            elif roleset in self.counts.get(word, ()) and (particles[0] in word or particles[0] in distances):
                place = "elsewhere"
            else:
                continue
            features = [
                f"roleset {roleset}",
                f"sense {roleset.rpartition('.')[2]}",
                f"particle {place}",
                f"with word {_bucket(self.counts.get(word, {}).get(roleset, 0) - (roleset == own))}",
                f"overall {_bucket(self.totals[roleset] - (roleset == own))}",
                *(f"as {part}" for part in parts_of_speech),
            ]
            found[roleset] = Evidence(features, distance)
        return found

    def feature_names(self) -> Iterator[str]:
        """Every feature that has a learned vector, in the order of the rows."""
        buckets = range(7)
        parts = sorted({part for rolesets in self.aliases.values() for part in "".join(rolesets.values())})
        # A roleset seen once gets no vector, so that training also practises choosing one without.
        frequent = sorted(roleset for roleset, count in self.totals.items() if count > 1)
        yield from (f"{kind} {part}" for kind in ("is", "as") for part in parts)
        yield from (f"{kind} {bucket}" for kind in ("seen", "with word", "overall", "particle") for bucket in buckets)
        yield from ("particle none", "particle elsewhere")
        yield from (f"sense {sense}" for sense in sorted({r.rpartition(".")[2] for r in frequent if "." in r}))
        yield from (f"roleset {roleset}" for roleset in frequent)

    @cached_property
    def role_features(self) -> dict[str, list[str]]:
        """What the frame files say of each roleset's numbered roles: which it has, their tags and defining words."""
        features = {}
        for roleset, functions in self.functions.items():
            features[roleset] = ["described"]
            for role, function in functions.items():
                words = dict.fromkeys(re.findall("[a-z]+", self.descriptions[roleset][role].lower()))
                features[roleset] += [role, *(f"{role} {word}" for word in (function, *words))]
        return features

    def role_feature_names(self) -> list[str]:
        counts = Counter(feature for features in self.role_features.values() for feature in features)
        return sorted(feature for feature, count in counts.items() if count >= _ROLESETS_BEHIND_A_FEATURE)
