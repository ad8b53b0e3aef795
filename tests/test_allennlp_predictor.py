"""The stand-in for AllenNLP's predictor."""

import json

import pytest

from modeling_pnma import STARTER, Argument, Frame, PnmaError, Sentence
from modeling_pnma.allennlp import Predictor
from modeling_pnma.predicates.verbs import verb_frames
from modeling_pnma.predicates.vocabulary import VOCABULARY_FILE, Vocabulary


@pytest.fixture(scope="module")
def predictor(adapted):
    return Predictor.from_path(archive_path=adapted, predictor_name="semantic_role_labeling", frozen=True)


def test_several_sentences_are_one_result(predictor):
    result = predictor.predict(sentence="Kim sold bread. Pat painted the boat.")
    assert result == {
        "verbs": [
            {
                "verb": "sold",
                "description": "[ARG0: Kim] [V: sold] [ARG1: bread] . Pat painted the boat .",
                "tags": ["B-ARG0", "B-V", "B-ARG1", "O", "O", "O", "O", "O", "O"],
            },
            {
                "verb": "painted",
                "description": "Kim sold bread . [ARG0: Pat] [V: painted] [ARG1: the boat] .",
                "tags": ["O", "O", "O", "O", "B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"],
            },
        ],
        "words": ["Kim", "sold", "bread", ".", "Pat", "painted", "the", "boat", "."],
    }
    assert predictor.load_line(predictor.dump_line(result)) == json.loads(json.dumps(result)) == result


def test_each_input_gets_one_result(predictor):
    texts, empty = ["", "Kim sold bread.", " \n", "the boat.", ""], {"verbs": [], "words": []}
    results = predictor.predict_batch_json([{"sentence": text, "id": 1} for text in texts])
    assert results == [predictor.predict_json({"sentence": text}) for text in texts]
    assert results[0] == results[2] == results[4] == predictor.predict_tokenized([]) == empty
    assert results[1] == predictor.predict_tokenized(tokenized_sentence=["Kim", "sold", "bread", "."])
    assert results[3] == {"verbs": [], "words": ["the", "boat", "."]} and predictor.predict_batch_json([]) == []


def test_mistakes_are_explained(predictor):
    for call, cause in [
        (lambda: Predictor.from_path("srl-bert.2020.12.15.tar.gz"), "archives do not load"),
        (lambda: predictor.predict_batch_json([{"sentence": ""}, {"text": "Hi"}]), "input 1 must hold a string"),
        (lambda: predictor.predict_tokenized("Kim left"), "For text use predict"),
        (lambda: predictor.predict("Kim sold bread. " * 1300), "5,000 words"),
    ]:
        with pytest.raises(PnmaError, match=cause):
            call()


@pytest.fixture(scope="module")
def lexicon():
    return Vocabulary.load(STARTER / VOCABULARY_FILE).lexicon


@pytest.mark.parametrize(
    ("text", "frames", "verbs"),
    [
        ("Their decision hurt", {1: ("decide.01", "ARG0", 0), 2: ("hurt.01", "ARG0", 1)}, ["hurt"]),
        ("They attack towns", {1: ("attack.01", "ARG0", 0)}, ["attack"]),
        ("Their attack ended", {1: ("attack.01", "ARG0", 0), 2: ("end.01", "ARG1", 1)}, ["ended"]),
        ("She is happy", {1: ("be.01", "ARG1", 0), 2: ("happy.01", "ARG1", 0)}, ["is"]),
        ("We thought so", {1: ("think.01", "ARG0", 0)}, ["thought"]),
        ("My thought exactly", {1: ("think.01", "ARG0", 0)}, []),
        ("Kim will have left", {3: ("leave.11", "ARGM-MOD", 1)}, ["will", "have", "left"]),
        ("Will opened a can in May", {1: ("open.01", "ARG1", 3)}, ["opened"]),
    ],
)
def test_only_verbs_keep_their_frames(lexicon, text, frames, verbs):
    given = [
        Frame(at, roleset, [Argument(role, (word, word + 1))], lemma=roleset[:-3])
        for at, (roleset, role, word) in frames.items()
    ]
    kept = verb_frames(Sentence(text.split(), given), lexicon)
    assert [kept.words[at] for at in kept.predicates] == verbs
