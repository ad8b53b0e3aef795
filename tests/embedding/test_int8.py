import pytest
import torch
from torch import nn

from modeling_pnma import PnmaError
from modeling_pnma.embedding import fast_encoder
from modeling_pnma.embedding.int8 import Int8Linear, has_int8

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="the processor has no AVX2")


@needs_int8
@pytest.mark.parametrize("size", [7, 24, 256])
@pytest.mark.parametrize("bias", [True, False])
@torch.no_grad()
def test_a_huge_dimension_or_row_costs_the_others_little(size, bias):
    torch.manual_seed(size)
    linear, (typical, inputs) = nn.Linear(size, 40, bias=bias), torch.randn(2, 128, size)
    for rows in (typical, inputs):
        rows[:, 3] = 200 + 50 * rows[:, 3]
    linear.weight[:, 3] /= 50
    inputs[0] *= 1000
    layer, expected = Int8Linear(linear.weight, linear.bias, typical), linear(inputs)
    found = layer(inputs.view(2, 64, size)).flatten(0, 1)
    assert (found - expected)[1:].norm() < 0.03 * (expected[1:] - expected[1:].mean(0)).norm()
    torch.testing.assert_close(layer(inputs[5:6]), found[5:6], atol=1e-3, rtol=0)


@needs_int8
@torch.no_grad()
def test_the_largest_products_do_not_overflow():
    linear = nn.Linear(63, 2, bias=False)  # an odd size is not rotated, so every factor is as large as can be
    linear.weight.copy_(torch.tensor([[1.0], [-1.0]]))
    layer = Int8Linear(linear.weight, linear.bias, torch.tensor([[1.0], [-1.0]]).expand(2, 63))
    found = layer(torch.tensor([[1.0], [-1.0], [0.0]]).expand(3, 63))
    torch.testing.assert_close(found, torch.tensor([[63.0, -63.0], [-63.0, 63.0], [0.0, 0.0]]), atol=1e-3, rtol=0)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN")
@pytest.mark.parametrize(
    ("instructions", "width", "expected"),
    [
        ("avx2 clwb sse4a avx512_bf16", 768, "bf16"),
        ("avx2 clwb sse4a", 768, "int8"),
        ("avx2", 768, "int8"),
        ("avx2 sse4a", 768, "fp32"),
        ("neon", 768, "fp32"),
        ("avx2 clwb", 128, "fp32"),
    ],
)
def test_the_default_suits_the_processor(monkeypatch, instructions, width, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions.split(), True))
    assert fast_encoder.chosen_precision("auto", CPU, width) == expected


def test_int8_is_refused_where_it_cannot_run():
    with pytest.raises(PnmaError, match="int8 needs a CPU with AVX2"):
        fast_encoder.chosen_precision("int8", torch.device("cuda"), 768)
