import copy
import pickle
import random

import pytest
import torch
from tokenizers import Tokenizer
from toy import SHAPES, save_encoder
from transformers import AutoConfig, AutoModel

from modeling_pnma.embedding import passes
from modeling_pnma.embedding.embedder import ScalarMix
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


@pytest.mark.parametrize("architecture", [*sorted(passes._PACKABLE), "mpnet"])
def test_a_pass_gives_each_sequence_the_states_and_gradients_that_it_has_alone(architecture):
    sizes = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
    tokens = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 1)
    # ModernBERT's second layer then sees only three pieces to each side.
    config = AutoConfig.for_model(
        architecture, vocab_size=50, local_attention=6, initializer_range=0.5, **sizes, **tokens
    )
    torch.manual_seed(0)
    transformer, rng = AutoModel.from_config(config).eval(), random.Random(0)
    sequences = [rng.choices(range(2, 50), k=length) for length in (9, 1, 3, 40, 12, 33, 8)]
    expected = torch.cat([transformer(torch.tensor([ids]))[0][0] for ids in sorted(sequences, key=len)])
    passes.enable_packing(transformer)
    found = []
    for group, batch in passes.plan_passes(transformer, list(map(len, sequences))):
        assert isinstance(batch, passes.PackedPass) == (architecture != "mpnet")
        states = transformer(batch.arranged([sequences[n] for n in group], 1), **batch.inputs(transformer))[0]
        found.append(states[batch.is_real])
    torch.testing.assert_close(torch.cat(found), expected, atol=1e-4, rtol=1e-4)
    table, direction = transformer.get_input_embeddings().weight, torch.randn_like(expected)
    gradients = [torch.autograd.grad(states, table, direction) for states in (torch.cat(found), expected)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_passes_have_few_shapes_and_little_padding(encoder):
    rng, shapes, real, padded = random.Random(0), set(), 0, 0
    for _ in range(100):
        lengths = [rng.randint(3, 80) for _ in range(rng.randint(1, 120))]
        for _, batch in passes.plan_passes(encoder.transformer, lengths):
            shapes.add(batch.is_real.shape)
            real, padded = real + batch.is_real.sum(), padded + batch.is_real.size
    assert len(shapes) <= 32 and padded < 1.03 * real


def test_mixing_before_pooling_is_mixing_after_it(encoder):
    torch.manual_seed(0)
    mix, sentences = ScalarMix(encoder.layer_count, encoder.size), [["the", "sailorbaker", "sold"], ["Kim"]]
    for tensor in mix.state_dict().values():
        tensor.uniform_(0.5, 2)
    results = [encoder(sentences, mix.accumulate), torch.stack(mix(encoder(sentences)), 1)]
    torch.testing.assert_close(*results)
    gradients = [torch.autograd.grad(result.square().sum(), [mix.logits, mix.scale]) for result in results]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda encoder: pickle.loads(pickle.dumps(encoder))])
def test_a_duplicate_of_a_used_encoder_reads_special_tokens_as_text(encoder, duplicate):
    sentences = [["Kim", "sold", "<pad>", "</s>"]]
    expected, twin = encoder(sentences), duplicate(encoder)
    assert torch.equal(twin(sentences), expected)
    assert not twin.transformer.training and not any(weight.requires_grad for weight in twin.parameters())
    assert not {w.data_ptr() for w in twin.parameters()} & {w.data_ptr() for w in encoder.parameters()}


def test_the_end_of_a_long_sentence_is_read(encoder):
    start = ["the", "baker"] * 60
    assert not torch.allclose(encoder([[*start, "sold"]])[-2], encoder([[*start, "bread"]])[-2])


def test_invisible_words_do_not_disturb_the_others(encoder):
    found = encoder([["Kim", "\u200b", "", " ", "sold"]])[[0, 4]]
    torch.testing.assert_close(found, encoder([["Kim", "sold"]]), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("bf16", 0.05), ("int8", 0.05)])
def test_the_inference_copy_agrees_with_the_original_and_follows_it(encoder, precision, tolerance):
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
