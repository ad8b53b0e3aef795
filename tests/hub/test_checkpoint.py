import json
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from modeling_pnma import STARTER, PnmaError, checkpoint_of, load
from modeling_pnma.hub.checkpoint import file_digest

WORDS = [["Kim", "sold", "two", "loaves", "today", "."], ["the", "baker", "turned", "the", "offer", "down"] * 9]
DATA_FILES = ["model.safetensors", "memory.safetensors", "vocabulary.json", "tokenizer.json"]
REMOTE_USER = """
import json, sys
sys.modules.update(dict.fromkeys(["modeling_pnma", "dataset_scripts", "spacy", "faiss", "peft"]))
from transformers import AutoModel, pipeline

folder, words, again = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
results = {}
for name, source in [("repo", "someone/labeller"), ("folder", folder), ("saved again", again), ("killed", "killed")]:
    model = AutoModel.from_pretrained(source, trust_remote_code=True)
    results[name] = [sentence.to_dict() for sentence in model.label_words(words, memory=True)]
    if name == "killed":
        model.save_pretrained("killed")
    if name == "repo":
        model.save_pretrained(again)
model = AutoModel.from_pretrained(folder, subfolder="inner", trust_remote_code=True, least_score=0.99)
results["inner"] = [model.memory is None, model.config.least_score]
try:
    pipeline("semantic-role-labeling", model=again, trust_remote_code=True)("Kim sold bread.")
except ValueError as error:
    results["text"] = str(error)
print(json.dumps(results))
"""


@pytest.fixture
def copy(adapted, tmp_path):
    return shutil.copytree(adapted, tmp_path / "copy")


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def test_remote_code_works_without_the_package(adapted, base, model, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    # A save that stops as soon as the new version holds, over a checkpoint with other code.
    killed, outer = shutil.copytree(base, tmp_path / "killed"), shutil.copytree(adapted, tmp_path / "outer")
    (killed / "pnma_modeling.py").write_text("raise RuntimeError('the earlier code')")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "link", stop)
        model.save_pretrained(killed)
    shutil.copytree(base, outer / "inner")
    repo, commit = tmp_path / "hub" / "models--someone--labeller", "a" * 40
    shutil.copytree(adapted, repo / "snapshots" / commit)
    (repo / "refs").mkdir()
    (repo / "refs" / "main").write_text(commit)
    command = [sys.executable, "-c", REMOTE_USER, outer, json.dumps(WORDS), tmp_path / "again"]
    environment = os.environ | {"HF_HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, input="")
    assert run.returncode == 0, run.stderr
    results = json.loads(run.stdout)
    expected = [sentence.to_dict() for sentence in model.label_words(WORDS, memory=True)]
    assert results["repo"] == results["folder"] == results["saved again"] == results["killed"] == expected
    assert results["inner"] == [True, 0.99]
    assert "pip install spacy" in results["text"]
    assert set(os.listdir(tmp_path / "again")) == set(os.listdir(killed)) == set(os.listdir(adapted))
    assert len(list(adapted.glob("*.py"))) <= 3


@pytest.mark.parametrize("name", DATA_FILES)
def test_a_missing_or_damaged_file_is_named(copy, name):
    content = bytearray((copy / name).read_bytes())
    content[-5] ^= 1
    (copy / name).write_bytes(content)
    with pytest.raises(PnmaError, match=f"{name} is damaged"):
        load(copy)
    (copy / name).unlink()
    with pytest.raises(PnmaError, match=f"{name} is missing"):
        load(copy)


def test_weights_that_do_not_fit_the_config_are_refused(copy):
    weights, files = load_file(copy / "model.safetensors"), json.loads((copy / "config.json").read_text())["files"]
    edit_config(copy, predicate_size=5)
    with pytest.raises(PnmaError, match=r"model.safetensors does not fit config.json: mismatched .*predicate_finder"):
        load(copy)
    save_file({k: v.clone() for k, v in weights.items() if "vote_weights" not in k}, copy / "model.safetensors")
    edit_config(copy, files=files | {"model.safetensors": file_digest(copy / "model.safetensors")})
    with pytest.raises(PnmaError, match=r"missing memory.vote_weights"):
        load(copy)


def test_a_later_format_and_a_foreign_model_are_refused(copy, encoder):
    edit_config(copy, format_version=99)
    with pytest.raises(PnmaError, match="format 99"):
        load(copy)
    with pytest.raises(PnmaError, match="not a PNMA checkpoint"):
        load(encoder)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[]", "config.json is damaged"),
        ('{"model_type": "pnma"', "config.json is damaged"),
        ({"stack": "gru"}, "stack must be one of alternating, bilstm, not 'gru'"),
        ({"stack_size": "wide"}, "stack_size must be a whole number"),
        ({"temperature": 0}, "temperature must be between"),
        ({"roles": None}, "roles must be a list"),
        ({"encoder_config": {"model_type": "abacus"}}, "config.json cannot be used"),
        ({"encoder_config": "roberta"}, "encoder_config"),
        ({"files": []}, "config.json is damaged"),
    ],
)
def test_a_faulty_config_is_refused_with_its_cause(copy, config, cause):
    edit_config(copy, **config) if isinstance(config, dict) else (copy / "config.json").write_text(config)
    with pytest.raises(PnmaError, match=cause):
        load(copy)


def test_options_override_settings_or_are_refused(adapted, tmp_path):
    shutil.copytree(adapted, tmp_path / "inner")
    assert not load(tmp_path, subfolder="inner", least_score=1).label_words(WORDS[1:])[0].frames[0].arguments
    for options, cause in [({"least_score": 2}, "between 0 and 1"), ({"least": 0.1}, "no option 'least'")]:
        with pytest.raises(PnmaError, match=cause):
            load(adapted, **options)
    with pytest.raises(PnmaError, match="is missing"):
        load(tmp_path)
    with pytest.raises(PnmaError, match="neither a folder nor a Hub repo"):
        load(tmp_path / "absent")


def test_the_starter_has_a_name_unless_a_local_model_has_it(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "starter").mkdir()  # as when it is about to be a command's output
    assert checkpoint_of("starter") == checkpoint_of(None) == STARTER
    load(base).save_pretrained("starter")
    assert load("starter").record == load(base).record


def test_the_endpoint_handler_answers_requests(adapted, model):
    handler = runpy.run_path(str(adapted / "handler.py"))["EndpointHandler"](str(adapted))

    def answer(**request):
        return json.loads(json.dumps(handler(request)))

    def as_json(sentences):
        return json.loads(json.dumps([sentence.to_dict() for sentence in sentences]))

    text = "Kim sold bread. Lee sold fish."
    assert answer(inputs=text) == as_json(model.label(text))
    assert answer(inputs=[text, ""], parameters={"memory": False}) == [as_json(model.label(text, memory=False)), []]
    assert answer(inputs={"words": WORDS[:1], "predicates": [[2]]}) == as_json(model.label_words(WORDS[:1], [[2]]))
    with pytest.raises(ValueError, match="send a text"):
        handler({"text": text})


def test_the_endpoints_requirements_are_the_packages(adapted):
    needed = {line for line in (adapted / "requirements.txt").read_text().splitlines() if not line.startswith("#")}
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert needed and needed <= set(project["dependencies"])


def test_saving_over_its_own_folder_and_in_shards(copy):
    model = load(copy, device="cpu")
    expected = model.label_words(WORDS)
    model.save_pretrained(copy)
    assert load(copy, device="cpu").label_words(WORDS) == model.label_words(WORDS) == expected
    model.save_pretrained(copy, max_shard_size="100KB")
    assert not (copy / "model.safetensors").exists()
    assert load(copy, device="cpu").label_words(WORDS) == expected


def test_a_checkpoint_holds_no_pickle_path_or_sentence(adapted, toy_files):
    sentence = max((json.loads(line)["words"] for line in toy_files["spans"][1].read_text().splitlines()), key=len)
    for path in adapted.iterdir():
        assert path.stat().st_mode == (adapted / "config.json").stat().st_mode
        assert path.suffix in {".py", ".json", ".md", ".safetensors", ".txt"}
        assert str(adapted.parent).encode() not in path.read_bytes(), path.name
        assert " ".join(sentence).encode() not in path.read_bytes()
    assert all(tensor.dtype != torch.bfloat16 for tensor in load_file(adapted / "model.safetensors").values())
