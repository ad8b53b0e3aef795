from types import SimpleNamespace

import pytest
import torch
from toy import SHAPES, save_encoder
from transformers import AutoModel

from modeling_pnma.training.lora import AdaptedProduct, FrozenLinear, add_lora
from modeling_pnma.training.recipe import TrainRecipe

CPU = torch.device("cpu")


@pytest.mark.parametrize("has_bf16", [True, False])
def test_the_frozen_layers_own_backward_pass(monkeypatch, has_bf16):
    if not has_bf16:
        monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    linear = torch.nn.Linear(3, 2).requires_grad_(False)
    linear.load_state_dict({"weight": torch.tensor([[1.0, 2, 3], [4, 5, 6]]), "bias": torch.tensor([10.0, 20])})
    inputs = torch.tensor([[1.0, 0, -1]], requires_grad=True)
    down, up = (torch.tensor(values, requires_grad=True) for values in ([[1.0, 1, 0]], [[1.0], [3]]))
    outputs = AdaptedProduct.apply(inputs.bfloat16(), down.bfloat16(), up.bfloat16(), FrozenLinear(linear))
    outputs.backward(torch.tensor([[1.0, -2]]))
    assert (outputs.tolist(), inputs.grad.tolist()) == ([[10, 24]], [[-17, -18, -9]])
    assert (down.grad.tolist(), up.grad.tolist()) == ([[-10, 0, 10]], [[2], [-4]])


@pytest.mark.parametrize("shape", SHAPES)
def test_packed_layers_learn_and_merge_as_plain_ones_do(shape, tmp_path):
    folder, ids, changes = save_encoder(tmp_path, shape), torch.arange(5, 19).view(2, 7), []
    for precision in ("no", "bf16"):
        transformer = AutoModel.from_pretrained(folder)
        before = {name: tensor.clone() for name, tensor in transformer.state_dict().items()}
        merge = add_lora(transformer, TrainRecipe(lora_rank=4), SimpleNamespace(device=CPU, mixed_precision=precision))
        assert any("forward" in vars(layer) for layer in transformer.modules() if hasattr(layer, "lora_A")) == (
            precision == "bf16"
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
            transformer(ids).last_hidden_state[..., 0].sum().backward()
        torch.optim.SGD(transformer.parameters(), lr=0.01).step()
        adapted = transformer(ids).last_hidden_state
        merge()
        torch.testing.assert_close(transformer(ids).last_hidden_state, adapted, atol=1e-4, rtol=0)
        assert transformer.state_dict().keys() == before.keys()
        changes.append(torch.cat([(t - before[name]).flatten() for name, t in transformer.state_dict().items()]))
    assert (changes[0] - changes[1]).norm() < 0.03 * changes[0].norm()


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_lora_goes_on_from_an_earlier_adapter_so_that_ranks_do_not_add_up(rank, tmp_path):
    transformer, ids = AutoModel.from_pretrained(save_encoder(tmp_path, "roberta")), torch.arange(5, 19).view(2, 7)
    name = "encoder.layer.0.output.dense.weight"
    weight, generator = transformer.get_parameter(name), torch.Generator().manual_seed(0)
    published = weight.detach().clone()
    left, right = (0.1 * torch.randn(shape, generator=generator) for shape in [(len(weight), 2), (2, weight.shape[1])])
    weight.data += left @ right
    before, earlier = transformer(ids).last_hidden_state, {f"{name}.left": left, f"{name}.right": right}
    merge = add_lora(transformer, TrainRecipe(lora_rank=rank), SimpleNamespace(device=CPU, mixed_precision=""), earlier)
    torch.testing.assert_close(transformer(ids).last_hidden_state, before, atol=1e-5, rtol=0)
    transformer(ids).last_hidden_state[..., 0].sum().backward()
    torch.optim.Adam(transformer.parameters(), lr=0.05).step()
    merge()
    assert torch.linalg.matrix_rank(transformer.get_parameter(name) - published, atol=1e-4) == max(rank, 2)
