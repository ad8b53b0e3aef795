import random

import pytest
from toy import toy_corpus

from modeling_pnma import Sentence
from modeling_pnma.text.brackets import bracket_lines, read_bracket_lines
from modeling_pnma.training.restyling import interrupted_quotation, rearranged, restyled, with_whole_quotation


def sentence_of(*lines):
    (sentence,) = read_bracket_lines(lines)
    return sentence


def test_the_four_styles():
    sentence = sentence_of("[ARG0: The baker] [V: sold] [ARG1: a loaf] .")
    found = {bracket_lines(restyled(sentence, 1, random.Random(seed)))[0] for seed in range(40)}
    assert found == {
        "[ARG0: the baker] [V: sold] [ARG1: a loaf] .",
        "[ARG0: The baker] [V: sold] [ARG1: a loaf]",
        "[ARG0: the baker] [V: sold] [ARG1: a loaf]",
        "[ARG0: baker] [V: sold] [ARG1: loaf]",
    }
    assert restyled(sentence, 0, random.Random(0)) == sentence


def test_an_argument_that_is_cut_apart_goes_on_and_heads_move_with_their_words():
    sentence = sentence_of("[ARG0: Old Kim] [V: saw] [ARG1: a man who ran] [ARGM-TMP: today]")
    sentence.frames[0].arguments[0].head = 1
    moved = rearranged(sentence, [1, 2, 3, 4, 7, 5, 6])
    assert bracket_lines(moved) == ["[ARG0: Kim] [V: saw] [ARG1: a man] [ARGM-TMP: today] [C-ARG1: who ran]"]
    assert moved.frames[0].arguments[0].head == 0


def test_a_quotation_is_interrupted_between_its_clauses():
    sentence = sentence_of(
        '" [ARG1: Kim , my aunt , left , so we ate] , " [ARG0: she] [V: said] .',
        '" [ARG0: Kim , my aunt ,] [V: left] , so we ate , " she said .',
        '" Kim , my aunt , left , so [ARG0: we] [V: ate] , " she said .',
    )
    assert bracket_lines(interrupted_quotation(sentence, random.Random(0))) == [
        '" [ARG0: Kim , my aunt ,] [V: left] , " she said , " so we ate . "',
        '" [ARG1: Kim , my aunt , left] , " [ARG0: she] [V: said] , " [C-ARG1: so we ate] . "',
        '" Kim , my aunt , left , " she said , " so [ARG0: we] [V: ate] . "',
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            '[ARG1-DSP: " Stay , "] [V: said] [ARG0: Kim] , " and eat . "',
            '" [ARG1: Stay] , " [V: said] [ARG0: Kim] , " [C-ARG1: and eat] . "',
        ),
        ('" [ARG1: Stay] , " [V: said] [ARG0: Kim] . " Eat . "', None),
        ('" Stay , " said Kim , [V: smiling] , " and eat . "', None),
    ],
)
def test_a_models_half_of_a_quotation_gets_the_other(given, expected):
    assert bracket_lines(with_whole_quotation(sentence_of(given))) == [expected or given]


@pytest.mark.parametrize("style", ["spans", "heads"])
def test_restyled_sentences_are_valid_and_keep_their_predicates(style):
    generator = random.Random(0)
    for sentence in toy_corpus(200, 0, style):
        before, new = sentence.to_dict(), restyled(sentence, 1, generator)
        assert Sentence.from_dict(new.to_dict()) == new and sentence.to_dict() == before
        assert [new.words[at].lower() for at in new.predicates] == [sentence.words[at] for at in sentence.predicates]
