"""The model that ships in the package."""

import json

import pytest
from corpus_files import FIXTURES

from modeling_pnma import STARTER, load
from modeling_pnma.frames import NUMBERED_ROLE

PINNED = {
    "The baker sold two loaves.": {"sell.01": {"ARG0": "The baker", "ARG1": "two loaves"}},
    "Yesterday the bridge was closed by the police.": {
        "close.01": {"ARGM-TMP": "Yesterday", "ARG1": "the bridge", "ARG0": "by the police"}
    },
    "Maria promised to send us the drawings.": {
        "promise.01": {"ARG0": "Maria", "ARG2": "to send us the drawings"},
        "send.01": {"ARG0": "Maria", "ARG2": "us", "ARG1": "the drawings"},
    },
    "The ice melted quickly.": {"melt.01": {"ARG1": "The ice", "ARGM-MNR": "quickly"}},
}
# Each has a text or words, and frames that it must get: the predicate, how its roleset begins, and some arguments.
HARD = list(map(json.loads, (FIXTURES / "hard-inputs.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module", params=["fp32", "auto"])
def labeller(starter, request):
    return load(starter, device="cpu", precision=request.param)


def texts(frame):
    return {argument.role: argument.text for argument in frame.arguments}


def test_it_is_small_and_holds_only_public_text():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) < 35e6
    files = json.loads((STARTER / "config.json").read_text())["files"]
    assert files.keys() == {"model.safetensors", "memory.safetensors", "vocabulary.json", "public-texts.json.gz"}


@pytest.mark.parametrize("text", PINNED)
def test_frames(labeller, text):
    (sentence,) = labeller.label(text)
    assert labeller.uses_memory(None)
    assert {frame.roleset: texts(frame) for frame in sentence.frames if frame.arguments} == PINNED[text]


@pytest.mark.parametrize("case", HARD, ids=lambda case: case["kind"])
def test_hard_inputs(labeller, case):
    sentences = labeller.label(case["text"]) if "text" in case else labeller.label_words([case["words"]])
    found = [(s.words[frame.predicate], frame.roleset, texts(frame)) for s in sentences for frame in s.frames]
    assert bool(found) == bool(case["frames"])
    for word, roleset, arguments in map(dict.values, case["frames"]):
        assert any(w == word and r.startswith(roleset) and a.items() >= arguments.items() for w, r, a in found), found
    for frame in (frame for sentence in sentences for frame in sentence.frames):
        numbered = [argument.role for argument in frame.arguments if NUMBERED_ROLE.fullmatch(argument.role)]
        assert len(numbered) == len(set(numbered))
        assert "words" in case or all(case["text"][a.start : a.end] == a.text for a in frame.arguments)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the old man paints\nboats sail in the bay\na girl is reading", ["the old man", "boats", "a girl"]),
        ("We enjoyed the tour.<br /><br />Our guide amused us.", ["We", "Our guide"]),
    ],
    ids=["one sentence a line", "tags in text"],
)
def test_no_argument_crosses_a_line_or_a_tag(labeller, text, expected):
    firsts = []
    for sentence in labeller.label(text):
        arguments = [argument for frame in sentence.frames for argument in frame.arguments]
        assert all(text[a.start : a.end] == a.text and not {"\n", "<"} & set(a.text) for a in arguments)
        firsts.append(arguments[0].text)
    assert firsts == expected


def test_events_know_negation_in_an_argument_and_name_a_foreign_record(labeller):
    rows = ["Nobody had locked the gate.", "No ship reached the port.", "A ship reached the port."]
    with pytest.warns(UserWarning, match="record 3: not in the model's language"):
        events = labeller.events([*rows, "Le boulanger a vendu tous les pains ce matin."])
    assert events[["lemma", "ARG1_head", "negated"]].to_numpy().tolist() == [
        ["lock", "gate", True],
        ["reach", "port", True],
        ["reach", "port", False],
    ]


def test_capitals_and_title_case_get_the_frames_of_lower_case(labeller):
    text = "army flies doctors to flooded villages"
    found = [
        [
            (frame.roleset, [(a.role, a.words) for a in frame.arguments])
            for frame in labeller.label(case(text))[0].frames
        ]
        for case in (str.lower, str.upper, str.title)
    ]
    assert found[0] == found[1] == found[2] and found[0][0][1][:2] == [("ARG0", (0, 1)), ("ARG1", (2, 3))]


def test_the_memory_leaves_the_second_half_of_a_quotation_alone(labeller):
    text = '"We will rebuild," the mayor said, "and we will do it soon."'
    found = [
        [a for frame in labeller.label(text, memory=memory)[0].frames for a in frame.arguments if a.role == "C-ARG1"]
        for memory in (True, False)
    ]
    assert found[0] == found[1] and [argument.text for argument in found[0]] == ["and we will do it soon"]
