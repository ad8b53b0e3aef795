"""The commands on corpora as they are published."""

import json

import pytest
from corpus_files import SAMPLES, save, written
from toy import SMALL, pnma, toy_corpus

from dataset_scripts import read_sentences


def test_a_release_of_conll2012_trains_and_scores_as_it_comes(encoder, tmp_path, capsys):
    save(tmp_path / "release/nw/a.gold_conll", written(toy_corpus(8, 0), "conll2012"))
    save(tmp_path / "release/tc/b.gold_conll", "tc/b 0 0 Mhm UH (TOP(INTJ*)) - - - A * (V*) -\n")
    save(tmp_path / "release/wb/c.gold_conll", "wb/c -1 0 Sell VB (TOP(VP*)) - - - - * -\n")
    files = ["--train", tmp_path / "release", "--dev", tmp_path / "release"]
    pnma("train", *files, *SMALL, "--encoder", encoder, "--epochs", 1, "--output", tmp_path / "model")
    assert "2 sentences are not annotated" in "".join(capsys.readouterr())
    pnma("evaluate", tmp_path / "release", "--model", tmp_path / "model", "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["sentences"], result["unannotated_sentences"]) == (8, 2)


@pytest.mark.parametrize(
    ("given", "name", "expected"),
    [("brackets", "out.txt", "propbank"), ("up2", "out.txt", "propbank"), ("up2", "out.conllup", "up2-spans")],
)
def test_conll_output_has_the_models_style(given, name, expected, adapted, tmp_path):
    pnma(
        "label",
        "--model",
        adapted,
        "--input",
        SAMPLES[given],
        "--find-predicates",
        "--to",
        "conll",
        "--output",
        tmp_path / name,
    )
    assert {sentence.origin.format for sentence in read_sentences(tmp_path / name)} == {expected}
