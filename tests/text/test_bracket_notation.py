"""The notation in which people write corrections."""

import random
import re
from itertools import pairwise

import pytest
from corpus_files import read_text, roles, sample, save, written

from dataset_scripts import read_sentences
from dataset_scripts.left_behind import left_behind
from modeling_pnma import Argument, Frame, PnmaError, Sentence
from modeling_pnma.text.brackets import bracket_lines, read_bracket_lines
from modeling_pnma.text.splitting import split_text


def read(*lines, **options):
    return list(read_bracket_lines(lines, **options))


def texts(sentence):
    return [(argument.role, argument.text) for argument in sentence.frames[0].arguments]


def test_a_line_is_one_frame_of_a_partly_annotated_sentence():
    [sentence] = read("[V torque.01: Torque] [ARG1: the bolt] [ARG2: to 68 Nm] .")
    frame = Frame(0, "torque.01", [Argument("ARG1", (1, 3)), Argument("ARG2", (3, 6))])
    assert sentence == Sentence(["Torque", "the", "bolt", "to", "68", "Nm", "."], [frame], coverage="partial")


def test_allennlp_descriptions_are_read_and_written():
    words = ["We", "put", "off", "task", "[", "2", "]", ":", "a", "\\/", "b", "."]
    frame = Frame(1, None, [Argument("ARG0", (0, 1)), Argument("ARG1", (3, 7))], predicate_words=(1, 3))
    sentence = Sentence(words, [frame], coverage="partial")
    assert read(sentence.to_allennlp()["verbs"][0]["description"] + " [tokenised]") == [sentence]
    plain = Sentence(words[:4], [Frame(1, None, frame.arguments[:1])], coverage="partial")
    assert bracket_lines(plain) == [plain.to_allennlp()["verbs"][0]["description"]]


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("[V: Torque] [ARG1: the bolt,] [ARG2: to 68 Nm.]", ["the bolt", "to 68 Nm"]),
        ("[V:Torque] [ARG1:the bolt], [ ARG2: to 68 Nm ].", ["the bolt", "to 68 Nm"]),
        ("[ARG0: Ann's dog] did[ARGM-NEG: n't] [V: bark]!", ["Ann 's dog", "n't"]),
        (
            "[ARG0: We] [V: sell] [ARG1: well-known nuts (M8), bolts etc.]",
            ["We", "well - known nuts ( M8 ) , bolts etc"],
        ),
        ("[ARG1: It] [V: sells] [ARGM-LOC: in the U.S].", ["It", "in the U.S."]),
        ("[ARG0: He] [V: said] [ARG1: stop !]", ["He", "stop !"]),
    ],
)
def test_typed_lines_get_the_words_that_labelling_finds(line, arguments):
    [sentence] = read(line)
    [labelled] = split_text(re.sub(r"\[ ?[\w-]+: ?|\]", "", line))
    assert sentence.words == labelled.words
    assert [text for _, text in texts(sentence)] == arguments


def test_the_words_of_labelled_text_are_not_split_again():
    for sentence in split_text("I've won, I'm sure. WE'VE lost Ann’s keys, didn't we? They’re at 5 p.m. in the U.S."):
        assert read(" ".join(sentence.words))[0].words == sentence.words


def test_words_that_the_tokeniser_would_split_are_marked_and_kept():
    sentence = Sentence(["Don't", "double-check", "it."], [Frame(1)], coverage="partial")
    assert bracket_lines(sentence) == ["Don't [V: double-check] it. [tokenised]"]
    assert read(*bracket_lines(sentence)) == [sentence]


def test_lines_with_the_same_words_make_one_sentence():
    first, second = read(
        "I saw [ARG0: her] [V: leave] .\n\n[V: Go] !",
        "# [V: commented] out",
        "[ARG0: I] [V: saw] [ARG1: her leave].",
        "[V: Go]!",
        "I saw [not V: her] leave .",
    )
    assert (first.predicates, first.non_predicates, first.coverage) == ([1, 3], [2], "partial")
    assert (second.predicates, first.origin.line, second.origin.line) == ([0], 1, 3)


def test_complete_sentences_and_plain_lines():
    lines = ["[V: Go] see . [complete]", "Go [V: see] .", "", "Thanks ! [complete]", "", "Thanks ! [complete]", "Hm ."]
    assert [(s.predicates, s.coverage) for s in read(*lines)] == [
        ([0, 1], "full"),
        ([], "full"),
        ([], "full"),
        ([], "none"),
    ]


def test_comments_are_written_back_or_reported_as_lost():
    sentences = read("# one", "[V: Go] ! [complete]", "", "# two")
    assert written(sentences, "brackets") == "# one\n# two\n[V: Go] ! [complete]\n\n"
    assert [left_behind(sentences[0], format) for format in ("brackets", "jsonl")] == [set(), {"comments"}]


def test_a_text_file_is_recognised(tmp_path):
    wants, mind = read_sentences(save(tmp_path / "fixes.txt", "[V: Heat] [ARG1: it] .\nI [not V: mind] .\n"))
    assert (wants.origin.format, roles(wants.frames[0]), mind.non_predicates) == ("brackets", [("ARG1", 1, 2)], [1])
    assert [frame.arguments for frame in sample("brackets")[0].frames] == [
        f.arguments for f in sample("propbank")[0].frames
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[V: Go] [ARG1: home .", "unclosed bracket: [ARG1: never ends"),
        ("[V: Go] [ARG4: home] .  # was ARG1", "a comment needs a line of its own"),
        ("[V: Go] home] .", "the ] in column 13 closes nothing"),
        ("[V: Go] [ARG1 home] .", "'[ARG1 home] .' has no role and colon"),
        ("[V: Go] [ARG 1: home] .", "'ARG 1' is no role"),
        ("[V: Go] [ARG1: ] home", "[ARG1: ] holds no word"),
        ("[V: Go] [V: see]", "two V on one line"),
        ("Go [ARG1: home]", "roles but no predicate"),
        ("[V: Un]lock it", "cuts the word 'Unlock'"),
        ("[V: Go] [A1: [A1: home]]", "A1 stands twice"),
        ("[V: Go] [A1: back home] [heads]", "a head is one word"),
        ("[complete]", "no words"),
        ("[V: Stop] [ARG1: it]", "'Stop' already has another frame in this sentence, which first appears at mine:1"),
        ("[not V: Stop] it", "also said to be no predicate"),
    ],
)
def test_mistakes_give_line_and_cause(line, cause):
    with pytest.raises(PnmaError, match=f"^mine:3: .*{re.escape(cause)}"):
        read("[V: Stop] it", "", line, name="mine")


def test_what_a_line_cannot_hold_is_refused():
    crossing = Frame(0, None, [Argument("A0", (1, 3)), Argument("A1", (2, 4))])
    for sentence, cause in [
        (Sentence(["a", ""]), "cannot hold ''"),
        (Sentence(["a\nb"]), "cannot hold"),
        (Sentence(list("abcd"), [crossing]), "which cross"),
        (Sentence(["Go"], [Frame(0)], coverage="none"), "not annotated"),
    ]:
        with pytest.raises(PnmaError, match=f"sentence 1: cannot be written as brackets: .*{cause}"):
            written([sentence], "brackets")


PIECES = [*"[]\\:#. \t,'\xa0\u2028猫-", "V", "[V:", "[complete]", "n't", "bolt", "bolt", "U.S.", "not"]


def random_sentence(rng, number):
    words = ["".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 3]))) for _ in range(rng.randint(1, 5))]
    words.append(str(number))
    style, frames = rng.choice(["spans", "heads"]), []
    for predicate in sorted(rng.sample(range(len(words)), rng.randint(0, 2))):
        cuts = {0, len(words), predicate, predicate + 1, *rng.choices(range(len(words)), k=2)}
        spans = pairwise(sorted(cuts) if style == "spans" else range(len(words) + 1))
        arguments = [Argument(rng.choice(["ARG0", "C-V", "a:b]", "not"]), span) for span in spans if rng.random() < 0.6]
        frames.append(Frame(predicate, rng.choice([None, "go.01", "a: [b\\.01"]), arguments))
    others = [at for at in range(len(words)) if at not in [f.predicate for f in frames] and rng.random() < 0.2]
    coverage = rng.choice(["full", "partial" if frames or others else "none"])
    return Sentence(words, frames, style, coverage, non_predicates=others)


def test_any_words_survive_a_round_trip(tmp_path):
    rng = random.Random(0)
    sentences = [random_sentence(rng, number) for number in range(600)]
    for back, sentence in zip(read_text(tmp_path, written(sentences, "brackets")), sentences, strict=True):
        assert back == sentence
