import pickle
import tempfile

import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from modeling_pnma.embedding import encoder as encoders
from modeling_pnma.embedding import spilling

WORDS = [["Kim", "sold", "bread"]]


@pytest.fixture
def twins(encoder, monkeypatch):
    """Two equal encoders. The first spills in its second call, and the other never."""
    monkeypatch.setattr(spilling, "_LEAST_BYTES_TO_SPILL", 1)
    monkeypatch.setattr(encoders, "_WORDS_BEFORE_SPILLING", 5)
    tokenizer = Tokenizer.from_file(str(encoder / "tokenizer.json"))
    return [
        encoders.TransformerEncoder(AutoModel.from_pretrained(encoder), tokenizer, 32, precision).eval()
        for precision in ("bf16", None)
    ]


def places(model):
    return [weight.data_ptr() for weight in model.parameters()]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_spilled_weights_label_train_and_pickle_as_before(twins, mode):
    model, twin = twins
    optimisers = [torch.optim.SGD(one.parameters(), 0.1) for one in twins]
    with mode():
        expected, before, fast = model(WORDS), places(model), model._copy
        assert torch.equal(model(WORDS), expected)
        after = places(model)
        assert torch.equal(model(WORDS), expected)
    assert before != after == places(model) and model._copy is fast
    for one, optimiser in zip(twins, optimisers, strict=True):
        one(WORDS)[..., 0].square().sum().backward()
        optimiser.step()
    torch.testing.assert_close(pickle.loads(pickle.dumps(model)).state_dict(), twin.state_dict(), rtol=0, atol=0)
    with mode():
        assert not torch.equal(model(WORDS), expected)


@pytest.mark.parametrize("lack", ["room", "folder"])
def test_without_a_file_the_weights_stay(twins, monkeypatch, tmp_path, lack):
    if lack == "room":
        monkeypatch.setattr(spilling, "_SHARE_OF_FREE_SPACE", 0)
    else:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    model, before = twins[0], places(twins[0])
    with torch.no_grad():
        assert torch.equal(model(WORDS), model(WORDS))
    assert places(model) == before
