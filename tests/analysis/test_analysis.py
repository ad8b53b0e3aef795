import json
import re

import pytest
from toy import pnma, toy_corpus, write_corpus

from dataset_scripts.scoring import score
from modeling_pnma import load
from modeling_pnma.analysis.measures import analyse
from modeling_pnma.frames import bio_tags


@pytest.fixture(scope="module")
def corpus():
    """Some of the annotation is one that the model will not give."""
    sentences = toy_corpus(60, 12)
    for frame in [frame for sentence in sentences for frame in sentence.frames][::4]:
        frame.arguments[0].role = "ARGM-TMP"
    return sentences


def test_the_counts_equal_those_of_labelling_both_ways(with_states, corpus):
    model = load(with_states)
    data = analyse(model, corpus)
    base, adapted = (list(model.label_sentences(corpus, memory=memory)) for memory in (False, True))
    gold, before, after = (
        [tag for s in sentences for frame in s.frames for tag in bio_tags(frame, len(s.words)) if tag != "B-V"]
        for sentences in (corpus, base, adapted)
    )
    outcomes = [(right == old, right == new) for right, old, new in zip(gold, before, after, strict=True)]
    assert data["outcomes"]["both wrong"] == outcomes.count((False, False)) > 0
    assert data["outcomes"]["mended"] == outcomes.count((False, True))
    assert data["outcomes"]["broken"] == outcomes.count((True, False))
    assert data["f1"] == {"without_memory": score(corpus, base).f1, "with_memory": score(corpus, adapted).f1}
    wrong = data["first_right_neighbour"]["base wrong"]
    assert sum(wrong["by_rank"]) + wrong["none"] == sum(not was_right for was_right, _ in outcomes)
    assert {name: sum(map(sum, rows)) for name, rows in data["frequency_and_support"]["counts"].items()} == data[
        "outcomes"
    ]
    assert all(sum(row) == 0 for row in data["confusion_difference"]["rows"])


def test_a_memory_of_arguments_is_counted_in_arguments(model, corpus):
    data, adapted = analyse(model, corpus), score(corpus, model.label_sentences(corpus, memory=True))
    assert sum(data["outcomes"].values()) == adapted.gold and data["f1"]["with_memory"] == adapted.f1
    assert data["outcomes"]["both right"] + data["outcomes"]["mended"] == adapted.correct < adapted.gold


def test_the_report_holds_its_data_and_keeps_words_as_text(either_memory, tmp_path, capsys):
    marked = toy_corpus(20, 12)
    for sentence in marked:
        sentence.words[0] = "</script><b>$x^$"
    arguments = ["analyze", write_corpus(tmp_path / "corpus.jsonl", marked), "--model", either_memory]
    pnma(*arguments, "--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 4 and "<b>" not in page and "&lt;b&gt;$x^$" in page
    pnma(*arguments, "--json")
    assert json.loads(re.search('id="data">(.*)</script>', page)[1]) == json.loads(capsys.readouterr().out)
