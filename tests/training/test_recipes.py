import json
from pathlib import Path

import pytest
import torch
from toy import pnma, toy_corpus, write_corpus
from toy_elmo import save_elmo

from modeling_pnma import PnmaError, load
from modeling_pnma.training.recipe import read_recipe

RECIPES = Path(__file__).parents[2] / "recipes"
BOUNDARY = ["--recipe", RECIPES / "boundary" / "common.yaml"]


def run_both_phases(folder, style, *settings):
    files = [part for name in ("train", "dev") for part in (f"--{name}", folder / "corpus.jsonl")]
    write_corpus(folder / "corpus.jsonl", toy_corpus(12, 0, style))
    quick = ["--epochs", 2, "--precision", "fp32"]
    pnma("train", *files, *quick, *settings, "--output", folder / "base")
    pnma("adapt", "--model", folder / "base", *files, *quick, "--output", folder / "adapted")
    return load(folder / "adapted", device="cpu"), json.loads((folder / "adapted" / "training.json").read_text())


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "vectors.txt").write_text("the 1 2 3\nkim 4 5 6\nunseen 7 8 9\n")
    return tmp_path / "vectors.txt"


@pytest.mark.parametrize(
    ("name", "style"),
    [
        (str(path.relative_to(RECIPES)), style)
        for path in sorted(RECIPES.rglob("*.yaml"))
        for style in (["heads"] if path.parent.name == "boundary" else ["spans", "heads"])
    ],
)
def test_every_recipe_runs_both_phases(name, style, tmp_path, encoder, vectors):
    sections = read_recipe(RECIPES / name)
    train = sections["train"]
    stand_ins = {"elmo": save_elmo(tmp_path), "vectors": vectors, "frames": tmp_path}
    (tmp_path / "sell.xml").write_text('<frameset><roleset id="sell.01"/></frameset>')
    settings = [part for key, path in stand_ins.items() if key in train for part in (f"--{key}", path)]
    settings += [] if train.get("encoder") == "none" else ["--encoder", encoder]
    settings += ["--restyle", 0]  # or the two epochs' losses would be on different sentences
    model, record = run_both_phases(tmp_path, style, "--recipe", RECIPES / name, "--stack-size", 16, *settings)
    assert record["train"]["history"][1]["loss"] < record["train"]["history"][0]["loss"]
    assert sections["adapt"].items() - {("epochs", 20)} <= record["adapt"]["recipe"].items()
    assert (model.predicate_finder is None) == (Path(name).parent.name in ("pnma", "boundary"))
    gold = toy_corpus(5, 1, style)
    assert [s.predicates for s in model.label_sentences(gold, memory=True)] == [s.predicates for s in gold]


@pytest.mark.parametrize("ablation", [[], ["--no-boundary-tags"], ["--attention-hops", 0]], ids=str)
def test_the_boundary_model_learns_with_and_without_each_part(ablation, toy_files, tmp_path):
    small = ["--stack-size", 16, "--stack-layers", 1, "--batch-size", 8, "--learning-rate", 0.01, "--epochs", 6]
    pnma("train", *toy_files["heads"], *BOUNDARY, *small, *ablation, "--precision", "fp32", "--output", tmp_path)
    model = load(tmp_path)
    assert json.loads((tmp_path / "training.json").read_text())["train"]["score"]["f1"] > 95
    assert ("<BOA>" in model.scheme.names) == ("--no-boundary-tags" not in ablation)
    assert (model.attention is None) == ("--attention-hops" in ablation)
    with pytest.raises(PnmaError, match="needs a CoNLL file"):
        model.label_words([["Kim", "sold", "bread"]], [[1]])


def test_pretrained_vectors_stay_fixed_and_travel_in_the_checkpoint(tmp_path, vectors):
    model, _ = run_both_phases(tmp_path, "spans", "--encoder", "none", "--vectors", vectors, "--stack-size", 8)
    vectors.unlink()
    found = model.embedder.tables["vector"](["Kim", "unseen", "never listed"])
    assert torch.equal(found, torch.tensor([[4.0, 5, 6], [7, 8, 9], [4, 5, 6]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train:\n  epoch: 3", "no setting 'epoch'"),
        ("epochs: 3", "only the keys"),
        ("train:\n  epochs: 2.5", "epochs must be a whole number"),
        ("train:\n  tuning: thawed", "one of frozen, lora, full"),
        ("adapt:\n  memory_fraction: 15", "between 0 and 1"),
        ("train:\n  standardise: 3", "true or false"),
        ("train:\n\tepochs: 3", "line 2"),
        ("extends: recipe.yaml", "extends itself"),
    ],
)
def test_a_wrong_recipe_is_refused_with_its_cause(text, message, tmp_path):
    (tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(PnmaError, match=f"recipe.yaml.*{message}"):
        read_recipe(tmp_path / "recipe.yaml")


def test_a_recipe_saved_on_windows_is_read(tmp_path):
    (tmp_path / "recipe.yaml").write_bytes(b"\xef\xbb\xbftrain:\r\n  learning_rate: 1e-3\r\n\r\n  epochs: 4")
    assert read_recipe(tmp_path / "recipe.yaml")["train"] == {"learning_rate": 0.001, "epochs": 4}
