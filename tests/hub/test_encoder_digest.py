import shutil
from unittest.mock import Mock

import pytest
from corpus_files import FIXTURES
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from modeling_pnma import PnmaError, load
from modeling_pnma.hub import revisions


def test_the_encoder_is_checked_once_and_again_when_a_file_changes(tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURES / "format1" / "encoder", tmp_path / "someone" / "encoder")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(revisions, "encoder_digest", Mock(wraps=revisions.encoder_digest))
    for _ in range(2):
        load(FIXTURES / "format1" / "packed", device="cpu")
    assert revisions.encoder_digest.call_count == 1
    weights = {name: tensor + 1 for name, tensor in load_file(folder / "model.safetensors").items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    for _ in range(2):
        with pytest.raises(PnmaError, match="SHA-256 differs"):
            load(FIXTURES / "format1" / "packed", device="cpu")


def test_a_half_written_marker_is_made_again(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "format1" / "encoder", tmp_path / "someone" / "encoder")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))

    def labelled():
        return load(FIXTURES / "format1" / "packed", device="cpu").label_words([["Kim", "sold", "<pad>"]], [[1]])

    expected = labelled()
    (marker,) = (tmp_path / "assets").rglob("*.json")
    assert labelled() == expected
    marker.write_bytes((whole := marker.read_bytes())[:100])
    assert labelled() == expected and marker.read_bytes() == whole
