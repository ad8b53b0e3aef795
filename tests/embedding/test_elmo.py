import json
import sys

import h5py
import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from toy_elmo import OPTIONS, save_elmo

from modeling_pnma import PnmaConfig, Sentence
from modeling_pnma.embedding.elmo import Elmo
from modeling_pnma.embedding.embedder import Embedder
from modeling_pnma.errors import PnmaError
from modeling_pnma.training.elmo_weights import read_elmo


@pytest.fixture
def folder(tmp_path):
    return save_elmo(tmp_path)


def loaded(folder):
    """As a checkpoint is loaded: built on the meta device and filled from safetensors."""
    options, state = read_elmo(folder)
    with torch.device("meta"):
        elmo = Elmo(options)
    elmo.load_state_dict(load(save(state)), assign=True)
    assert not list(elmo.buffers())
    return elmo.requires_grad_(False)


def test_top_layer_equals_the_tensorflow_original(shared):
    folder = shared / "data/elmo"
    sentences = [group[0].split() for group in json.loads((folder / "sentences.json").read_text())]
    expected = []
    for index in range(3):
        with h5py.File(folder / f"lm_embeddings_{index}.hdf5") as file:
            expected.append(np.concatenate(file["0"][...], -1))
    np.testing.assert_allclose(loaded(folder)(sentences)[:, -1], np.concatenate(expected), atol=1e-5)


def test_token_layer_equals_the_tensorflow_original(shared):
    folder = shared / "data/elmo"
    words = (folder / "vocab_test.txt").read_text().splitlines()
    with h5py.File(folder / "elmo_token_embeddings.hdf5") as file:
        expected = np.tile(file["embedding"][...], 2)
    ordinary = [word not in ("<S>", "</S>") for word in words]
    np.testing.assert_allclose(loaded(folder)([words])[ordinary, 0], expected[ordinary], atol=1e-5)


def test_lstm_follows_the_equations_where_it_clips(folder):
    """The published fixture's small values never reach the clipping bounds."""
    elmo = loaded(folder)
    words = ["The", "baker", "sold", "two", "loaves"]
    tokens = elmo.tokens([(256,), *(word.encode() for word in words)]).numpy()
    with h5py.File(folder / "tiny_weights.hdf5") as file:
        weights = {name: value[...] for name, value in file["RNN_0/RNN/MultiRNNCell/Cell0/LSTMCell"].items()}
    state, cell, expected = np.zeros(4), np.zeros(6), []
    for token in tokens:
        i, j, f, o = np.split(np.concatenate([token, state]) @ weights["W_0"] + weights["B"], 4)
        cell = np.clip(cell / (1 + np.exp(-f - 1)) + np.tanh(j) / (1 + np.exp(-i)), -0.5, 0.5)
        state = np.clip(np.tanh(cell) / (1 + np.exp(-o)) @ weights["W_P_0"], -0.4, 0.4)
        expected.append(state)
    assert np.abs(cell).max() == 0.5 and np.abs(expected).max() == 0.4
    np.testing.assert_allclose(elmo([words])[:, 1, :4], expected[1:], atol=1e-5)


def test_a_sentence_is_independent_of_its_batch_and_of_earlier_calls(folder):
    elmo = loaded(folder)
    sentences = [["Kim", "", "🙂" * 40, "\ud800"], [], ["Go"], [f"w{number}" for number in range(300)], ["Go", "Kim"]]
    together = elmo(sentences)
    assert together.shape == (307, elmo.layer_count, elmo.size) == (307, 3, 8)
    torch.testing.assert_close(together, torch.cat([elmo([words]) for words in sentences]))
    assert elmo([]).shape == (0, 3, 8)


def test_runs_in_half_precision(folder):
    elmo, sentences = loaded(folder), [["She", "left", "."], ["Go"]]
    expected = elmo(sentences)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(elmo(sentences).float(), expected, atol=0.1, rtol=0.05)
    torch.testing.assert_close(elmo.bfloat16()(sentences).float(), expected, atol=0.1, rtol=0.05)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("more_options.json", "{}", r"one file named \*options\*.json, found 2"),
        ("tiny_options.json", "{", "tiny_options.json: not ELMo's options"),
        ("tiny_options.json", "{}", "'lstm' is missing"),
        ("tiny_options.json", json.dumps(OPTIONS).replace('"dim": 6', '"dim": 7'), "does not belong with"),
        ("tiny_options.json", json.dumps(OPTIONS).replace('"n_layers": 2', '"n_layers": 3'), "Cell2.* is missing"),
        ("tiny_weights.hdf5", "<html>Not found</html>", "not a readable HDF5 file"),
    ],
)
def test_wrong_files_are_named(folder, name, content, cause):
    (folder / name).write_text(content)
    with pytest.raises(PnmaError, match=cause):
        read_elmo(folder)


def test_says_which_extra_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(PnmaError, match=r"pnma\[elmo\]"):
        read_elmo(folder)


def test_the_predicate_loss_trains_nothing_that_the_roles_read(folder):
    embedder = Embedder(PnmaConfig(elmo_size=5, word_size=3), loaded(folder), {"word": ["Kim"]}).eval()
    for_roles, for_predicates = embedder([Sentence(["Kim", "sold", "bread"])])
    torch.testing.assert_close(for_predicates, for_roles)  # the two mixes start alike
    for_predicates.square().sum().backward()
    gradients = {name: weight.grad for name, weight in embedder.named_parameters() if weight.grad is not None}
    assert gradients.keys() == {"mix.logits", "mix.scale"}
    assert all(not gradient[0].any() and gradient[1].any() for gradient in gradients.values())
