import copy

import pytest
import torch
from tokenizers import Tokenizer
from toy import SHAPES, save_encoder
from transformers import AutoModel

from modeling_pnma.embedding.encoder import TransformerEncoder, windows
from modeling_pnma.embedding.int8 import has_int8


@pytest.fixture(scope="module", params=SHAPES)
def encoder(request, tmp_path_factory):
    folder = save_encoder(tmp_path_factory.mktemp(request.param), request.param)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return TransformerEncoder(AutoModel.from_pretrained(folder), tokenizer, window=32).eval().requires_grad_(False)


@pytest.mark.parametrize("width", [1, 2, 7, 30])
def test_windows_use_every_piece_once_and_with_context(width):
    for count in range(1, 100):
        found = list(windows(count, width))
        assert [piece for _, used in found for piece in used] == list(range(count))
        for seen, used in found:
            assert len(seen) == min(count, width)
            assert used.start - seen.start >= min(width // 4, used.start)
            assert seen.stop - used.stop >= min(width // 4, count - used.stop)


def test_a_word_is_the_mean_of_its_pieces_in_running_text(encoder):
    words = ["the", "sailorbaker", "sold", "bread"]
    encoding = encoder.tokenizer.encode(" " + " ".join(words))
    layers = torch.stack(encoder.transformer(torch.tensor([encoding.ids]), output_hidden_states=True).hidden_states)
    assert encoding.word_ids.count(1) > 1
    expected = [layers[:, 0, [owner == number for owner in encoding.word_ids]].mean(1) for number in range(4)]
    torch.testing.assert_close(encoder([words]), torch.stack(expected))


def test_long_and_odd_sentences_do_not_depend_on_their_batch(encoder):
    sentences = [["Kim"], ["the", "baker", "sold"] * 40, ["", "\u200b", " ", "bread" * 50, "<pad>"]]
    together = encoder(sentences)
    assert len(together) == 126 and together.isfinite().all() and (together.abs().sum(2) > 0).all()
    torch.testing.assert_close(together, torch.cat([encoder([words]) for words in sentences]), atol=1e-5, rtol=1e-4)


def test_the_end_of_a_long_sentence_is_read(encoder):
    start = ["the", "baker"] * 60
    assert not torch.allclose(encoder([[*start, "sold"]])[-2], encoder([[*start, "bread"]])[-2])


def test_invisible_words_do_not_disturb_the_others(encoder):
    found = encoder([["Kim", "\u200b", "", " ", "sold"]])[[0, 4]]
    torch.testing.assert_close(found, encoder([["Kim", "sold"]]), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("bf16", 0.05), ("int8", 0.05)])
def test_the_forward_copy_agrees_with_the_original_and_follows_it(encoder, precision, tolerance):
    if precision == "int8" and not has_int8(torch.device("cpu")):
        pytest.skip("the processor has no AVX2")
    sentences, fast = [["Kim", "sold", "bread"], ["the", "baker"] * 20], copy.deepcopy(encoder)
    fast.precision = precision
    for _ in range(2):
        expected = fast(sentences)  # with gradients on, the original runs
        with torch.no_grad():
            with torch.autocast("cpu", torch.bfloat16):  # a caller's must not matter
                found = fast(sentences)
            torch.testing.assert_close(found, expected, atol=tolerance, rtol=0)
            assert precision == "fp32" or not torch.equal(found, expected)
            for weight in fast.parameters():
                weight.mul_(1.5 if weight.dim() == 2 else 1)
    assert {weight.dtype for weight in fast.parameters()} == {torch.float32}
    assert copy.deepcopy(fast).state_dict().keys() == encoder.state_dict().keys()
