"""Teaching, previewing and reviewing as users call them, on the toy language."""

import copy
import pickle
from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from corpus_files import FIXTURES
from toy import pnma, roles, toy_corpus

from modeling_pnma import PnmaError, Sentence, load
from modeling_pnma.correcting.teaching import refresh_lessons
from modeling_pnma.text.brackets import read_bracket_lines

LESSONS = [
    "[ARG0: Kim] [V: sold] [ARGM-DOSE: bread] .",
    "[ARG0: the baker] [V: sold] [ARGM-DOSE: the boat] [ARGM-TMP: today] .",
    "[ARG0: Pat] [V: sold] [ARGM-DOSE: a red kettle] .",
]
OTHERS = [Sentence(sentence.words) for sentence in toy_corpus(30, 6)]


@pytest.fixture
def pupil(model):
    """Lessons never change in place, so a shallow copy keeps them from the shared model."""
    return copy.copy(model)


def labelled(model):
    return list(model.label_sentences(OTHERS))


def test_a_new_role_reaches_its_lemma_alone_and_survives_saving(pupil, tmp_path):
    expected = labelled(pupil)
    for argument in (a for s in expected for f in s.frames if f.lemma == "sell" for a in f.arguments):
        argument.role = argument.role.replace("ARG1", "ARGM-DOSE")
    pupil.teach(LESSONS)
    assert pupil.lessons.describe() == ["sell: ARG1 becomes ARGM-DOSE (3 of 3 cases)"]
    assert list(map(roles, labelled(pupil))) == list(map(roles, expected))
    pupil.save_pretrained(tmp_path)
    assert labelled(load(tmp_path, device="cpu")) == labelled(pupil) == labelled(pickle.loads(pickle.dumps(pupil)))
    assert not any(word in (tmp_path / "taught.safetensors").read_bytes() for word in (b"kettle", b"baker", b"Kim"))


def test_neither_the_form_nor_the_order_of_lessons_matters(model):
    records = list(read_bracket_lines(LESSONS))
    results = []
    for calls in ([LESSONS], ["\n".join(LESSONS)], LESSONS[::-1], [[records[2].to_dict(), LESSONS[0], records[1]]]):
        pupil = copy.copy(model)
        ids = [id for lessons in calls for id in pupil.teach(lessons)]
        results.append((sorted(ids), list(map(roles, labelled(pupil)))))
    assert all(result == results[0] for result in results) and len(results[0][0]) == 3


def test_forgetting_one_lesson_is_as_never_teaching_it(model, pupil):
    other = copy.copy(model)
    other.teach(LESSONS)
    pupil.teach(LESSONS)
    pupil.forget(pupil.teach("[ARG2: a clerk] [V sell.07: sold] the offer ."))
    assert labelled(pupil) == labelled(other)


@pytest.mark.parametrize(
    ("lessons", "message"),
    [
        ([LESSONS[0], {"words": ["Hi"], "frames": []}, "[V: sold"], "lessons:3: "),
        ([LESSONS[0], 7], "lesson 2 is of the type int"),
        ([{"words": ["Hi"], "frames": [{"predicate": 4}]}], "sentence 1: predicate 4 is not among"),
        (["[A0: Kim] [V: sold]"], "lessons:1: the model has no role A0; write ARG0"),
        (["[ARGO: Kim] [V: sold]"], "lessons:1: the model has no role ARGO; write ARG0"),
        ([LESSONS[0], "[V: sold] [ARGM-Dose: it]"], "lessons:2: the model has no role ARGM-Dose; write ARGM-DOSE"),
        (["[ARG1: Kim] [V: sold] [ARG1: it]"], '"sold" has a numbered role twice; call the later part of ARG1 C-ARG1'),
        (["Kim sold bread ."], "lessons:1: the sentence is not annotated"),
    ],
)
def test_a_bad_lesson_is_named(pupil, lessons, message):
    with pytest.raises(PnmaError, match=message):
        pupil.teach(lessons)
    assert not pupil.lessons


def test_a_near_copy_follows_a_single_lesson(pupil):
    pupil.teach("[ARG1: the old sailor] [V sell.07: sold] a red [ARG0: kettle] [ARGM-TMP: today] .")
    ((frame,),) = (sentence.frames for sentence in pupil.label("the old sailor sold a red kettle today"))
    assert frame.roleset == "sell.07"
    assert [(a.role, a.text) for a in frame.arguments] == [
        ("ARG1", "the old sailor"),
        ("ARG0", "kettle"),
        ("ARGM-TMP", "today"),
    ]


def test_a_word_is_taught_to_be_a_predicate_or_none(pupil):
    pupil.teach(["Kim [not V: sold] bread [V day.01: today] ."])
    for text in ("Kim sold bread today.", "Kim sold bread today"):
        assert [(frame.predicate, frame.roleset) for frame in pupil.label(text)[0].frames] == [(3, "day.01")]
    assert pupil.label_words([["Kim", "sold", "bread", "today", "."]], [[1]])[0].predicates == [1]
    assert pupil.label("Kim painted bread.")[0].predicates == [1]


def test_after_training_a_convention_that_the_weights_have_learnt_is_dropped(pupil):
    pupil = copy.deepcopy(pupil)
    pupil.config.use_memory = False
    pupil.teach([line.replace("ARG0", "ARG1").replace("ARGM-DOSE", "ARG0") for line in LESSONS], store_text=True)
    assert len(pupil.lessons.describe()) == 2
    # Stands in for training: the tags of the two roles change places.
    order, ids = list(range(len(pupil.scheme))), pupil.scheme.ids
    for one, other in ((ids[f"{part}-ARG0"], ids[f"{part}-ARG1"]) for part in "BI"):
        order[one], order[other] = other, one
    crf = pupil.tagger.decoder.crf
    with torch.no_grad():
        for tensor in (*pupil.tagger.classifier.parameters(), crf.start, crf.end, crf.transitions, crf.transitions.T):
            tensor.copy_(tensor[order])
    refresh_lessons(pupil)
    assert pupil.lessons.describe() == [] and all(lesson.words for lesson in pupil.lessons)


def test_a_preview_has_exactly_the_other_frames_that_teaching_changes(pupil):
    corpus = [*OTHERS, Sentence(["Kim", "sold", "bread", "."])]
    before, changes = list(pupil.label_sentences(corpus)), pupil.preview(LESSONS, corpus)
    assert not pupil.lessons
    pupil.teach(LESSONS)
    expected = [
        (new.words, one, other)
        for old, new in zip(before, pupil.label_sentences(corpus), strict=True)
        for one, other in zip(roles(old), roles(new), strict=True)
        if one != other and not pupil.lessons.of(new)
    ]
    found = [(c.sentence.words, *roles(replace(c.sentence, frames=[c.before, c.after]))) for c in changes]
    assert found == expected and expected


def test_a_review_has_each_untaught_frame_once_in_the_order_of_doubt(pupil):
    pupil.teach(LESSONS[0])
    corpus = [*OTHERS, *OTHERS[:5], Sentence(["Kim", "sold", "bread", "."])]
    doubts = pupil.review(corpus)
    listed = [(d.sentence.words, *roles(d.sentence)) for d in doubts if d.sentence.frames]
    said = {str((s.words, frame)) for s in labelled(pupil) if not pupil.lessons.of(s) for frame in roles(s)}
    assert sorted(map(str, listed)) == sorted(said)
    assert all(one.doubt >= other.doubt for one, other in pairwise(doubts))
    assert pupil.review(corpus, 3) == doubts[:3]


def test_what_falls_under_a_threshold_is_suggested_but_not_asserted(pupil):
    words = ["Kim", "sold", "bread", "."]
    (sure,) = pupil.review([Sentence(words)])
    pupil = copy.deepcopy(pupil)
    pupil.config.least_score = 1.1
    (doubt,) = pupil.review([Sentence(words)])
    assert doubt.doubt == pytest.approx(2, abs=0.3) and sure.doubt < 0.3
    assert {(a.role, a.text) for a in doubt.suggestions} == {("ARG0", "Kim"), ("ARG1", "bread")}
    (line,) = read_bracket_lines(doubt.lines())
    assert (roles(line), line.coverage) == ([(1, [])], "partial")
    # The detector is set to give every word a probability of 0.27.
    pupil.predicate_finder.detector[1].weight.data.zero_()
    pupil.predicate_finder.detector[1].bias.data.fill_(-1)
    near = {doubt.predicate: doubt for doubt in pupil.review([Sentence(words)])}[1]
    (line,) = read_bracket_lines(near.lines())
    assert (near.suggested_frame.score, line.frames, line.non_predicates) == (pytest.approx(0.27, abs=0.01), [], [1])


def test_the_commands_review_preview_and_teach(adapted, tmp_path, capsys):
    corpus, fixes = tmp_path / "corpus.txt", tmp_path / "fixes.txt"
    corpus.write_text("Kim sold bread.\nPat sold the boat and Kim painted bread.\nKim sold a red kettle today.\n")
    review = ["review", corpus, "--model", adapted, "--lines", "--output"]
    pnma(*review, fixes)
    pnma(*review, fixes)
    lines = [line for line in fixes.read_text().splitlines() if "kettle" not in line]
    edited = "\n".join(line.replace("ARG1", "ARG5") if "sell.01" in line else line for line in lines)
    fixes.write_text(edited)
    for output, message in ((fixes, "may hold your corrections"), (corpus, "is also the input")):
        with pytest.raises(SystemExit, match=message):
            pnma(*review, output)
    assert fixes.read_text() == edited
    capsys.readouterr()
    pnma("teach", fixes, "--model", adapted, "--preview", corpus, "--lines")
    out, err = capsys.readouterr()
    assert out.splitlines()[1:3] == [
        "# was: [ARG0: Kim] [V sell.01: sold] [ARG1: a red kettle] [ARGM-TMP: today] .",
        "[ARG0: Kim] [V sell.01: sold] [ARG5: a red kettle] [ARGM-TMP: today] .",
    ]
    assert "the model already had 1 of 3 frames" in err and "change: 1; nothing was saved" in err
    pnma("teach", fixes, "--model", adapted, "--output", tmp_path / "taught", "--rules")
    assert capsys.readouterr().out == "sell: ARG1 becomes ARG5 (2 of 2 cases)\n"


def test_lessons_are_tried_without_saving_and_a_folder_is_taught_again_after_forgetting(adapted, tmp_path, capsys):
    fixes, taught = tmp_path / "fixes.txt", tmp_path / "taught"
    fixes.write_text("\n".join(LESSONS))
    pnma("teach", fixes, "--model", adapted)
    *said, last = capsys.readouterr().err.splitlines()
    assert said[-2:] == ["new roles: ARGM-DOSE", "sell: ARG1 becomes ARGM-DOSE (3 of 3 cases)"]
    assert last.startswith("nothing was saved") and not load(adapted).lessons
    pnma("teach", fixes, "--model", adapted, "--output", taught)
    with pytest.raises(SystemExit, match="--remove needs --output"):
        pnma("teach", "--model", taught, "--remove", "all")
    pnma("teach", "--remove", "all", "--output", taught)
    with pytest.raises(SystemExit, match=r"without lessons: pass --model \S+taught to teach it"):
        pnma("teach", fixes, "--output", taught)
    pnma("teach", fixes, "--model", taught, "--output", taught)
    assert len(load(taught).lessons) == 3


def test_a_role_that_only_lessons_have_is_explained_where_it_is_missing(pupil):
    pupil.teach(LESSONS)
    sentences = pupil.label("Kim sold bread. Pat painted the boat. Pat sold bread.")
    del sentences[2].frames[0].arguments[1:]
    present, (other,), (own,) = pupil.explain_missing(sentences, "ARGM-DOSE")
    assert (present, other.taught, own.taught, own.candidate) == ([], 0, 3, None)
    assert "none of those is on this lemma" in other.reason and "do not reach" in own.to_dict()["reason"]
    with pytest.raises(PnmaError, match=r"no role ARG9; it has .*ARGM-DOSE"):
        pupil.explain_missing(sentences, "ARG9")


def test_a_model_of_heads_is_taught_and_reviewed_too():
    model = load(FIXTURES / "format1" / "greedy", device="cpu")
    lines = [f"[ARG5: {name}] [V: sold] [ARG1: bread] ." for name in ("Kim", "Pat")]
    model.teach(lines)
    assert roles(model.label("Kim sold bread.")[0]) == [(1, [("ARG5", (0, 1)), ("ARG1", (2, 3))])]
    (doubt,) = (
        doubt for doubt in model.review([Sentence(["the", "baker", "sold", "bread", "."])]) if doubt.predicate == 2
    )
    assert ("ARG5", (1, 2)) in roles(doubt.sentence)[0][1]
    assert roles(*read_bracket_lines(doubt.lines())) == roles(doubt.sentence)


def test_a_new_frame_joins_a_lesson_of_format_1(tmp_path):
    model = load(FIXTURES / "format1" / "arguments-and-lessons", device="cpu")
    model.teach("Pat painted the boat and [ARG2: Kim] [V: wanted] bread .")
    model.save_pretrained(tmp_path)
    (sentence,) = load(tmp_path, device="cpu").label("Pat painted the boat and Kim wanted bread.")
    assert roles(sentence) == [(1, [("ARG0", (0, 1)), ("ARGM-TMP", (2, 4))]), (6, [("ARG2", (5, 6))])]
