"""Seeded random sentences and random damage."""

import random
import re
from itertools import pairwise

import pytest
from corpus_files import read_text, roles, sample_text, written

from dataset_scripts import FORMATS
from dataset_scripts.left_behind import left_behind
from modeling_pnma import Argument, Frame, PnmaError, Sentence

WORDS = [
    "cat",
    "#",
    "#tag",
    "_",
    "-",
    "*",
    "(",
    "*)",
    "(V*)",
    "Y",
    "1",
    "01",
    "4-5",
    "{",
    '"',
    "猫",
    "a\xa0b",
    "\u3000",
]
ROLES = ["A0", "ARG1", "ARGM-TMP", "C-V", "R-A0"]
BY_STYLE = {
    "spans": ["conll2005", "conll2012", "propbank", "jsonl"],
    "heads": ["conll2008", "conll2009", "up", "up-english", "up2", "jsonl"],
}


def random_frame(rng, predicate, length, style):
    roleset = rng.choice([None, "go.01", "make.LV", "a.b.101"])
    if style == "heads":
        arguments = [Argument(role, (i, i + 1)) for i in range(length) for role in ROLES if rng.random() < 0.1]
        return Frame(predicate, roleset, arguments)
    cuts = sorted({0, length, predicate, *rng.choices(range(length), k=3)})
    verb = next(span for span in pairwise(cuts) if span[0] == predicate)
    arguments = [Argument(rng.choice(ROLES), span) for span in pairwise(cuts) if span != verb and rng.random() < 0.7]
    return Frame(predicate, roleset, arguments, predicate_words=verb)


def random_sentence(rng, style):
    length = rng.randint(1, 7)
    frames = [random_frame(rng, index, length, style) for index in range(length) if rng.random() < 0.3]
    return Sentence(rng.choices(WORDS, k=length), frames, style, pos=rng.choice([None, ["NN"] * length]))


def annotation(sentence):
    frames = [(frame.predicate, frame.roleset, frame.verb_range, roles(frame)) for frame in sentence.frames]
    return sentence.words, sentence.style, sentence.coverage, frames


@pytest.mark.parametrize("style", BY_STYLE)
def test_no_chain_of_conversions_loses_annotation(style, tmp_path):
    rng = random.Random(0)
    for _ in range(40):
        original = sentences = [random_sentence(rng, style) for _ in range(8)]
        for format in rng.choices(BY_STYLE[style], k=4):
            sentences = read_text(tmp_path, written(sentences, format))
            assert sentences[0].origin.format == format
            assert list(map(annotation, sentences)) == list(map(annotation, original))


def damaged(rng, text):
    pieces = re.split(r"(\s+|[\[\]{}:,])", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        junk = ["", "\n", "\t", "\n\n", "\x0c", "\0", "²", "null", "-1", "V", "(V*", "|", rng.choice(pieces), *WORDS]
        pieces[at : at + rng.choice([0, 1, 1, 1, 20])] = [rng.choice(junk)]
    return "".join(pieces)


@pytest.mark.parametrize("format", FORMATS)
def test_damage_gives_a_located_message_or_sentences_that_can_be_written(format, tmp_path):
    rng = random.Random(0)
    for _ in range(200):
        try:
            sentences = read_text(tmp_path, damaged(rng, sample_text(format)), rng.choice([None, format]))
            format_read = sentences[0].origin.format if sentences else format
            text = written(sentences, format_read)
        except PnmaError as error:
            assert re.fullmatch(rf"{re.escape(str(tmp_path))}.corpus:\d+: .+", str(error))
            continue
        if not any(left_behind(sentence, format_read) for sentence in sentences):
            assert list(map(annotation, read_text(tmp_path, text, format_read))) == list(map(annotation, sentences))
