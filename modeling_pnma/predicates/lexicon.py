"""Which rolesets a word can have, and the features of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache, partial
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from ..frames import NUMBERED_ROLE, Frame
from ..text.spelling import plain_word
from .inflections import (
    BASE_FORM,
    INFLECTION_TAGS,
    LONGEST_ENDING,
    PAST_FORM,
    PLURAL_FORM,
    Edit,
    Inflections,
    count_edits,
    shared_inflections,
    usual_spelling,
)

_WORDS_BEHIND_AN_ENDING = 6
_LEAST_SHARE_OF_AN_EDIT = 0.2
_PARTICLE_REACH = 8
_BUCKETS = range(7)
_WORDS_REMEMBERED = 1 << 15
_ROLESETS_BEHIND_A_FEATURE = 30
# Beside the inflection tags: the roleset is named for the word's own lemma.
_OWN_LEMMA = "L"
_TAGS = "".join(INFLECTION_TAGS) + _OWN_LEMMA
# The feature that is not a word's own, but meets the word before a homograph.
BEFORE_A_BASE_FORM = "before a base form"

Asked = ParamSpec("Asked")
Found = TypeVar("Found")


class Evidence(NamedTuple):
    """What speaks for one roleset of one predicate."""

    features: list[str]
    # How many words after the predicate the roleset's particle stands; 0 if it has none there.
    particle: int = 0
    # 1 if the word is the base form of the roleset's verb, -1 if it is a past form, and 0 if both or neither.
    form: int = 0

    def without_counts(self) -> "Evidence":
        """The same evidence, for a source whose senses are not as frequent as the corpus's."""
        kept = [feature for feature in self.features if not feature.startswith(("with word", "overall"))]
        return self._replace(features=kept)


@lru_cache(maxsize=_WORDS_REMEMBERED)
def lexicon_key(word: str) -> str:
    """The spelling under which the lexicon lists a word."""
    return plain_word(word).lower()


@lru_cache(maxsize=_WORDS_REMEMBERED)
def roleset_words(roleset: str) -> list[str]:
    """The words of a roleset's name: `turn` and `down` for `turn_down.01`."""
    return (roleset.rpartition(".")[0] or roleset).lower().split("_")


@lru_cache(maxsize=1 << 10)
def _described_role(role: str) -> str:
    """The name under which the frame files describe a role. They write ARG0 where some corpora write A0."""
    role = role.removeprefix("C-").removeprefix("R-")
    return f"ARG{role[-1]}" if NUMBERED_ROLE.fullmatch(role) else role


def _bucket(count: int) -> int:
    return min(count.bit_length(), _BUCKETS[-1])


def _remembered(method: Callable[Concatenate["Lexicon", Asked], Found]) -> cached_property[Callable[Asked, Found]]:
    """Gives each lexicon its own `lru_cache` of a method, which goes when the lexicon does."""
    return cached_property(lambda self: cast(Any, lru_cache(_WORDS_REMEMBERED)(partial(method, self))))


@dataclass
class Lexicon:
    """The rolesets that a model knows and the words that lead to them. Without senses, lemmas stand in for rolesets."""

    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # word -> roleset -> times in training
    lemmas: dict[str, str] = field(default_factory=dict)  # roleset -> lemma
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)  # word -> roleset -> parts of speech
    descriptions: dict[str, dict[str, str]] = field(default_factory=dict)  # roleset -> role -> meaning
    functions: dict[str, dict[str, str]] = field(default_factory=dict)  # roleset -> role -> tag such as PAG
    first_sense: str | None = None  # what turns a new lemma into a roleset: ".01"; None without senses
    paradigms: dict[str, str] = field(default_factory=dict)  # see `Inflections`
    # The features that have a learned vector, in the order of the rows. Left empty, they follow from the above.
    feature_names: list[str] = field(default_factory=list)
    role_feature_names: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.feature_names:
            self.feature_names = list(self._frequent_features())
            self.role_feature_names = self._frequent_role_features()

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the caches out, so that a model's pickle, and its hash in `datasets`, do not change with use."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    def take_over(self, grown: "Lexicon") -> None:
        """Becomes the other lexicon in place, as the network's parts hold this one. Its new features go last."""
        state = grown.__getstate__() | {
            name: list(dict.fromkeys(getattr(self, name) + getattr(grown, name)))
            for name in ("feature_names", "role_feature_names")
        }
        vars(self).clear()
        vars(self).update(state)

    @cached_property
    def totals(self) -> Counter[str]:
        """How often training saw each roleset."""
        totals: Counter[str] = Counter()
        for rolesets in self.counts.values():
            totals.update(rolesets)
        return totals

    @cached_property
    def lemma_totals(self) -> Counter[str]:
        """How often training saw each lemma."""
        totals: Counter[str] = Counter()
        for roleset, count in self.totals.items():
            totals[self.lemmas[roleset]] += count
        return totals

    @cached_property
    def _inflections(self) -> Inflections:
        return shared_inflections(tuple(self.paradigms.items()))

    @cached_property
    def _by_base(self) -> dict[str, dict[str, str]]:
        bases: dict[str, dict[str, str]] = defaultdict(dict)
        for roleset, lemma in self.lemmas.items():
            bases[lemma.lower()][roleset] = ""
        for alias, rolesets in self.aliases.items():
            bases[alias] |= rolesets
        return dict(bases)

    @cached_property
    def _usual_edits(self) -> dict[str, list[Edit]]:
        """For each well-attested ending its frequent suffix rules, by the stored verbs or else the training words."""
        if self.paradigms:
            edits = self._inflections.edits
        else:
            edits = count_edits((word, lemma) for word in sorted(self.counts) for lemma in self._seen_lemmas(word))
        return {
            ending: [edit for edit, count in own.most_common() if count >= _LEAST_SHARE_OF_AN_EDIT * total]
            for ending, own in edits.items()
            if (total := own.total()) >= _WORDS_BEHIND_AN_ENDING
        }

    def _seen_lemmas(self, word: str) -> list[str]:
        return sorted({self.lemmas[roleset].lower() for roleset in self.counts[word]}) if word in self.counts else []

    def _guessed_lemmas(self, word: str) -> list[str]:
        """What the usual edits for the word's ending make of it, likeliest first.

        The longest well-attested ending that leads to a known lemma decides; if none does, the longest.
        """
        longest = None
        for start in range(max(len(word) - LONGEST_ENDING, 2), len(word)):
            if (edits := self._usual_edits.get(word[start:])) is not None:
                lemmas = [word.removesuffix(old) + new for old, new in edits]
                if not self._by_base.keys().isdisjoint(lemmas):
                    return lemmas
                longest = lemmas if longest is None else longest
        return longest or []

    @_remembered
    def rolesets(self, word: str) -> dict[str, str]:
        """The word's own rolesets, each with its parts of speech in the frame files and the word's inflection tags."""
        return self._find_rolesets(word)

    def _find_rolesets(self, word: str, as_unseen: bool = False) -> dict[str, str]:
        found = dict.fromkeys(() if as_unseen else self.counts.get(word, ()), "")
        analyses = self._inflections.analyses.get(word) or self._compound_analyses(word)
        listed = {lemma for lemma, _ in analyses}
        related = [lemma for lemma in ([] if as_unseen else self._seen_lemmas(word)) if lemma not in listed]
        own = [(base, "") for base in (*([] if analyses else self._guessed_lemmas(word)), word)] + analyses
        for base, tag in [*((lemma, "") for lemma in related), *own]:
            for roleset, parts in self._by_base.get(base, {}).items():
                is_named = bool(self.paradigms) and (base, tag) in own and self.lemma(roleset) == base
                # "gift" is a noun of give.01, which does not make "gifted" one of its verbs.
                fits = not tag or not parts or ("n" if tag == PLURAL_FORM else "v") in parts
                if fits or (is_named and tag != BASE_FORM):
                    found[roleset] = "".join(sorted({*parts, *tag, *_OWN_LEMMA * is_named, *found.get(roleset, "")}))
        if self.paradigms and not found and (usual := usual_spelling(word)) != word:
            return self._find_rolesets(usual)
        return found

    def _compound_analyses(self, word: str) -> list[tuple[str, str]]:
        """Reads a form of a known lemma that inflects like its last part: "unfroze" like "froze"."""
        if word.endswith(("s", "ed")):
            return []
        analyses = self._inflections.analyses
        return [
            (word[:split] + lemma, tag)
            for split in range(2, len(word) - 2)
            for lemma, tag in analyses.get(word[split:], ())
            if tag != BASE_FORM and word[:split] + lemma in self._by_base
        ]

    def new_roleset(self, word: str) -> str:
        """Makes up a roleset for a word with no candidate: the first sense of the word's lemma."""
        listed = [lemma for lemma, _ in self._inflections.analyses.get(word, [])]
        return [*listed, *self._guessed_lemmas(word), word][0] + (self.first_sense or "")

    def lemma(self, roleset: str) -> str:
        """The lemma of a roleset's predicates."""
        return self.lemmas.get(roleset) or roleset_words(roleset)[0]

    def describe(self, frame: Frame) -> None:
        """Gives each argument the meaning that its role has in the frame's roleset."""
        meanings = self.descriptions.get(frame.roleset or "", {})
        for argument in frame.arguments:
            argument.description = meanings.get(_described_role(argument.role))

    def coverage(self, word: str, guessed: bool) -> float:
        """The probability that the word's right roleset is among its candidates, or is the guess if it has none."""
        kind = None if guessed else _bucket(sum(self.counts.get(word, {}).values()))
        if kind not in self._coverages:
            self._coverages[kind] = self._coverage_of(kind)
        return self._coverages[kind]

    @cached_property
    def _coverages(self) -> dict[int | None, float]:
        return {}

    def _coverage_of(self, kind: int | None) -> float:
        """For a bucket of word counts, or for guesses: the coverage of training's predicates, each left out."""
        right = tried = 0
        for word, counts in self.counts.items():
            if kind in (None, _bucket(sum(counts.values()) - 1)):
                for own, count in counts.items():
                    known = self._known_rolesets(word, own) if count == 1 else {own: ""}
                    if bool(known) != (kind is None):
                        right += count * (own in (known or [self.new_roleset(word)]))
                        tried += count
        # Without any evidence, a guess counts as even odds and a candidate as right.
        return (right + (0.5 if kind is None else 1)) / (tried + 1)

    # In training, `own` is the word's annotated roleset (None if it is no predicate). Its own occurrence is left
    # out of every count, so that training sees the counts as they will be for new text.

    @_remembered
    def word_features(self, word: str, own: str | None = None) -> list[str]:
        """The features for whether a word is a predicate. An unknown word has none, so its context alone decides.

        How often a word was no predicate is left out: corpora skip some nouns, and the finder would learn their gaps.
        """
        if not (known := self._known_rolesets(word, own)):
            return []
        hits = sum(self.counts.get(word, {}).values()) - bool(own)
        return [f"seen {_bucket(hits)}", *(f"is {p}" for p in sorted(set("".join(known.values()))))]

    def _known_rolesets(self, word: str, own: str | None) -> dict[str, str]:
        """The word's rolesets that the frame files list, or that training saw in another place."""
        only_here = own and sum(self.counts.get(word, {}).values()) == 1
        rolesets = self._find_rolesets(word, as_unseen=True) if only_here else self.rolesets(word)
        return {r: parts for r, parts in rolesets.items() if parts.strip(_TAGS) or self.totals[r] > (r == own)}

    def candidates(self, words: Sequence[str], position: int, own: str | None = None) -> dict[str, Evidence]:
        """The rolesets that a predicate may have here."""
        word = words[position]
        if (particles := self._particles(word)).isdisjoint(words):
            return self._candidates(word, (), own)
        following = words[position + 1 : position + 1 + _PARTICLE_REACH]
        present = tuple(
            (particle, following.index(particle) + 1 if particle in following else 0)
            for particle in sorted(particles.intersection(words))
        )
        return self._candidates(word, present, own)

    @_remembered
    def _particles(self, word: str) -> set[str]:
        return {particle for roleset in self.rolesets(word) for particle in roleset_words(roleset)[1:2]}

    @_remembered
    def _candidates(self, word: str, present: tuple[tuple[str, int], ...], own: str | None) -> dict[str, Evidence]:
        """Lists the rolesets that a word may have.

        `present` has the word's particles that the sentence has, each with its distance if it follows closely.
        """
        found, distances, rolesets = {}, dict(present), self.rolesets(word)
        # The frame files have some verbs only with a particle ("eke out"), which is still better than a guess.
        only_phrasal = bool(self.paradigms) and all(roleset_words(roleset)[1:] for roleset in rolesets)
        for roleset, parts in rolesets.items():
            particles = roleset_words(roleset)[1:]
            distance = distances.get(particles[0], 0) if particles else 0
            if not particles:
                place = "none"
            elif distance:
                place = str(_bucket(distance - 1))
            elif (only_phrasal and not any(distances.values())) or (
                roleset in self.counts.get(word, ()) and (particles[0] in word or particles[0] in distances)
            ):
                place = "elsewhere"
            else:
                continue
            features = [
                f"roleset {roleset}",
                f"sense {roleset.rpartition('.')[2]}",
                f"particle {place}",
                f"with word {_bucket(self.counts.get(word, {}).get(roleset, 0) - (roleset == own))}",
                f"overall {_bucket(self.totals[roleset] - (roleset == own))}",
                *(f"as {part}" for part in parts),
            ]
            found[roleset] = Evidence(features, distance, (BASE_FORM in parts) - (PAST_FORM in parts))
        return found

    @_remembered
    def role_features(self, roleset: str) -> list[str]:
        """What the frame files say of a roleset's numbered roles: which it has, their tags and defining words."""
        features = ["described"] if roleset in self.functions else []
        for role, function in self.functions.get(roleset, {}).items():
            words = dict.fromkeys(re.findall("[a-z]+", self.descriptions[roleset][role].lower()))
            features += [role, *(f"{role} {word}" for word in (function, *words))]
        return features

    # Format 1 stores no feature names, so the order in which these two give them must stay.

    def _frequent_features(self) -> Iterator[str]:
        parts = sorted({part for rolesets in self.aliases.values() for part in "".join(rolesets.values())})
        parts += _TAGS if self.paradigms else ""
        # A roleset seen once gets no vector, so that training also practises choosing one without.
        frequent = sorted(roleset for roleset, count in self.totals.items() if count > 1)
        yield from (f"{kind} {part}" for kind in ("is", "as") for part in parts)
        yield from (f"{kind} {bucket}" for kind in ("seen", "with word", "overall", "particle") for bucket in _BUCKETS)
        yield from ("particle none", "particle elsewhere")
        yield from (f"sense {sense}" for sense in sorted({r.rpartition(".")[2] for r in frequent if "." in r}))
        yield from (f"roleset {roleset}" for roleset in frequent)
        if self.paradigms:
            yield BEFORE_A_BASE_FORM

    def _frequent_role_features(self) -> list[str]:
        counts = Counter(feature for roleset in self.functions for feature in self.role_features(roleset))
        return sorted(feature for feature, count in counts.items() if count >= _ROLESETS_BEHIND_A_FEATURE)
