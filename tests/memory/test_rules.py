"""Rule induction on hand-made frames. Nothing here needs a model."""

import random
import zlib

import numpy as np
import pytest

from modeling_pnma.frames import NUMBERED_ROLE
from modeling_pnma.memory.lessons.by_lemma import LemmaLessons
from modeling_pnma.memory.lessons.rules.induction import induce_rules
from modeling_pnma.memory.lessons.rules.outlines import outline_entry
from modeling_pnma.memory.lessons.taught import Beliefs, Chances, Lesson, Proposition, RoleSpan, TaughtFrame
from modeling_pnma.text.brackets import read_bracket_lines

UNHEARD_OF, SECOND_GUESS = 1e-4, 0.2


def sketch(word):
    """Each word has a direction of its own, but numbers share one, and so do units."""
    key = "1" if word.isdigit() else "mg" if word in ("ml", "g") else word.lower()
    vector = np.random.default_rng(zlib.crc32(key.encode())).normal(size=128)
    return vector / np.linalg.norm(vector)


def parsed(line):
    (sentence,) = read_bracket_lines([line])
    (frame,) = sentence.frames
    outline, sketches = list(map(outline_entry, sentence.words)), np.array(list(map(sketch, sentence.words)))
    return Proposition(outline, sketches, frame.verb_range, None, [RoleSpan(a.role, *a.words) for a in frame.arguments])


def lesson(said, taught, chance=UNHEARD_OF):
    """`said` and `taught` are propositions, and `chance` is what the model gave to whatever was corrected."""
    frame = TaughtFrame(said.verb[0], "lemma", vector=np.ones(1), state=np.ones(1))
    frame.arguments, frame.chances = taught.arguments, [Chances(chance, chance, chance)] * len(taught.arguments)
    frame.model_arguments = said.arguments
    frame.beliefs = [Beliefs(1 - chance, chance, chance, chance, 0.9, 0.9)] * len(said.arguments)
    return Lesson("id", False, [frame], outline=said.outline, sketches=said.sketches), frame


def pair(template):
    """In a template, `<old|new>` is what the model said and what is right."""
    parts = template.replace(">", "<").split("<")
    return [parsed("".join(p.split("|")[side] if n % 2 else p for n, p in enumerate(parts))) for side in (0, 1)]


CONVENTIONS = {
    "ARG1 becomes ARG5 (2 of 2 cases)": [
        "[ARG0: Kim] [V: sold] [<ARG1|ARG5>: bread]",
        "[<ARG1|ARG5>: the boat] was [V: sold]",
        None,
        "[<ARG1|ARG5>: a car] [<R-ARG1|R-ARG5>: that] [ARG0: Pat] [V: sold]",
    ],
    "ARG1 becomes ARGM-DOSE, where it holds a number (2 of 2 cases)": [
        "[V: take] [<ARG1|ARGM-DOSE>: 5 mg]",
        "[ARG0: she] [V: took] [<ARG1|ARGM-DOSE>: two tablets]",
        None,
        "[V: take] [<ARG1|ARGM-DOSE>: 20 drops]",
        "[V: take] [ARG1: the bus]",
    ],
    "ARG1 becomes ARG3, where it precedes the predicate (2 of 2 cases)": [
        "[<ARG1|ARG3>: bread] was [V: sold]",
        "[<ARG1|ARG3>: the boat] was [V: sold]",
        "[V: sell] [ARG1: the kettle]",
        "[V: sell] [ARG1: milk]",
        None,
        "[<ARG1|ARG3>: a farm] is [V: sold]",
        "[V: sell] [ARG1: a farm]",
    ],
    "ARGM-DIS is left out (2 of 2 cases)": [
        "<[ARGM-DIS: well]|well> [V: go]",
        "[V: go] <[ARGM-DIS: then]|then>",
        None,
        "<[ARGM-DIS: anyway]|anyway> [ARG0: we] [V: went]",
    ],
    "ARG1 loses its first word if that is an article (2 of 2 cases)": [
        "[V: sell] <[ARG1: the|the [ARG1:> boat]",
        "[V: sell] <[ARG1: the|the [ARG1:> red kettle]",
        None,
        "[ARG0: the baker] [V: sold] <[ARG1: an|an [ARG1:> egg]",
        "[V: sell] [ARG1: old boats]",
    ],
    "any argument loses its first word if that is a preposition (2 of 2 cases)": [
        "[V: sell] <[ARG2: to|to [ARG2:> Pat]",
        "[V: sell] <[ARGM-LOC: in|in [ARGM-LOC:> town]",
        None,
        "[V: sell] <[ARG3: for|for [ARG3:> money]",
    ],
    'ARG1 takes in the word before it if that is "that" (2 of 2 cases)': [
        "[V: say] <that [ARG1:|[ARG1: that> Kim left]",
        "[V: say] <that [ARG1:|[ARG1: that> it rains]",
        None,
        "[V: say] <that [ARG1:|[ARG1: that> all is well]",
        "[V: say] [ARG2: that] [ARG1: twice]",
    ],
    "ARG1 ends before the first word in it that is a relative word (2 of 2 cases)": [
        "[V: sell] [ARG1: a boat <which leaks]|] which leaks>",
        "[V: meet] [ARG1: Kim <, who knows who won]|] , who knows who won>",
        None,
        "[V: sell] [ARG1: the farm <, where we met]|] , where we met>",
    ],
    'ARG1 ends before the first word in it that is a preposition other than "to", and the rest becomes ARG4 (2 of 2 cases)': [  # noqa: E501
        "[V: sell] [ARG1: a boat <|] [ARG4:> with sails of silk]",
        "[V: sell] [ARG1: bread <|] [ARG4:> from town]",
        None,
        "[V: sell] [ARG1: old kettles <|] [ARG4:> without lids]",
    ],
    "ARG1 takes in the argument after it if that is any modifier (2 of 2 cases)": [
        "[V: sell] [ARG1: bread <] [ARGM-LOC:|> at home]",
        "[V: sell] [ARG1: milk <] [ARGM-TMP:|> today]",
        None,
        "[ARGM-TMP: now] [V: sell] [ARG1: eggs <] [ARGM-MNR:|> quickly]",
    ],
    "words like those in the lessons become ARGM-DOSE (3 of 3 cases)": [
        "[V: give] [ARG1: morphine] , <5 mg|[ARGM-DOSE: 5 mg]> please",
        "<20 ml|[ARGM-DOSE: 20 ml]> : [V: give] [ARG1: saline]",
        "[V: give] [ARG1: salt] , say <2 g|[ARGM-DOSE: 2 g]>",
        None,
        "[V: give] [ARG1: aspirin] now , <75 mg|[ARGM-DOSE: 75 mg]> only",
        "[V: give] [ARG1: aspirin] now",
    ],
}


@pytest.mark.parametrize("description", CONVENTIONS)
def test_a_convention_is_induced_and_followed_and_slips_like_it_are_not(description):
    """The templates before None are taught, and those after it must follow."""
    cut = CONVENTIONS[description].index(None)
    taught, others = (
        list(map(pair, part)) for part in (CONVENTIONS[description][:cut], CONVENTIONS[description][cut + 1 :])
    )
    rules = induce_rules([lesson(*one) for one in taught])
    assert rules.describe() == [description]
    for said, right in taught + others:
        assert rules.apply(said).keys() == set(right.arguments)
    assert not induce_rules([lesson(*one, SECOND_GUESS) for one in taught])


def test_lessons_that_agree_with_the_model_speak_against_a_rule():
    changed, agreeing = "[V: sell] [<ARG1|ARG5>: bread]", "[V: sell] [ARG1: bread]"
    assert induce_rules([lesson(*pair(changed))] * 2)
    assert not induce_rules([lesson(*pair(line)) for line in [changed, agreeing] * 2])


def test_a_wrong_role_under_a_wrong_sense_renames_nothing():
    taught = [lesson(*pair("[V: sell] [<ARG1|ARG2>: bread]")) for _ in range(4)]
    assert induce_rules(taught).renames
    for _, frame in taught:
        frame.roleset, frame.model_roleset, frame.known_sense = "sell.02", "sell.01", True
    assert not induce_rules(taught).renames


def test_roles_can_swap_but_a_numbered_one_never_comes_twice():
    swap = "[<ARG0|ARG1>: Kim] [V: sold] [<ARG1|ARG0>: bread]"
    said, right = pair("[<ARG0|ARG1>: a clerk] [V: sells] [<ARG1|ARG0>: eggs]")
    assert induce_rules([lesson(*pair(swap))] * 2).apply(said).keys() == set(right.arguments)
    one_way = induce_rules([lesson(*pair("[<ARG0|ARG1>: Kim] [V: sold]"))] * 2)
    assert one_way.apply(said).keys() == set(said.arguments)


@pytest.mark.parametrize("on_heads", [False, True])
def test_whatever_is_taught_the_frames_stay_well_formed(on_heads):
    rng, changed = random.Random(3), 0

    def annotated(words, verb):
        roles, arguments, at = rng.sample(["ARG0", "ARG1", "ARGM-TMP", "ARGM-TMP", "NEW"], 5), [], 0
        while at < len(words) and roles:
            stop = min(at + (1 if on_heads else rng.randint(1, 4)), len(words) if at > verb else verb)
            if stop > at and rng.random() < 0.7:
                arguments.append(RoleSpan(roles.pop(), at, stop))
            at = max(stop, at + 1)
        sketches = np.array(list(map(sketch, words)))
        return Proposition(list(map(outline_entry, words)), sketches, (verb, verb + 1), None, arguments, on_heads)

    def sentence():
        words = rng.choices(["the", "of", ",", "5", "mg", "which"], k=rng.randint(1, 7))
        words.insert(verb := rng.randint(0, len(words)), "sold")
        return words, verb

    for _ in range(40):
        lessons = LemmaLessons([lesson(annotated(*own), annotated(*own)) for own in (sentence() for _ in range(3))])
        for said in (annotated(*sentence()) for _ in range(25)):
            edited = list(lessons.edit(said))
            words = [said.verb[0], *(at for span in edited for at in range(span.first, span.stop))]
            numbered = [span.role for span in edited if NUMBERED_ROLE.fullmatch(span.role)]
            assert len(set(words)) == len(words) and set(words) <= set(range(len(said.outline)))
            assert all(0 < span.stop - span.first <= (1 if on_heads else 8) for span in edited)
            assert len(set(numbered)) == len(numbered)
            changed += set(edited) != set(said.arguments)
    assert changed > 100
