import copy
import json
import re

import pytest
from corpus_files import FIXTURES
from toy import roles, toy_corpus

from modeling_pnma import PnmaError, Sentence, load
from modeling_pnma.text.limits import MAX_PREDICATES, MAX_WORDS

SENTENCE = ["the", "baker", "turned", "the", "offer", "down", "today", "."]


@pytest.mark.parametrize("memory", [False, True])
def test_the_model_has_learnt_predicates_senses_and_roles(model, memory):
    gold = toy_corpus(60, 9)
    system = model.label_words([sentence.words for sentence in gold], memory=memory)
    assert sum(roles(found) == roles(right) for found, right in zip(system, gold, strict=True)) >= 55
    (sentence,) = model.label_words([SENTENCE], memory=memory)
    assert [(frame.roleset, frame.lemma) for frame in sentence.frames] == [("turn_down.02", "turn")]


def test_the_record_of_given_words(model):
    record = json.loads(json.dumps(model.label_words([SENTENCE], predicates=[[2]])[0].to_dict()))
    argument = record["frames"][0]["arguments"][0]
    assert record["words"] == SENTENCE and record["frames"][0]["predicate"] == 2
    assert [argument[key] for key in ("role", "text", "words", "start", "end")] == [
        "ARG0",
        "the baker",
        [0, 2],
        None,
        None,
    ]
    assert 0.5 < argument["score"] <= 1


def test_offsets_count_characters_of_the_whole_text(model):
    text = "  Kim sold  two loaves.\r\nPat painted the boat."
    arguments = [a for sentence in model.label(text) for frame in sentence.frames for a in frame.arguments]
    assert [argument.text for argument in arguments] == ["Kim", "two loaves", "Pat", "the boat"]
    assert all(text[argument.start : argument.end] == argument.text for argument in arguments)


@pytest.mark.parametrize("memory", [False, True])
def test_a_result_does_not_depend_on_its_batch(model, memory):
    sentences = [sentence.words for sentence in toy_corpus(20, 3)] + [SENTENCE * 9, [], ["sold"]]
    for together, words in zip(model.label_words(sentences, memory=memory), sentences, strict=True):
        (alone,) = model.label_words([words], memory=memory)
        assert roles(together) == roles(alone)
        scores = [[a.score for frame in s.frames for a in frame.arguments] for s in (together, alone)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)


def test_the_encoder_runs_once_however_many_predicates(model):
    rows, model = [], copy.deepcopy(model)
    hook = model.embedder.encoder.transformer.register_forward_hook(lambda _, __, out: rows.append(len(out[0])))
    with hook:
        (sentence,) = model.label_words([SENTENCE], predicates=[range(len(SENTENCE))])
    assert rows == [1] and len(sentence.frames) == len(SENTENCE)


def test_hard_inputs_keep_their_words_and_offsets(model):
    for line in (FIXTURES / "hard-inputs.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        if "words" in case:
            assert model.label_words([case["words"]], [[len(case["words"]) - 1]])[0].words == case["words"]
            continue
        sentences = model.label(case["text"])
        without_tags = re.sub(r"</?iframe[^>]*>|\s", "", case["text"])
        assert "".join(word for sentence in sentences for word in sentence.words) == without_tags
        for argument in (a for sentence in sentences for frame in sentence.frames for a in frame.arguments):
            assert case["text"][argument.start : argument.end] == argument.text == argument.text.strip()


@pytest.mark.parametrize(
    ("sentences", "predicates", "message"),
    [
        (["She", "left"], None, "list of sentences"),
        ("She left", None, "list of sentences"),
        ([["She", 3]], None, "must be a string"),
        ([["She", "left"]], [1], "one list of word positions"),
        ([["She", "left"]], [[1], [1]], "one list of word positions"),
        ([["She", "left"]], [[2]], r"sentence 1: the predicates \[2\]"),
        ([["She", "left"]], [[-1]], "counted from 0"),
        ([["a"], ["a"] * (MAX_WORDS + 1)], None, "sentence 2: 1,001 words"),
        ([["a"] * MAX_WORDS], [range(MAX_PREDICATES + 1)], "301 predicates"),
        ([["a" * 10**6]], None, "a word is longer"),
        ([["\ud800"]], None, "surrogate"),
    ],
)
def test_wrong_input_is_refused_with_its_cause(model, sentences, predicates, message):
    with pytest.raises(PnmaError, match=message):
        model.label_words(sentences, predicates)


def test_a_stream_goes_on_after_a_refusal(model):
    too_many_found = ["Kim", "sold", "bread"] * 333
    stream = [Sentence(words, coverage="none") for words in (["a"] * 2000, SENTENCE, too_many_found)]
    refusals = []
    results = list(model.label_sentences(iter(stream), on_refusal=refusals.append))
    assert [(sentence.coverage, len(sentence.frames)) for sentence in results] == [
        ("none", 0),
        ("full", 1),
        ("none", 0),
    ]
    assert [str(error).split(":")[0] for error in refusals] == ["sentence 1", "sentence 3"]


def test_asking_for_a_memory_that_is_not_there(base):
    with pytest.raises(PnmaError, match="no memory"):
        load(base).label_words([SENTENCE], memory=True)


def test_teaching_predicates_that_the_caller_picked_leaves_the_others(adapted):
    model, words = load(adapted, device="cpu"), ["Kim", "sold", "bread", "and", "Pat", "painted", "the", "boat", "."]
    picked, found = model.label_words([words, words], predicates=[[1], None])
    assert (picked.coverage, found.coverage) == ("partial", "full")
    model.teach([picked])
    assert model.label_words([words])[0].predicates == [1, 5]


@pytest.mark.parametrize("method", ["label_sentences", "explain", "explain_missing", "review"])
@pytest.mark.parametrize("given", ["She left.", ["She left."], [{"words": ["Go"]}], Sentence(["Go"]), None])
def test_what_is_no_stream_of_records_is_refused(model, method, given):
    with pytest.raises(PnmaError, match="Sentence records"):
        list(getattr(model, method)(given))


def test_other_wrong_calls_are_refused(model, base):
    for method in (model.label_words, model.label_texts):
        with pytest.raises(PnmaError, match=method.__name__):
            list(method(None))
    with pytest.raises(PnmaError, match="memory must be True, False or None"):
        model.label("She left.", memory="no")
    for device in ("gpu", "cuda:99"):
        with pytest.raises(PnmaError, match=f"cannot use the device {device}"):
            load(base, device=device)
