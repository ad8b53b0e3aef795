"""Which of an English sentence's predicates are verbs, for programs that expect no nouns and adjectives.

The lexicon says which parts of speech a word can have. Where it can have two, the frame's own arguments and the
neighbouring words decide.
"""

import re
from dataclasses import replace

from ..frames import NUMBERED_ROLE, Frame
from ..records import Sentence
from ..views.glosses import plain_role
from .lexicon import Lexicon, lexicon_key


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are verbs wherever they stand. "Can", "will", "may" and "might" are also nouns, and "ca" needs its "n't".
_ALWAYS_VERBS = _words(
    "could would should shall must ought 'll 'd 've 're 'm am is are was were be been has had have does did"
)
_OTHER_MODALS = _words("can will may might ca wo sha")
_SUBJECTS = _words("i you we they he she who")
_BEFORE_VERBS = _SUBJECTS | _OTHER_MODALS | _words("could would should must 'll 'd please n't nt never do does did")
_POSSESSIVES = _words("my your his our their its whose 's '")
_BEFORE_NOUNS = _words("a an the my your his our their its whose no any some every another")
_PREPOSITIONS = _words(
    "of in on at for with by from about to into as over after before against between without during under through"
)
_OBJECT_OPENERS = _BEFORE_NOUNS | _words("me us him her them it this these those you up out")
_FORMS_OF_BE = _words("am is are was were be been being 'm 're 's")
_LINKING_VERBS = _words("get gets got getting feel feels felt seem seems look looks become became stay keep so too")
_NOUN_OR_ADJECTIVE_ENDING = re.compile(
    r"..(?:(?:ion|ment|ness|ity|ance|ence|ism|ship)s?|ities|ous|ful|able|ible|ic|al)$"
)


def verb_frames(sentence: Sentence, lexicon: Lexicon) -> Sentence:
    """The sentence with only its verbs' frames. An auxiliary or modal without a frame gets an empty one."""
    words = [lexicon_key(word) for word in sentence.words]
    frames = {frame.predicate: frame for frame in sentence.frames if _is_verb(words, frame, lexicon)}
    if sentence.coverage != "none":
        modifiers = {a.words for frame in sentence.frames for a in frame.arguments if plain_role(a.role) == "ARGM-MOD"}
        for position, word in enumerate(words):
            if word in _ALWAYS_VERBS or (word in _OTHER_MODALS and _is_modal(words, position, modifiers)):
                frames.setdefault(position, Frame(position))
    return replace(sentence, frames=[frames[position] for position in sorted(frames)])


def _is_modal(words: list[str], position: int, modifiers: set[tuple[int, int]]) -> bool:
    around = {*words[max(position - 1, 0) : position + 2]}
    return (position, position + 1) in modifiers or not around.isdisjoint(_SUBJECTS | {"not", "n't"})


def _is_verb(words: list[str], frame: Frame, lexicon: Lexicon) -> bool:
    word, lemma = words[frame.predicate], lexicon_key(frame.lemma or words[frame.predicate])
    if word in _ALWAYS_VERBS or word in _FORMS_OF_BE:
        return True
    parts = _parts_of_speech(word, lemma, frame.roleset, lexicon)
    return parts == {"v"} or ("v" in parts and _verb_evidence(words, frame, parts) > 0)


def _parts_of_speech(word: str, lemma: str, roleset: str | None, lexicon: Lexicon) -> set[str]:
    """Those of "v", "n" and "j" (adjective) that a word can be. The lexicon lists base forms, and few others."""

    def listed(form: str) -> set[str]:
        senses = lexicon.aliases.get(form, {})
        in_any = set("vnj").intersection("".join(senses.values()))
        in_sense = in_any.intersection(senses.get(roleset or "", ""))
        # An adjective mostly has a sense of its own, while nouns and verbs are often listed under the wrong one.
        return in_sense if in_sense == {"j"} else in_any - ({"j"} if in_sense and "j" not in in_sense else set())

    parts = listed(word)
    if word.endswith("s"):
        parts |= (listed(word[:-1]) or listed(word[:-2]) or listed(f"{word[:-3]}y")) - {"j"}
    # An irregular form such as "thought" is about as long as its verb, and a derived word such as "decision" is not.
    is_irregular = word[:1] == lemma[:1] and -1 <= len(word) - len(lemma) <= 2 and word.endswith(tuple("tdnek"))
    if word.endswith(("ed", "ing")) or (is_irregular and word != lemma and "v" in listed(lemma)):
        return parts | ({"v", "n"} if word.endswith("ing") and "j" not in parts else {"v"})
    if parts:
        return parts
    if word.endswith(("er", "est")) and listed(lemma) - {"v"}:
        return {"j"}
    return {"n"} if _NOUN_OR_ADJECTIVE_ENDING.search(word) else {"v", "n"}


def _verb_evidence(words: list[str], frame: Frame, parts: set[str]) -> int:
    """The signs of a verb less those of a noun or an adjective. The weights were chosen on EWT's training split."""
    at, word = frame.predicate, words[frame.predicate]
    earlier, before, after = (words[place] if 0 <= place < len(words) else "" for place in (at - 2, at - 1, at + 1))
    roles = {plain_role(argument.role) for argument in frame.arguments}
    core = [argument for argument in frame.arguments if NUMBERED_ROLE.fullmatch(argument.role)]
    following = [words[a.words[0]] for a in core if a.words[0] > at]
    preceding = [a for a in core if a.words[1] <= at]
    is_participle = word.endswith("ing") or (word != lexicon_key(frame.lemma or word) and word.endswith(tuple("dnt")))
    after_be = before in _FORMS_OF_BE or (earlier in _FORMS_OF_BE and before not in _BEFORE_NOUNS)
    signs = [
        (-6, before in _BEFORE_NOUNS),
        (-3, earlier in _BEFORE_NOUNS and not preceding),
        (-8, not roles.isdisjoint(["ARGM-ADJ", "ARGM-LVB"])),
        (-3, after == "of"),
        (-4, before in _PREPOSITIONS and before != "to" and not word.endswith("ing")),
        (-5, "j" in parts and "ARGM-EXT" in roles),
        (-4, "j" in parts and (after_be or before in _LINKING_VERBS)),
        (-3, not core and bool(at)),
        (-5, any(words[argument.words[1] - 1] in _POSSESSIVES for argument in preceding)),
        (-3, len(preceding) == len(core) == 1 and preceding[0].words == (at - 1, at) and before not in _SUBJECTS),
        (6, before in _BEFORE_VERBS),
        (6, before == "to"),
        (6, "ARGM-PRR" in roles),
        (2, before in ("has", "have", "had", "'ve") and is_participle),
        (2, after_be and is_participle),
        (3, "ARGM-MOD" in roles and not after_be),
        (5, any(word not in _PREPOSITIONS for word in following)),
        (3, after in _OBJECT_OPENERS),
        (2, not is_participle and before in ("", ",", "and", "or") and after in _PREPOSITIONS),
        (2, any(words[argument.words[0]] in _SUBJECTS | _BEFORE_NOUNS for argument in preceding)),
        (3, is_participle),
    ]
    return sum(weight for weight, holds in signs if holds)
