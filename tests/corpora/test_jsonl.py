import json
import re

import pytest
from corpus_files import read_text, roles, sample, written

from modeling_pnma import Argument, Frame, PnmaError, Sentence


def test_only_words_are_required():
    annotated, without_predicates, unannotated = sample("jsonl")
    assert roles(annotated.frames[0]) == [("ARG0", 0, 1), ("ARG1", 2, 4)]
    assert (without_predicates.coverage, unannotated.coverage) == ("full", "none")


def test_unknown_fields_pass_through_labelling():
    labelled = sample("jsonl")[2].with_frames([Frame(1)], "heads")
    assert json.loads(written([labelled], "jsonl")) == labelled.to_dict() | {"id": "a3"}


def test_model_output_reads_back(tmp_path):
    frame = Frame(1, "leave.01", [Argument("ARG0", (0, 1), 0.5, "leaver")], 0.25, "leave", (1, 3))
    offsets = [(7, 10), (12, 16), (16, 17)]
    sentence = Sentence(
        ["Zoë", "left", "\u2028"], [frame], coverage="partial", offsets=offsets, text="Zoë\n left\u2028"
    )
    [read] = read_text(tmp_path, written([sentence], "jsonl"))
    assert read == sentence
    assert read.to_dict() == sentence.to_dict()


def test_frames_come_in_the_order_of_their_predicates(tmp_path):
    [sentence] = read_text(tmp_path, '{"words": ["Go", "see"], "frames": [{"predicate": 1}, {"predicate": 0}]}')
    assert [frame.predicate for frame in sentence.frames] == [0, 1]


def with_arguments(*arguments, **fields):
    return json.dumps({"words": ["She", "left"], "frames": [{"predicate": 1, "arguments": arguments}], **fields})


def test_text_that_contradicts_its_range_is_reported(tmp_path, caplog):
    read_text(tmp_path, with_arguments({"role": "A0", "words": [0, 1], "text": "She"}))
    assert not caplog.text
    read_text(tmp_path, with_arguments({"role": "A0", "words": [0, 1], "text": "She left"}))
    assert "corpus:1: A0 is read as its words [0, 1], 'She'" in caplog.text


A0 = {"role": "A0", "words": [0, 1]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"words": ["a"],', "not one JSON object on one line"),
        ('[{"words": ["a"]}]', "must be an object"),
        ('{"text": "a"}', 'has no "words"'),
        ('{"words": "a b"}', "must be a list of strings"),
        ('{"words": ["a"], "words": ["b"]}', "occurs twice"),
        ('{"words": ["\\ud800"]}', "unusable JSON"),
        ("[" * 20_000, "JSON"),
        ('{"words": ["a"], "pos": []}', "0 entries for 1 word"),
        ('{"words": ["a"], "style": "span"}', '"spans" or "heads"'),
        ('{"words": ["a"], "offsets": [[2, 1]]}', "character ranges"),
        ('{"words": ["a"], "frames": [{}]}', 'frames[0] has no "predicate"'),
        ('{"words": ["a"], "frames": [{"predicate": true}]}', "a whole number"),
        ('{"words": ["a"], "frames": [{"predicate": -1}]}', "not among the 1 word,"),
        ('{"words": ["a"], "frames": [{"predicate": 0, "score": NaN}]}', "must be a number"),
        ('{"words": ["a"], "frames": [{"predicate": 0}, {"predicate": 0}]}', "two frames"),
        ('{"words": ["a"], "frames": [{"predicate": 0, "args": []}]}', 'unknown key "args"'),
        (with_arguments({"role": "A0"}), 'frames[0].arguments[0] has no "words"'),
        (with_arguments(A0 | {"words": [0, 0]}), "exclude their end"),
        (with_arguments(A0 | {"words": [1, 3]}, offsets=[[0, 3], [4, 8]]), "no range of the 2 words"),
        (with_arguments(A0 | {"words": ["She"]}), "two whole numbers"),
        (with_arguments(A0 | {"role": "A0 "}), "without spaces"),
        (with_arguments(A0 | {"role": "V"}), "predicate_words"),
        (with_arguments(A0, A0), "twice"),
        (with_arguments(A0 | {"words": [0, 2]}, style="heads"), "a head is one word"),
        (with_arguments(A0, coverage="none"), '"coverage" is "none"'),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_give_line_and_cause(line, cause, tmp_path):
    with pytest.raises(PnmaError, match=f"corpus:3: .*{re.escape(cause)}"):
        read_text(tmp_path, '{"words": ["fine"]}\n\n' + line)
