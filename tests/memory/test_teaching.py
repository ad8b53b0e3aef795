import json
from dataclasses import replace

import pytest
from toy import pnma, roles, toy_corpus, write_corpus

from modeling_pnma import Argument, Frame, PnmaError, Sentence, load

WORDS = ["Kim", "sold", "two", "loaves", "today", "."]
OTHERS = [sentence.words for sentence in toy_corpus(40, 6)]


def correction(*arguments, words=WORDS, roleset="sell.09"):
    return Sentence(words, [Frame(1, roleset, [Argument(role, (first, stop)) for role, first, stop in arguments])])


SWAPPED = correction(("ARG1", 0, 1), ("ARG0", 2, 4))


@pytest.fixture(params=["base", "adapted", "with_states"])
def pupil(request):
    return load(request.getfixturevalue(request.param), device="cpu")


def test_a_confident_error_is_mended_and_forgetting_restores_everything(pupil):
    before, weights = pupil.label_words([WORDS, *OTHERS]), {k: v.clone() for k, v in pupil.state_dict().items()}
    assert before[0].frames[0].arguments[0].score > 0.9
    ids = pupil.teach([SWAPPED])
    (after,) = pupil.label_words([WORDS])
    assert roles(after) == roles(SWAPPED) and after.frames[0].roleset == "sell.09"
    assert roles(pupil.label_words([WORDS], memory=False)[0]) == roles(before[0])
    assert all(tensor.equal(weights[name]) for name, tensor in pupil.state_dict().items())
    pupil.forget(ids)
    assert pupil.label_words([WORDS, *OTHERS]) == before


def test_lessons_reach_other_sentences_of_their_lemma_and_no_others(pupil):
    def without_time(sentence):
        frames = [replace(f, arguments=[a for a in f.arguments if a.role != "ARGM-TMP"]) for f in sentence.frames]
        return sentence.with_frames([frame for frame in frames if frame.lemma == "sell"], "spans")

    def time_scores(lemma):
        frames = [f for s in pupil.label_words(untaught, memory=None) for f in s.frames if f.lemma == lemma]
        return [argument.score for frame in frames for argument in frame.arguments if argument.role == "ARGM-TMP"]

    lessons = [replace(without_time(sentence), coverage="partial") for sentence in toy_corpus(100, 8)]
    untaught = [words for words in OTHERS if all(words != lesson.words for lesson in lessons)]
    sold, painted = time_scores("sell"), time_scores("paint")
    pupil.teach(lessons)
    assert sum(time_scores("sell")) < sum(sold) - 0.1
    assert time_scores("paint") == pytest.approx(painted, abs=2e-4)


def test_a_later_correction_replaces_an_earlier_one(pupil, tmp_path):
    later = correction(("ARG0", 0, 1), ("ARG1", 2, 5))
    assert pupil.teach([SWAPPED]) == pupil.teach([later]) and len(pupil.lessons) == 1
    assert roles(pupil.label_words([WORDS])[0]) == roles(later)
    pupil.teach([Sentence(WORDS, [Frame(4, "today.01")], coverage="partial")])
    assert roles(pupil.label_words([WORDS])[0]) == [*roles(later), (4, [])]
    assert pupil.label_words([WORDS], [[1, 2]])[0].predicates == [1, 2]
    pupil.teach([Sentence(WORDS, coverage="full")])
    pupil.save_pretrained(tmp_path)
    assert load(tmp_path).label_words([WORDS])[0].frames == []


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        (correction(("arg1", 0, 1)), "has no role arg1; write ARG1"),
        (correction(("ARG0", 0, 3)), "overlap"),
        (correction(("ARG0", 4, 9)), "no range"),
        (correction(("ARG0", 0, 1), ("ARG0", 2, 3)), "numbered role twice"),
        (replace(correction(("ARG0", 0, 1)), style="heads"), "roles are on heads"),
        (Sentence(WORDS, coverage="none"), "not annotated"),
    ],
)
def test_what_cannot_be_taught_is_refused_and_nothing_is_learnt(model, sentence, message):
    with pytest.raises(PnmaError, match=f"sentence 2: .*{message}"):
        model.teach([SWAPPED, sentence])
    assert not model.lessons


def test_the_command_teaches_corrected_output_lists_and_removes(adapted, tmp_path, capsys):
    def label(source):
        pnma("label", "Kim sold zqxv loaves.", "--model", source, "--to", "jsonl")
        return json.loads(capsys.readouterr().out)

    original, corrected = label(adapted), label(adapted)
    corrected["frames"][0]["arguments"][0]["role"] = "ARGM-TMP"
    (tmp_path / "fixed.jsonl").write_text(json.dumps(corrected))
    teach = ["teach", tmp_path / "fixed.jsonl", "--model", adapted, "--output", tmp_path / "taught"]
    pnma(*teach)
    assert label(tmp_path / "taught")["frames"][0]["arguments"][0]["role"] == "ARGM-TMP"
    assert not any(b"zqxv" in path.read_bytes() for path in (tmp_path / "taught").iterdir())
    with pytest.raises(SystemExit, match="holds a taught model: pass --model"):
        pnma(*teach)
    pnma(*teach, "--overwrite", "--store-text")
    pnma("teach", "--model", tmp_path / "taught", "--list")
    id, predicates, words = capsys.readouterr().out.rstrip("\n").split("\t")
    assert (predicates, words) == ("sell.01@1", "Kim sold zqxv loaves .")
    pnma("teach", "--model", tmp_path / "taught", "--remove", id, "--output", tmp_path / "taught", "--overwrite")
    assert label(tmp_path / "taught") == original
    assert not any(b"zqxv" in path.read_bytes() for path in (tmp_path / "taught").iterdir())
    with pytest.raises(SystemExit, match="no taught sentence has the id"):
        pnma("teach", "--model", adapted, "--remove", id, "--output", tmp_path / "again")


def test_examples_are_the_nearest_entries_with_their_words(either_memory):
    model = load(either_memory)
    (explanations,) = model.explain(model.label_words([WORDS], memory=True), toy_corpus(150, 1), examples=8)
    assert [(found.argument.text, found.changed) for found in explanations] == [
        (text, False) for text in ("Kim", "two loaves", "today")
    ]
    examples = explanations[2].examples
    assert [example.distance for example in examples] == sorted(example.distance for example in examples)
    assert sum(example.weight for example in examples) == pytest.approx(1)
    assert examples[0].tag == "B-ARGM-TMP" and examples[0].words[examples[0].word] in ("today", "last", "on")
    assert model.explain(model.label_words([WORDS]))[0][0].examples[0].words is None


def test_an_explanation_says_what_a_lesson_changed(pupil, tmp_path, capsys):
    pupil.teach([SWAPPED])
    pupil.save_pretrained(tmp_path / "model")
    corpus = write_corpus(tmp_path / "fixed.jsonl", [SWAPPED])
    pnma("explain", "Kim sold two loaves today.", "--model", tmp_path / "model", "--corpus", corpus, "--role", "ARG1")
    lines = [line for line in capsys.readouterr().out.splitlines() if "taught for" not in line]
    assert lines[2].startswith("    ARG1 (") and lines[2].endswith('changed by the lessons from ARG0 "Kim"')
    assert lines[3].endswith("[ARG1: Kim] [V: sold] two loaves today .  (taught, fixed.jsonl:1)")
    assert sum("(taught" in line for line in lines) == 1


def test_unlabelled_text_joins_the_papers_memory_only(with_states, adapted, tmp_path, capsys):
    (tmp_path / "plain.txt").write_text("Kim sold zqxv today. " * 20)
    command = ["teach", "--unlabelled", tmp_path / "plain.txt", "--output", tmp_path / "model", "--model"]
    with pytest.raises(SystemExit, match="only the paper's memory"):
        pnma(*command, adapted)
    pnma(*command, with_states)
    model, before = load(tmp_path / "model"), len(load(with_states).memory)
    assert 30 < len(model.memory) - before < 70  # half of 100 words
    (nearest,) = model.explain(model.label("Kim sold zqxv today.", memory=True), examples=8)[0][1].examples[:1]
    assert (nearest.tag, nearest.word) == (None, 2) and nearest.distance < 0.01


def test_training_text_is_stored_only_on_request(base, toy_files, tmp_path):
    pnma(
        "adapt",
        "--model",
        base,
        *toy_files["spans"],
        "--epochs",
        1,
        "--precision",
        "fp32",
        "--store-text",
        "--output",
        tmp_path,
    )
    model = load(tmp_path)
    assert all(example.words for example in model.explain(model.label_words([WORDS]))[0][0].examples)
    assert "its sentences" in (tmp_path / "README.md").read_text()
