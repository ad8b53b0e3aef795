"""What the model does with raw text before it labels: lines, language, and many texts at once."""

import pytest
import spacy
from toy import SMALL, pnma, toy_corpus, write_corpus

from modeling_pnma import PnmaError, SemanticRolePipeline, load

GERMAN = "Der Zug ist heute wegen eines Sturms nicht gefahren."


def test_lines(model):
    text = "Kim sold bread\nPat painted the boat"
    assert [len(model.label(text, lines=lines)) for lines in (None, True, False)] == [2, 2, 1]


def test_another_language_gets_a_notice_and_no_frames_unless_words_are_given(model):
    before, foreign, after = model.label(f"Kim sold the bread. {GERMAN} Pat painted the boat.")
    assert (foreign.frames, foreign.coverage, foreign.notice) == ([], "none", "not in the model's language (en)")
    assert (before.notice, len(before.frames), len(after.frames)) == (None, 1, 1)
    (given,) = model.label_words([foreign.words], predicates=[[2]])
    assert (given.notice, given.predicates) == (None, [2])


def test_a_model_of_another_language_than_its_setting_checks_nothing(tmp_path):
    corpus = toy_corpus(20, 1)
    for sentence in corpus[::4]:
        sentence.words, sentence.lemmas, sentence.pos = sentence.words + GERMAN.split(), None, None
    file = write_corpus(tmp_path / "mixed.jsonl", corpus)
    settings = ["--encoder", "none", "--word-size", 8, "--epochs", 1]
    pnma("train", "--train", file, "--dev", file, *SMALL, *settings, "--output", tmp_path / "model")
    assert load(tmp_path / "model").label(GERMAN)[0].notice is None


def test_each_text_gets_its_own_sentences(model):
    texts = ["", "Kim sold bread. Pat wanted bread.", " ", GERMAN, "Pat painted the boat", ""]
    results = list(model.label_texts(iter(texts)))
    assert [[s.text for s in result] for result in results] == [[s.text for s in model.label(t)] for t in texts]
    assert [sum(len(s.frames) for s in result) for result in results] == [0, 2, 0, 0, 1, 0]


@pytest.mark.parametrize("texts", ["Kim sold bread.", [["Kim", "left"]], [None]])
def test_label_texts_shows_the_right_call(model, texts):
    with pytest.raises(PnmaError, match="several strings"):
        list(model.label_texts(texts))


def test_the_pipeline_has_lines_and_notices(model):
    labeller = SemanticRolePipeline(model, device="cpu")
    assert len(labeller("Kim sold bread\nPat wanted bread", lines=False)) == 1
    assert [bool(result[0]["notice"]) for result in labeller([GERMAN, "Kim sold bread."])] == [True, False]


@pytest.mark.parametrize("own_sentences", [False, True])
def test_the_spacy_component_has_lines_and_notices(model, own_sentences):
    nlp = spacy.blank("en")
    if own_sentences:
        nlp.add_pipe("sentencizer")
    nlp.add_pipe("pnma").labeller = model
    doc = nlp(f"Kim sold the bread. {GERMAN}")
    assert [doc[frame["predicate"]].text for frame in doc._.frames] == ["sold"]
    assert doc._.notices == [{"start": 20, "text": GERMAN, "notice": "not in the model's language (en)"}]
    if not own_sentences:
        frames = nlp("Kim sold bread\nPat painted <b> the boat")._.frames
        assert [[a["text"] for a in frame["arguments"]] for frame in frames] == [["Kim", "bread"], ["Pat", "the boat"]]
