"""The GPU against the CPU."""

import copy
import json

import pytest
import torch
from accelerate.state import AcceleratorState
from toy import SMALL, frames_of, pnma, roles, toy_corpus

from dataset_scripts.scoring import score
from modeling_pnma import load
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.memory.search import exact_search
from modeling_pnma.roles.decoders import CrfDecoder
from modeling_pnma.roles.tags import TagScheme

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.mark.parametrize("scale", [1, 1e4])
def test_crf_loss_gradients_and_frames(scale):
    torch.manual_seed(0)
    decoder, lengths = CrfDecoder(TagScheme("spans", ["ARG0", "ARG1", "ARGM-TMP"])), [30, 1, 17, 8]
    torch.nn.init.normal_(decoder.crf.transitions)
    scores = scale * torch.randn(4, 30, len(decoder.scheme))
    results = []
    for device in (torch.device("cpu"), torch.device("cuda")):
        layout, moved = Layout.of(lengths, [(row, 0) for row in range(4)], device), copy.deepcopy(decoder).to(device)
        emissions, tags = scores.to(device, copy=True).requires_grad_(), (layout.distances == 0) * decoder.scheme.verb
        loss = moved.loss(emissions, tags, layout)
        gradients = torch.autograd.grad(loss, [emissions, *moved.parameters()])
        results.append(([tensor.cpu() for tensor in (loss, *gradients)], frames_of(moved, emissions, layout)))
    torch.testing.assert_close(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]


def test_exact_search():
    torch.manual_seed(0)
    vectors, queries, groups = torch.randn(5000, 32), torch.randn(100, 32), torch.arange(5000) % 7
    on_gpu = exact_search(vectors.cuda(), queries.cuda(), 64, (groups.cuda(), groups[:100].cuda())).cpu()
    assert (on_gpu == exact_search(vectors, queries, 64, (groups, groups[:100]))).float().mean() > 0.999


@pytest.mark.parametrize("memory", [False, True])
def test_frames(either_memory, memory):
    model = load(either_memory, device="cpu")
    words = [sentence.words for sentence in toy_corpus(60, 4)]
    on_gpu = load(either_memory)
    assert on_gpu.memory.store.vectors.is_cuda
    found, expected = on_gpu.label_words(words, memory=memory), model.label_words(words, memory=memory)
    assert [roles(sentence) for sentence in found] == [roles(sentence) for sentence in expected]
    scores = [[a.score for s in result for frame in s.frames for a in frame.arguments] for result in (found, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)


def test_the_starter_in_bf16_agrees_with_the_cpu(starter):
    words = [sentence.words for sentence in toy_corpus(200, 4)]
    expected = load(starter, device="cpu", precision="fp32").label_words(words)
    assert score(expected, load(starter, precision="bf16").label_words(words)).f1 > 99


@pytest.mark.parametrize(("precision", "tuning"), [("auto", "frozen"), ("auto", "lora"), ("fp16", "full")])
def test_both_phases_in_mixed_precision(precision, tuning, toy_files, encoder, tmp_path):
    # Accelerate allows a process one precision.
    AcceleratorState._reset_state(reset_partial_state=True)
    try:
        settings = ["--encoder", encoder, "--tuning", tuning, "--epochs", 10, "--precision", precision]
        pnma("train", *toy_files["spans"], *SMALL, *settings, "--output", tmp_path / "base")
        settings = ["--neighbours", 8, "--memory-fraction", 0.5, "--precision", precision]
        pnma("adapt", "--model", tmp_path / "base", *toy_files["spans"], *settings, "--output", tmp_path / "adapted")
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    record = json.loads((tmp_path / "adapted" / "training.json").read_text())["adapt"]
    assert record["score"]["f1"] > 90 and record["score_without_memory"]["f1"] > 90
