"""Model cards, pushing, and packed checkpoints."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
from contextlib import nullcontext

import pytest
import torch
from corpus_files import FIXTURES
from fake_hub import Hub, Repo
from huggingface_hub import ModelCard, constants
from safetensors.torch import load_file
from toy import SMALL, pnma, roles, save_encoder, toy_corpus, write_corpus
from transformers import AutoModel, pipeline

from modeling_pnma import Argument, Frame, PnmaError, Sentence, load
from modeling_pnma.hub.card import model_card

WORDS = [["Kim", "sold", "zqxv", "loaves", "."]]
LESSON = Sentence(WORDS[0], [Frame(1, "sell.01", [Argument("ARG1", (0, 1))])])


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"ENDPOINT": server.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HF_HUB_CACHE": str(tmp_path / "cache")}).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", server.url)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)
        for name, value in {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path)}.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def usage_of(card):
    return re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_push_is_one_private_commit_whose_card_runs_as_printed(hub, adapted, tmp_path):
    pnma("push", "me/srl", "--model", adapted)
    repo = hub.repos["me/srl"]
    assert repo.private and len(repo.commits) == 2 and repo.files().keys() == set(os.listdir(adapted))
    assert not any(str(adapted.parent).encode() in content for content in repo.files().values())
    card = repo.files()["README.md"].decode()
    code = usage_of(card)
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, input="")
    assert '"me/srl"' in code and "sell.01 [('ARG0', 'The baker'), ('ARG1', 'two loaves')" in run.stdout, run.stderr
    pnma("push", "me/open", "--model", adapted, "--public")
    assert not hub.repos["me/open"].private


def test_revisions_stay_apart_and_stored_text_stays_here(hub, adapted):
    model = load(adapted, device="cpu")
    untaught = model.label_words(WORDS)
    model.teach([LESSON], store_text=True)
    first = model.push_to_hub("me/srl").rpartition("/")[2]
    repo = hub.repos["me/srl"]
    assert not any(b"zqxv" in content for content in repo.files().values())
    assert next(iter(model.lessons)).words == WORDS[0]
    model.push_to_hub("me/srl", revision="with-text", with_text=True)
    assert b"zqxv" in repo.files("with-text")["taught.safetensors"]
    load(adapted).push_to_hub("me/srl")
    assert "taught.safetensors" not in repo.files()
    assert load("me/srl", device="cpu").label_words(WORDS) == untaught
    assert roles(load("me/srl", revision=first).label_words(WORDS)[0]) == roles(LESSON)


@pytest.mark.parametrize("way", ["model", "pipeline", "model saving", "pipeline saving"])
def test_every_way_to_the_hub_is_private_and_without_text(hub, adapted, tmp_path, way):
    model = load(adapted, device="cpu")
    model.teach([LESSON], store_text=True)
    model.texts = {"0": ["zqxv"]}
    pusher = model if "model" in way else pipeline("semantic-role-labeling", model=model)
    if "saving" in way:
        pusher.save_pretrained(tmp_path / "saved", push_to_hub=True, repo_id="me/srl")
        assert load(tmp_path / "saved").texts
    else:
        pusher.push_to_hub("me/srl")
    assert hub.repos["me/srl"].private and len(load("me/srl").lessons) == 1
    assert not any(b"zqxv" in content for content in hub.repos["me/srl"].files().values())


@pytest.mark.parametrize(
    ("files", "private", "cause"),
    [
        ({"config.json": b'{"model_type": "bert"}', "model.safetensors": b"theirs"}, False, "another kind of model"),
        ({"gguf/q4.gguf": b"theirs"}, True, "another kind of model"),
        ({"vocabulary.json": b"theirs"}, True, "files of its own"),
        ({".gitattributes": b""}, False, "exists and is public"),
    ],
)
def test_an_unfit_repo_is_refused(hub, adapted, files, private, cause):
    repo = hub.repos["me/other"] = Repo(private)
    repo.commit(files)
    with pytest.raises(SystemExit, match=cause):
        pnma("push", "me/other", "--model", adapted, "--revision", "new")
    assert len(repo.commits) == 2 and list(repo.branches) == ["main"]


def test_a_public_checkpoint_is_updated_and_loses_only_its_own_files(hub, model, adapted):
    repo, others = hub.repos.setdefault("me/srl", Repo(private=False)), {"demo.py": b"", "onnx/model.onnx": b""}
    with tarfile.open(FIXTURES / "format1" / "code.tar.xz") as code:
        modules = {member.name: code.extractfile(member).read() for member in code.getmembers()[:3]}
    repo.commit(files_in(FIXTURES / "format1" / "arguments-and-lessons") | modules | others)
    with pytest.raises(PnmaError, match="exists and is public"):
        model.push_to_hub("me/srl", private=True)
    model.push_to_hub("me/srl")
    assert repo.files().keys() == {*os.listdir(adapted), *others}


def test_an_unrelated_readme_is_not_uploaded(hub, model, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "README.md").write_text("Our secret plans")
    model.save_pretrained(tmp_path / "project")
    pnma("push", "me/srl", "--model", tmp_path / "project")
    assert not any(b"secret plans" in content for content in hub.repos["me/srl"].files().values())


@pytest.mark.parametrize("method", ["HEAD", "GET"])
@pytest.mark.parametrize("name", ["memory.safetensors", "training.json"])
def test_a_refused_download_is_named_and_a_retry_works(hub, model, name, method):
    model.push_to_hub("me/srl")
    hub.failures[method, name] = 403
    with pytest.raises(PnmaError, match=f"cannot download {name}: the Hub answered 403"):
        load("me/srl")
    hub.failures.clear()
    assert load("me/srl").record == model.record
    hub.repos["me/srl"].commit({key: value for key, value in hub.repos["me/srl"].files().items() if key != name})
    with pytest.raises(PnmaError, match=f"{name} is missing") if "memory" in name else nullcontext():
        assert load("me/srl").record == {}


def test_the_hubs_snippet_works_after_a_failed_download_of_the_code(hub, model):
    model.push_to_hub("me/srl")
    task = ModelCard(hub.repos["me/srl"].files()["README.md"].decode()).data.pipeline_tag
    hub.failures["GET", "pnma_modeling.py"] = 403
    with pytest.raises((OSError, ValueError)):
        pipeline(task, model="me/srl", trust_remote_code=True)
    hub.failures.clear()
    [sentence] = pipeline(task, model="me/srl", trust_remote_code=True)("Kim sold bread.")
    assert sentence["frames"][0]["roleset"] == "sell.01"


@pytest.mark.parametrize(("code", "on_the_hub"), [("xx", "multilingual"), ("pt_BR", "pt"), ("no", "no"), ("?", None)])
def test_a_cards_language_is_one_that_the_hub_takes(model, monkeypatch, code, on_the_hub):
    monkeypatch.setattr(model.config, "language", code)
    assert ModelCard(model_card(model)).data.language == on_the_hub


def test_an_edited_card_is_kept(hub, adapted, tmp_path):
    folder = shutil.copytree(adapted, tmp_path / "model")
    edited = (folder / "README.md").read_bytes().replace(b"## Use", b"Made for bakers.\n\n## Use")
    (folder / "README.md").write_bytes(edited)
    load(adapted).save_pretrained(folder)
    pnma("push", "me/srl", "--model", folder)
    repo = hub.repos["me/srl"]
    assert repo.files()["README.md"] == edited
    repo.commit(repo.files() | {"README.md": b"Edited on the Hub"})
    for source in (folder, adapted):
        pnma("push", "me/srl", "--model", source)
        assert repo.files()["README.md"] == b"Edited on the Hub"
    pnma("push", "me/srl", "--model", adapted, "--replace-card")
    assert b"with memory" in repo.files()["README.md"]


@pytest.mark.parametrize("settings", [[], ["--predicate-size", 0], ["--lemma-size", 4, "--pos-size", 4]])
def test_a_card_has_its_metadata_and_runs_from_its_folder(settings, toy_files, tmp_path, monkeypatch, capsys):
    train = write_corpus(tmp_path / "frames-examples.jsonl", toy_corpus(150, 1))
    arguments = ["--train", train, *toy_files["spans"][2:], *SMALL, "--encoder", "none", "--word-size", 16, *settings]
    pnma("train", *arguments, "--epochs", 8, "--output", tmp_path / "model")
    card = ModelCard.load(tmp_path / "model" / "README.md")
    assert (card.data.language, card.data.datasets) == ("en", ["propbank-frames"]) and "CC BY-SA 4.0" in card.text
    score = json.loads((tmp_path / "model" / "training.json").read_text())["train"]["score"]["f1"]
    assert [result.metric_value for result in card.data.eval_results] == [round(score, 2)]
    monkeypatch.chdir(tmp_path / "model")
    exec(usage_of(card.text), {})
    assert " [" in capsys.readouterr().out


@pytest.fixture
def whole(request, hub, encoder, toy_files, tmp_path):
    hub.repos["someone/encoder"] = Repo(private=False)
    hub.repos["someone/encoder"].commit(files_in(encoder))
    settings = ["--encoder", "someone/encoder", "--epochs", 3, *getattr(request, "param", [])]
    pnma("train", *toy_files["spans"], *SMALL, *settings, "--output", tmp_path / "whole")
    return tmp_path / "whole"


def test_a_packed_model_labels_alike_and_saves_whole(whole, hub, tmp_path):
    pnma("pack", "--model", whole, "--output", tmp_path / "packed")
    names = {"config.json", "model.safetensors", "vocabulary.json", "README.md", "training.json"}
    assert set(os.listdir(tmp_path / "packed")) == names
    assert b"transformer" not in (tmp_path / "packed" / "model.safetensors").read_bytes()
    model = load(tmp_path / "packed", device="cpu")
    assert model.label_words(WORDS) == load(whole, device="cpu").label_words(WORDS)
    model.save_pretrained(tmp_path / "again")
    assert files_in(tmp_path / "again") == files_in(whole)


@pytest.mark.parametrize("whole", [["--tuning", "lora", "--lora-rank", 2, "--predicate-size", 1024]], indirect=True)
def test_packing_keeps_lora_as_thin_factors_and_halves_large_matrices(whole, tmp_path):
    pnma("pack", "--model", whole, "--output", tmp_path / "packed")
    stored = load_file(tmp_path / "packed" / "model.safetensors")
    assert [min(tensor.shape) for name, tensor in stored.items() if "transformer" in name] == [2] * 12
    halved = {name for name, tensor in stored.items() if tensor.dtype == torch.float16}
    assert "predicate_finder.projection.0.weight" in halved
    unpacked = load(tmp_path / "packed", device="cpu").state_dict()
    for name, tensor in load(whole, device="cpu").state_dict().items():
        torch.testing.assert_close(unpacked[name], tensor, rtol=1e-3 if name in halved else 0, atol=1e-6)


@pytest.mark.parametrize("whole", [["--tuning", "lora", "--lora-rank", 2, "--predicate-size", 1024]], indirect=True)
def test_a_packed_model_is_taught_into_a_small_folder_without_a_fetch_or_a_loss(whole, tmp_path, monkeypatch):
    packed, taught, lessons = tmp_path / "packed", tmp_path / "taught", write_corpus(tmp_path / "a.jsonl", [LESSON])
    pnma("pack", "--model", whole, "--output", packed)
    pnma("teach", lessons, "--model", packed, "--output", taught)
    assert files_in(taught)["model.safetensors"] == files_in(packed)["model.safetensors"]
    model = AutoModel.from_pretrained(taught, trust_remote_code=True)
    assert roles(model.label_words(WORDS)[0]) == roles(LESSON)
    model = load(taught, device="cpu")
    with monkeypatch.context() as patch:
        patch.setattr("modeling_pnma.hub.packing.published_encoder", None)
        model.save_pretrained(tmp_path / "again", packed=True)
    assert files_in(tmp_path / "again") == files_in(taught)
    model.embedder.encoder.transformer.get_input_embeddings().weight.data[5, 0] += 1
    model.save_pretrained(tmp_path / "again", packed="auto")
    torch.testing.assert_close(load(tmp_path / "again", device="cpu").state_dict(), model.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("whole", [["--tuning", "full"]], indirect=True)
def test_a_fully_tuned_encoder_cannot_be_left_out(whole, tmp_path):
    with pytest.raises(SystemExit, match="cannot be left out"):
        pnma("pack", "--model", whole, "--output", tmp_path / "packed")
    assert not (tmp_path / "packed").exists()


@pytest.mark.parametrize("has_revision", [True, False])
def test_a_packed_model_outlives_a_change_to_its_encoder(whole, hub, tmp_path, has_revision):
    packed, repo = tmp_path / "packed", hub.repos["someone/encoder"]
    trained_on, expected = repo.branches["main"], load(whole, device="cpu").label_words(WORDS)
    repo.commit(files_in(save_encoder(tmp_path / "other", "roberta", seed=1)))
    pnma("pack", "--model", whole, "--output", packed)
    config = json.loads((packed / "config.json").read_text())
    assert config.pop("encoder_revision") == trained_on
    if not has_revision:  # as in format 1
        (packed / "config.json").write_text(json.dumps(config))
    shutil.rmtree(tmp_path / "cache")
    model = load(packed, device="cpu")
    assert model.label_words(WORDS) == expected and model.config.encoder_revision == trained_on
    del repo.commits[trained_on]
    assert load(packed, device="cpu").label_words(WORDS) == expected  # from the cache
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(PnmaError, match="not the one that this model was trained on"):
        load(packed)
    with pytest.raises(SystemExit, match="not someone/encoder as published"):
        pnma("pack", "--model", whole, "--output", tmp_path / "refused")
