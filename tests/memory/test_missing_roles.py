"""Why a frame lacks a role."""

import itertools
import json

import pytest
import torch
from toy import pnma, spans_of, toy_corpus

from modeling_pnma import PnmaError, load
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.memory.explanation import Example
from modeling_pnma.roles.crf import path_steps
from modeling_pnma.roles.decoders import CrfDecoder
from modeling_pnma.roles.tags import TagScheme


@pytest.mark.parametrize("seed", range(4))
def test_the_candidate_is_the_likeliest_span_by_enumeration(seed):
    torch.manual_seed(seed)
    scheme, layout = TagScheme("spans", ["ARG0", "ARG1"]), Layout.of([4], [(0, 1)], torch.device("cpu"))
    decoder, emissions = CrfDecoder(scheme), 2 * torch.randn(1, 4, len(scheme))
    lattice, paths = decoder.lattice(emissions, layout, 1.5), torch.tensor([*itertools.product(range(7), repeat=4)])
    chances = path_steps(lattice.emissions.expand(len(paths), -1, -1), lattice.transitions, paths).sum(1).softmax(0)
    totals = {}
    for path, chance in zip(paths[chances > 0].tolist(), chances[chances > 0].tolist(), strict=True):
        for span in spans_of(scheme, path):
            totals[span] = totals.get(span, 0) + chance
    best, tag = max((span for span in totals if span[0] == "ARG1"), key=totals.get), scheme.opening("ARG1")
    spans = decoder.spans_for_tags(emissions, layout, 1.5, torch.tensor([0]), torch.tensor([tag]))
    at = spans.scores[:, tag].argmax()
    assert ("ARG1", spans.firsts[at], spans.stops[at]) == best
    assert spans.scores[at, tag].exp().item() == pytest.approx(totals[best])


def test_an_argument_under_the_threshold_is_the_candidate(either_memory):
    model = load(either_memory)
    time = model.label("Kim sold bread last week.", memory=True)[0].frames[0].arguments[2]
    model.config.least_score = 1.1
    labelled = model.label("Kim sold bread last week.", memory=True)
    ((missing,),) = model.explain_missing(labelled, "ARGM-TMP", toy_corpus(150, 1), memory=True)
    found = missing.candidate
    assert (found.text, found.score, found.start, missing.rivals) == ("last week", time.score, 15, [])
    assert missing.description == "when" and "below the threshold of 1.10" in missing.reason
    assert missing.examples[0].role == "ARGM-TMP"
    assert all("[V: sold]" in example.excerpt for example in missing.role_examples)
    assert len(missing.role_examples) == (3 if model.memory.unit == "arguments" else 0)


def test_the_rolesets_own_roles_are_explained_unasked_even_without_a_memory(base):
    model = load(base)
    model.vocabulary.lexicon.descriptions["sell.01"] = {"ARG0": "seller", "ARG1": "thing sold", "ARG7": "no such tag"}
    (sentence,) = model.label("Kim sold bread.")
    assert model.explain_missing([sentence]) == [[]]
    seller, thing = sentence.frames[0].arguments
    seller.role, seller.words = "ARGM-TMP", (0, 1)
    sentence.frames[0].arguments = [seller, thing]
    ((missing,),) = model.explain_missing([sentence])
    assert (missing.role, missing.description, missing.in_roleset, missing.examples) == ("ARG0", "seller", True, [])
    assert missing.reason.endswith('It lost to ARGM-TMP "Kim".')
    with pytest.raises(PnmaError, match="no role ARG9; it has ARG0, ARG1, ARGM-TMP"):
        model.explain_missing([sentence], "ARG9")


def test_the_command_explains_a_missing_role(adapted, capsys):
    pnma("explain", "Kim sold bread.", "--model", adapted, "--role", "ARGM-TMP")
    assert "    no ARGM-TMP (when). " in capsys.readouterr().out
    pnma("explain", "Kim sold bread.", "--model", adapted, "--role", "ARGM-TMP", "--json")
    (missing,) = json.loads(capsys.readouterr().out)["missing"]
    assert missing["candidate"]["score"] < 0.5 and len(missing["examples"]) == 3


def test_an_excerpt_leaves_out_what_is_far_from_the_argument_and_the_predicate():
    words = [*(f"w{n}" for n in range(30)), "-LRB-"]
    excerpt = Example("B-ARG1", 0, 0, False, "", 8, 29, 31, words).excerpt
    assert (
        excerpt
        == "… w1 w2 w3 w4 w5 w6 w7 [V: w8] w9 w10 w11 w12 w13 w14 w15 … w22 w23 w24 w25 w26 w27 w28 [ARG1: w29 (]"
    )
