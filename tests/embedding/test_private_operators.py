"""Torch's private operators can vanish or change in any release. The encoder must then run on the public ones."""

import contextlib

import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from modeling_pnma.embedding import fast_encoder
from modeling_pnma.embedding.encoder import TransformerEncoder
from modeling_pnma.embedding.int8 import int8_works
from modeling_pnma.embedding.onednn import has_bf16, packing_works
from modeling_pnma.training.lora import FrozenLinear

CPU = torch.device("cpu")


class Operators:
    """Stands in for a namespace of `torch.ops`."""

    def __init__(self, change, original):
        self.change, self.original = change, original

    def __getattr__(self, name):
        if self.change == "missing":
            raise AttributeError(name)
        operator = getattr(self.original, name)
        if self.change == "other arguments":
            return lambda *arguments: operator(*arguments[:-1], None, None, None, None)
        return (lambda *arguments: -operator(*arguments)) if "pointwise" in name else operator


def forget_checks():
    packing_works.cache_clear()
    int8_works.cache_clear()


@pytest.fixture(params=["missing", "other arguments", "other results"])
def changed_torch(request, monkeypatch):
    for namespace in ("mkldnn", "onednn"):
        monkeypatch.setattr(torch.ops, namespace, Operators(request.param, getattr(torch.ops, namespace)))
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    forget_checks()
    yield
    forget_checks()


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="the processor has no AVX2")
def test_the_installed_torch_has_the_fast_operators():
    assert int8_works() and packing_works(torch.float32, False) and packing_works(torch.float32, True)
    assert not has_bf16(CPU) or packing_works(torch.bfloat16, True)


@pytest.mark.parametrize("precision", ["auto", "fp32", "bf16", "int8"])
def test_every_precision_labels(changed_torch, encoder, monkeypatch, precision):
    monkeypatch.setattr(fast_encoder, "_LEAST_WIDTH_TO_ROUND", 0)
    tokenizer, words = Tokenizer.from_file(str(encoder / "tokenizer.json")), [["Kim", "sold", "bread"]]
    model = TransformerEncoder(AutoModel.from_pretrained(encoder), tokenizer, 32, precision).eval()
    expected = model(words)  # with gradients on, the original runs
    with torch.no_grad(), pytest.warns(match="runs in fp32") if precision == "int8" else contextlib.nullcontext():
        torch.testing.assert_close(model(words), expected, atol=0.05 if precision == "bf16" else 1e-5, rtol=0)


def test_lora_trains(changed_torch, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    linear = torch.nn.Linear(8, 4)
    torch.testing.assert_close(
        FrozenLinear(linear).back(torch.ones(2, 4))[0].float(), linear.weight.sum(0), atol=0.02, rtol=0
    )


def test_a_torch_that_cannot_name_the_processors_instructions_runs_in_fp32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert fast_encoder.chosen_precision("auto", CPU, 768) == "fp32"
