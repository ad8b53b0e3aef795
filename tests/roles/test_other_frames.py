import pytest
import torch
from toy import SMALL, pnma, roles, toy_corpus

from modeling_pnma import load, network
from modeling_pnma.roles.other_frames import OtherFrames, families_of, with_whole_families


def test_families_are_sentences_or_parts_of_long_ones():
    assert families_of([0, 0, 2, 3, 3, 3, 3, 3], [5, 9, 7, 2000]) == [0, 0, 2, 3, 3, 5, 5, 7]
    assert with_whole_families([[2, 0], [1], [3, 4]], [0, 0, 2, 3, 3]) == [[2, 0, 1], [3, 4]]


def test_a_word_gets_the_sum_of_its_other_states_over_the_root_of_their_number():
    layer, states = OtherFrames(1).eval(), torch.tensor([1.0, 2, 4, 8])[:, None, None]
    assert torch.equal(layer(states, torch.tensor([0, 0, 0, 1])), states)
    weights = {"message.weight": [[1.0]], "message.bias": [0.0], "merge.weight": [[1.0, 0]]}
    layer.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    expected = [1 + 6 / 2**0.5, 2 + 5 / 2**0.5, 4 + 3 / 2**0.5, 8]
    assert layer(states, torch.tensor([0, 0, 0, 1])).flatten().tolist() == pytest.approx(expected)


def test_a_trained_model_can_gain_the_layer_and_its_scores_do_not_depend_on_the_batch(
    base, toy_files, tmp_path, monkeypatch
):
    settings = ["--start-from", base, "--other-frames", "--epochs", 2, "--output", tmp_path]
    pnma("train", *toy_files["spans"], *settings)
    model, sentences = load(tmp_path, precision="fp32"), toy_corpus(60, 3)
    assert model.stack.other_frames.merge.weight.any() and any(len(s.frames) > 1 for s in sentences)

    def scores(labelled):
        return [a.score for sentence in labelled for frame in sentence.frames for a in frame.arguments]

    together = list(model.label_sentences(sentences))
    monkeypatch.setitem(network._PAIRS, "cpu", (1, 0))
    apart = [one for sentence in sentences for one in model.label_sentences([sentence])]
    assert list(map(roles, together)) == list(map(roles, apart))
    assert scores(together) == pytest.approx(scores(apart), abs=2e-4)

    own = next(s for s in model.label_words([s.words for s in sentences]) if len(s.frames) > 1)
    for frame in own.frames:
        (alone,) = model.label_words([own.words], [[frame.predicate]])
        assert alone.predicates == [frame.predicate]
        assert scores([alone]) == pytest.approx([argument.score for argument in frame.arguments], abs=2e-4)


def test_it_needs_the_alternating_stack(toy_files, tmp_path):
    with pytest.raises(SystemExit, match="needs the alternating stack"):
        pnma("train", *toy_files["spans"], *SMALL, "--stack", "bilstm", "--other-frames", "--output", tmp_path)
