import pytest
import torch

from modeling_pnma.architecture import Architecture
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.roles.stacks import AlternatingLstm, BiLstm, Lstm, MultiHopAttention

LENGTHS = [5, 2, 4]


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return torch.randn(3, 5, 6), Layout.of(LENGTHS, [(row, 0) for row in range(3)], torch.device("cpu"))


def test_the_alternating_stack_is_the_papers(batch):
    inputs, layout = batch
    stack = AlternatingLstm(6, Architecture(stack_size=4, residual=False)).eval()
    for row, length in enumerate(LENGTHS):
        x = inputs[row, :length]
        for depth, layer in enumerate(stack.layers):
            h = layer.cell(x.flip(0))[0].flip(0) if depth in (1, 3) else layer.cell(x)[0]
            if depth < 3:
                x = (torch.cat([h, x], 1) @ stack.connections[depth].linear.weight.T).relu()
        torch.testing.assert_close(stack(inputs, layout)[row, :length], h)


def test_labelling_shows_the_lstm_few_shapes_and_gives_the_same_states():
    lstm, shapes = Lstm(2, 3, backward=False).eval(), set()
    for count in range(1, 49):
        inputs = torch.randn(count, 50 - count, 2)
        expected = lstm.cell(inputs)[0]
        with torch.no_grad(), lstm.cell.register_forward_pre_hook(lambda _, given: shapes.add(given[0].shape)):
            torch.testing.assert_close(lstm._run(inputs), expected)
    assert {size for shape in shapes for size in shape[:2]} == {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}


def test_the_bilstm_equals_torchs(batch):
    inputs, layout = batch
    stack = BiLstm(6, Architecture(stack_size=4, stack_layers=2)).eval()
    reference = torch.nn.LSTM(6, 4, num_layers=2, bidirectional=True)
    torch.nn.utils.vector_to_parameters(torch.nn.utils.parameters_to_vector(stack.parameters()), reference.parameters())
    for row, length in enumerate(LENGTHS):
        torch.testing.assert_close(stack(inputs, layout)[row, :length], reference(inputs[row, :length])[0])


def test_attention_scores_the_papers_sentence_matrix(batch):
    states, layout = batch
    attention = MultiHopAttention(6, Architecture(stack_size=3, attention_hops=2), tag_count=7)
    first, second = attention.hops[0].weight, attention.hops[2].weight
    for row, length in enumerate(LENGTHS):
        h = states[row, :length]
        summary = (second @ (first @ h.T).tanh()).softmax(1) @ h
        torch.testing.assert_close(attention(states, layout)[row, 0], attention.classifier.weight @ summary.flatten())


def test_recurrent_dropout_drops_whole_units_and_only_in_training(batch):
    inputs, layout = batch
    layer = Lstm(6, 16, backward=False, recurrent_dropout=0.5)
    layer(inputs, layout).sum().backward()
    assert 0 < (layer.cell.weight_hh_l0.grad == 0).all(0).sum() < 16
    plain = torch.nn.LSTM(6, 16, batch_first=True)
    plain.load_state_dict(layer.cell.state_dict())
    torch.testing.assert_close(layer.eval()(inputs, layout), plain(inputs)[0])
