"""`Sentence.from_dict`, above all on records that a person has edited."""

import json
import re

import pytest

from modeling_pnma import Argument, Frame, PnmaError, Sentence

TEXT = "Ann tightened the  bolt, then the nut."


def record(offsets=True):
    spans = [match.span() for match in re.finditer(r"\w+|\S", TEXT)]
    frame = Frame(1, "tighten.01", [Argument("ARG1", (2, 4), 0.5, head=3)], roleset_score=0.75, guessed=True)
    words = [TEXT[start:end] for start, end in spans]
    return Sentence(words, [frame], offsets=spans, text=TEXT) if offsets else Sentence(words, [frame])


def edited(offsets=True, **changes):
    fields = json.loads(json.dumps(record(offsets).to_dict()))
    fields["frames"][0]["arguments"][0].update(changes)
    return Sentence.from_dict(fields).frames[0].arguments[0]


@pytest.mark.parametrize("offsets", [True, False])
def test_a_record_reads_back(offsets, caplog):
    sentence = record(offsets)
    sentence.coverage, sentence.non_predicates = "partial", [3]
    read = Sentence.from_dict(sentence.to_dict())
    assert read == sentence and read.to_dict() == sentence.to_dict() and not caplog.text
    assert (read.frames[0].arguments[0].head, read.frames[0].roleset_score, read.frames[0].guessed) == (3, 0.75, True)


@pytest.mark.parametrize("offsets", [True, False])
def test_corrected_words_win_over_what_was_left_as_it_stood(offsets, caplog):
    argument = edited(offsets, words=[6, 8])
    assert (argument.words, argument.text, argument.head) == ((6, 8), "the nut", None)
    assert "ARG1 is read as its words [6, 8], 'the nut'" in caplog.text
    assert edited(offsets, words=[3, 4]).head == 3


@pytest.mark.parametrize(
    "changes",
    [{"start": 19}, {"start": 20}, {"end": 24}, {"text": "bolt"}, {"text": "a screw"}, {"start": 19, "end": 24}],
)
def test_any_other_lone_correction_is_refused(changes):
    with pytest.raises(PnmaError, match=r'ARG1 at frames\[0\].arguments\[0\] has "words" \[2, 4\].*delete the others'):
        edited(**changes)


@pytest.mark.parametrize("changes", [{"start": 19}, {"text": "a small screw"}, {"start": 19, "end": 23}])
def test_so_it_is_without_offsets(changes):
    with pytest.raises(PnmaError, match="delete the others"):
        edited(offsets=False, **changes)


def test_a_word_of_the_sentence_may_be_respelt():
    fields = record(offsets=False).to_dict()
    fields["words"] = [word.replace("bolt", "bolts") for word in fields["words"]]
    assert Sentence.from_dict(fields).frames[0].arguments[0].text == "the bolts"


def test_text_or_characters_alone_give_the_extent():
    assert edited(words=None, start=None, end=None, text="bolt, then").words == (3, 6)
    assert edited(words=None, text=None, start=19).words == (3, 4)
    assert edited(words=None, text="the", start=30, end=33).words == (6, 7)
    with pytest.raises(PnmaError, match="occurs 2 times"):
        edited(words=None, start=None, end=None, text="the")
    with pytest.raises(PnmaError, match="no run of whole words"):
        edited(words=None, text=None, start=20)


def test_frames_may_be_kept_without_the_offsets():
    fields = record().to_dict()
    assert Sentence.from_dict({"words": fields["words"], "frames": fields["frames"]}).frames == record().frames


def test_non_predicates():
    assert "non_predicates" not in record().to_dict()
    assert Sentence.from_dict({"words": ("Mind", "you"), "non_predicates": [0]}).coverage == "partial"
    for positions, cause in [([1], "has a frame"), ([9], "not among the 9 words")]:
        with pytest.raises(PnmaError, match=cause):
            Sentence.from_dict(record().to_dict() | {"non_predicates": positions})


def test_words_alone_are_not_annotated():
    assert [s.coverage for s in (Sentence(["Go"]), Sentence(["Go"], []), Sentence(["Go"], coverage="full"))] == [
        "none",
        "full",
        "full",
    ]
    assert Sentence(["Go"], non_predicates=[0]).coverage == "partial"
    assert Sentence(["Go"]) == Sentence.from_dict({"words": ["Go"]})


def test_the_model_finds_the_predicates_of_words_alone(model):
    [sentence] = model.label_sentences([Sentence(["Kim", "sold", "two", "loaves", "."])])
    assert sentence.predicates == [1]
