import pickle

import pytest
import torch

from modeling_pnma.training.dropout import quick_dropout, with_quick_dropout


@pytest.mark.parametrize("rate", [0.1, 0.25, 0.95])
def test_it_drops_the_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    inputs = torch.ones(1001, 999, requires_grad=True)
    outputs = quick_dropout(inputs, rate)
    assert (outputs == 0).float().mean().item() == pytest.approx(rate, abs=0.002)
    assert outputs.mean().item() == pytest.approx(1, abs=0.02)
    assert torch.equal(torch.autograd.grad(outputs.sum(), inputs)[0], outputs)


def test_torchs_seed_decides_the_mask_and_the_layers_are_left_as_they_were():
    layer, masks = torch.nn.Dropout(0.5), []
    before = pickle.dumps(layer)
    with with_quick_dropout(layer):
        for seed in (0, 0, 1):
            torch.manual_seed(seed)
            masks.append(layer(torch.ones(100)).tolist())
        assert layer.eval()(torch.ones(100)).tolist() == [1] * 100
    assert masks[0] == masks[1] != masks[2] and pickle.dumps(layer.train()) == before
