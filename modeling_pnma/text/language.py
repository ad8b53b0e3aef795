"""Tells whether a sentence is clearly in another language than the model's.

The evidence is the sentence's script, and its function words as spaCy lists them for some 75 languages. A sentence is
never suspected for lacking the model's function words, as headlines do: it must show those of another language.
A model of character n-grams, py3langid, then confirms the suspicion or clears it. Without that package, only sentences
with several such words are found.
"""

import runpy
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

# A shorter list says too little about a language to tell it from its neighbours.
_LEAST_FUNCTION_WORDS = 100
# The log-odds of spelling at which one function word is enough. Below it, terse English begins to be mistaken.
_CLEAR_SPELLING = 30
# English words and first names that are function words elsewhere. All words of one or two letters count as such.
_ENGLISH_HOMOGRAPHS = """
    agar air akin alas ale alt amen ant ante anterior anti ass ate aura bag bald bar bare bat bent bet bile bin bio
    bland bra bum cam car care cat cent certain choir circa cite com come comment con conform cum deem del den dens der
    des dice die dies different dig dine dire divers diverse dock doe dog doi don dont door dos dot dove doze drop drug
    duke ego elf email embargo encore end era eras ere est etc eventual exact face falls fan far fare favor feud fin
    final fine fins fir fire folk font gal gang gape gen gene god gore gross gun gut haha halo ham hare hat hay hem hen
    hit hon hop hue iii ill img inc inclusive infra inn inter interim jam jest jog keen lad lain land lap las later
    like link local logo lol los mac male man mane mar mare mat mayor mega meme memes men mens mere met min mind mint
    mod mode mon multi mums nap nay neo net nice non noon novo nun nuns ode oft opt ore pan par pat pats pendant pet pic
    pie plus pod pole possible post pot pour pre premier press primer pro prof pun pure quasi quest relative rofl sale
    san sang sap save sea sedan seize sense sent sex shin sic sin sine slab sob solo son sons soy spate state stop
    store sub sue suit sum sup super tack tag tale tame tan tap taps tarp tau tempo tenant tend tens tie ties till tin
    toe toil ton tone tons total tout trans tyre vain vale van vet viii visa visas volt von want war wart wat zero
    ali ami ana ann bella ben dan han ivan jan kim mia sal sam sid tim tom wil wong
"""
_AROUND_WORDS = "\"'()[]*_-.,;:!?¿¡«»‘’“”„…–—「」『』（）《》0123456789"
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC"}


def foreign_sentences(paragraph: Sequence[str], language: str) -> list[bool]:
    """For each sentence of a paragraph, whether it is clearly not in `language`.

    In a paragraph that is foreign as a whole, one sign of that language is enough for a sentence.
    """
    profile = language_profile(language)
    foreign = list(map(profile.is_foreign, paragraph))
    if any(foreign) and not all(foreign) and profile.is_foreign(whole := " ".join(paragraph)):
        other = profile.evidence(_counted_words(whole)).language
        return [
            alone or profile.leans_to(other, _counted_words(sentence))
            for alone, sentence in zip(foreign, paragraph, strict=True)
        ]
    return foreign


def is_corpus_in(sentences: Sequence[str], language: str) -> bool:
    """Whether a corpus shows that it is in `language`, and at most one sentence in a hundred is clearly not."""
    profile = language_profile(language)
    shows_it = any(profile.is_own(_counted_words(sentence)) for sentence in sentences)
    return shows_it and 100 * sum(map(profile.is_foreign, sentences)) <= len(sentences)


class LanguageEvidence(NamedTuple):
    """Another language, the weight of its function words, and the number of the model's that it does not share."""

    language: str | None
    other: float
    own: int


class LanguageProfile:
    """What sets one language's text apart from that of all others."""

    def __init__(self, language: str, lists: dict[str, set[str]]) -> None:
        self.own = lists.get(language, set())
        letters = Counter(_script_of(letter) for word in self.own for letter in word if letter.isalpha())
        self.script = letters.most_common(1)[0][0] if letters else None
        self.language, self.is_english = language, language == "en"
        self.homographs = set(_ENGLISH_HOMOGRAPHS.split()) if self.is_english else set()
        # For each function word, the other languages that have it.
        self.languages: dict[str, list[str]] = defaultdict(list)
        for other, words in lists.items():
            if other != language and len(self.own) >= _LEAST_FUNCTION_WORDS:
                for word in words:
                    self.languages[word].append(other)
        self.elsewhere = set(self.languages) - self.own
        self.telling = {word for word in self.elsewhere if len(word) > 2} - self.homographs

    def is_foreign(self, sentence: str) -> bool:
        """Whether a sentence is in another script, or has the function words and the spelling of another language."""
        words = _counted_words(sentence)
        if self._is_other_script(words):
            return True
        if self.elsewhere.isdisjoint(words):
            return False
        if self.script == "CJK" and _letters_by_script(words)["CJK"]:
            return False  # Without spaces, its own function words cannot be seen.
        _, other, own = self.evidence(words)
        # Only for English is it known which of its ordinary words are function words elsewhere.
        is_many = other >= (2 if self.is_english else 3) and other > 3 * own and 10 * other >= len(set(words))
        is_clear = is_many and not self.telling.isdisjoint(words)
        if not is_clear and (own or len(words) < 3):
            return False
        if (spelling := _spelt_like(sentence, self.language)) is None:
            return is_clear
        language, margin = spelling
        has_sign = any(language in self.languages[word] for word in self.elsewhere.intersection(words))
        return margin > 0 if is_clear else margin > _CLEAR_SPELLING and has_sign

    def is_own(self, words: list[str]) -> bool:
        """Whether the function words speak for the model's language, however faintly."""
        if self.script == "CJK":
            return _letters_by_script(words)["CJK"] > 0
        if self.own.isdisjoint(words):
            return False
        _, other, own = self.evidence(words)
        return own > other

    def leans_to(self, language: str | None, words: list[str]) -> bool:
        """Whether the words have a sign of another language, and no function word that only the model's has."""
        if self.script == "CJK" and self.is_own(words):
            return False
        shared = {word for word in words if language in self.languages.get(word, ())}
        accented = self.is_english and not "".join(words).isascii()
        return self.own.intersection(words) <= shared and bool(accented or shared - self.own - self.homographs)

    def evidence(self, words: list[str]) -> LanguageEvidence:
        """Weighs the function words of the other language that fits best against those of the model's."""
        distinct = set(words)
        weights: dict[str, float] = defaultdict(float)
        for word in distinct - self.own:
            for language in self.languages.get(word, ()):
                weights[language] += 1 if word in self.telling else 0.5
        best = max(sorted(weights), key=weights.__getitem__, default=None)
        own = sum(best not in self.languages.get(word, ()) for word in distinct & self.own)
        # English has accents in a few loan words only.
        accented = self.is_english and sum(not word.isascii() for word in distinct - self.own - self.telling)
        return LanguageEvidence(best, weights[best] + accented / 2 if best else 0, own)

    def _is_other_script(self, words: list[str]) -> bool:
        text = "".join(words)
        if self.script is None or (self.script == "LATIN" and text.isascii()):
            return False
        if len(self.own.intersection(words)) > 1:
            return False
        letters = _letters_by_script(words)
        own = letters.pop(self.script, 0)
        # Every language writes names and terms in Latin letters, so there it takes function words to be sure.
        letters.pop("LATIN", None)
        return letters.total() > max(5, 2 * own)


@cache
def language_profile(language: str) -> LanguageProfile:
    """The profile of a language. If spaCy has no list under this code, it takes nothing for foreign."""
    return LanguageProfile(language, _function_words())


@cache
def _function_words() -> dict[str, set[str]]:
    """spaCy's lists, by language. Each file is run alone, because importing a language compiles all its rules."""
    spec = find_spec("spacy")
    files = sorted(Path(spec.origin).parent.glob("lang/*/stop_words.py")) if spec and spec.origin else []
    return {
        file.parent.name: {word.lower() for word in runpy.run_path(str(file))["STOP_WORDS"] if not word.isdigit()}
        for file in files
    }


def _spelt_like(text: str, own: str) -> tuple[str, float] | None:
    """The likeliest language by character n-grams and its log-odds against `own`, or None if nothing can tell."""
    try:
        import py3langid
    except ImportError:
        return None
    scores = dict(py3langid.rank(text.encode(errors="ignore").decode()))
    best = max(scores, key=scores.__getitem__)
    return (best, scores[best] - scores[own]) if own in scores else None


def _counted_words(sentence: str) -> list[str]:
    """The words that can tell a language, in lower case. Names and acronyms cannot, unless their script does."""
    counted = [word for run in sentence.split() if (word := run.strip(_AROUND_WORDS)) and word[0].isalpha()]
    if counted and counted[0].istitle():
        counted[0] = counted[0].lower()
    return [word.lower() for word in counted if not word[0].isupper() or _script_of(word[0]) != "LATIN"]


def _letters_by_script(words: list[str]) -> Counter[str]:
    """Counts the letters of each script.

    A lone letter is more likely a symbol, and is left out. A Chinese character counts as a syllable of three.
    """
    letters: Counter[str] = Counter()
    for letter in filter(str.isalpha, unicodedata.normalize("NFKC", "".join(w for w in words if len(w) > 1))):
        script = _script_of(letter)
        letters[script] += 3 if script == "CJK" else 1
    return letters


@lru_cache(maxsize=1 << 13)
def _script_of(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if script in _EAST_ASIAN else script
