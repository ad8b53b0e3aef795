import torch

from modeling_pnma.embedding.onednn import Gelu


@torch.no_grad()
def test_it_is_torchs_gelu():
    inputs = torch.linspace(-12, 12, 1001)
    torch.testing.assert_close(Gelu()(inputs), torch.nn.functional.gelu(inputs))


def test_no_part_uses_the_gelu_that_keeps_a_kernel_for_each_shape(model):
    assert {type(part) for part in model.modules() if isinstance(part, torch.nn.GELU)} == {Gelu}
