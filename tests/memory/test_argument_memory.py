import math
from dataclasses import replace

import pytest
import torch
from toy import pnma, roles, toy_corpus, write_corpus

from modeling_pnma import PnmaConfig, load
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.memory.arguments import ArgumentMemory, argument_inputs
from modeling_pnma.memory.search import MISSING
from modeling_pnma.memory.store import Store, lemma_digest, sentence_digest
from modeling_pnma.roles.spans import Spans
from modeling_pnma.roles.tagger import Tagger
from modeling_pnma.roles.tags import TagScheme

SCHEME = TagScheme("spans", ["ARG0", "ARG1", "ARGM-TMP"])
ARG0, ARG1, TIME = map(SCHEME.opening, ["ARG0", "ARG1", "ARGM-TMP"])


def untrained_memory():
    config = PnmaConfig(neighbours=4)
    return ArgumentMemory(config, 2, Tagger(2, SCHEME, config))


def store_of(vectors, tags, lemmas):
    pointers = dict.fromkeys(["sentences", "predicates", "words", "stops", "lists"], torch.zeros(len(tags)))
    return Store(vectors=vectors, tags=tags, lemmas=lemmas, centroids=vectors[:1], **pointers)


def test_inputs_by_hand():
    words, layout = torch.arange(6.0)[:, None], Layout.of([2, 4], [(0, 1), (1, 3)], torch.device("cpu"))
    found = argument_inputs(words, layout, *torch.tensor([(0, 0, 1), (1, 0, 3)]).unbind(1))
    assert found.tolist() == [[0, 0, 1, -1, 1], [2, 3, 5, -3, 3]]


def test_the_nearest_of_a_lemma_are_those_of_a_full_search():
    torch.manual_seed(0)
    vectors, lemmas = torch.nn.functional.normalize(torch.randn(300, 8)), torch.tensor([3] * 2 + [5] * 200 + [9] * 98)
    memory, asked = store_of(vectors, lemmas, lemmas), torch.tensor([3, 4, 5, 9, 10])
    for query, lemma, found in zip(vectors, asked, memory.neighbours_of_lemma(vectors[:5], asked, 4), strict=False):
        nearest = [
            entry for entry in (memory.vectors @ query).argsort(descending=True).tolist() if lemmas[entry] == lemma
        ]
        assert found.tolist() == [*nearest, *[MISSING] * 4][:4]


def test_votes_by_hand():
    memory = untrained_memory()
    memory.store = store_of(
        torch.tensor([[1.0, 0], [1, 0], [0, 1]]), torch.tensor([ARG0, ARG1, TIME]), torch.tensor([1, 2, 2])
    )
    votes = memory.votes(torch.tensor([[1.0, 0]]), torch.tensor([1]))
    assert votes.weights[0].tolist() == pytest.approx([1 / 1.05, 0, 0.5, 0.5])
    evidence = memory.evidence(votes, torch.full((1, len(SCHEME)), -4.0)).exp()[0]
    spread = 0.05 / 1.05 / 8
    assert evidence[[ARG0, ARG1, TIME], 1].tolist() == pytest.approx([1 / 1.05 + spread, spread, spread], rel=1e-4)
    assert evidence[[ARG0, ARG1, TIME], 2].tolist() == pytest.approx([0.52, 0.52, 0.02])


def test_of_two_spans_the_likelier_gets_a_numbered_role_and_modifiers_may_repeat():
    wishes = [
        (0, ARG0, 0.6, ARG1),
        (0, ARG0, 0.8, TIME),
        (0, TIME, 0.9, ARG0),
        (0, TIME, 0.9, ARG1),
        (1, ARG0, 0.6, ARG1),
    ]
    evidence = torch.zeros(5, len(SCHEME), 7)
    evidence[..., 0] = -50
    for span, (_, first, chance, second) in enumerate(wishes):
        evidence[span, first, 0], evidence[span, second, 0] = math.log(chance), math.log(1 - chance)
    rows, nothing = torch.tensor([row for row, *_ in wishes]), torch.zeros(5, dtype=torch.long)
    spans = Spans(rows, nothing, nothing, nothing, torch.zeros(5, len(SCHEME)))
    revised = untrained_memory().revised(spans, nothing == 0, evidence)
    assert revised.tags.tolist() == [ARG1, ARG0, TIME, TIME, ARG0]
    assert revised.probabilities.tolist() == pytest.approx([0.4, 0.8, 0.9, 0.9, 0.6])


def test_every_annotated_argument_is_an_entry(model):
    memory = model.memory.store
    columns = (memory.sentences, memory.lemmas, memory.predicates, memory.tags, memory.words, memory.stops)
    expected = [
        (sentence_digest(s.words), lemma_digest(f.lemma), f.predicate, model.scheme.opening(a.role), *a.words)
        for s in toy_corpus(150, 1)
        for f in s.frames
        for a in f.arguments
    ]
    assert sorted(zip(*(column.tolist() for column in columns), strict=True)) == sorted(expected)


def test_the_memory_mends_what_the_base_never_learnt(base, tmp_path):
    def with_other_roles_for_want(sentences):
        for frame in (frame for sentence in sentences for frame in sentence.frames if frame.lemma == "want"):
            frame.arguments = [
                replace(a, role={"ARG0": "ARG1", "ARG1": "ARG0"}.get(a.role, a.role)) for a in frame.arguments
            ]
        return sentences

    train, dev, test = (with_other_roles_for_want(toy_corpus(count, count)) for count in (300, 400, 40))
    files = [
        "--train",
        write_corpus(tmp_path / "train.jsonl", train),
        "--dev",
        write_corpus(tmp_path / "dev.jsonl", dev),
    ]
    pnma("adapt", "--model", base, *files, "--batch-size", 64, "--precision", "fp32", "--output", tmp_path / "model")
    model = load(tmp_path / "model")
    wrong = [
        sum(
            roles(found) != roles(right)
            for found, right in zip(model.label_sentences(test, memory=memory), test, strict=True)
        )
        for memory in (False, None)
    ]
    assert wrong[0] > 8 and wrong[1] <= 2
    assert any(found.changed for own in model.explain(model.label_sentences(test)) for found in own)


def test_sentences_without_arguments_need_no_neighbours(model):
    assert model.explain(model.label_words([["bread"]], [[0]], memory=True)) == [[]]


def test_a_model_that_was_cast_to_bf16_still_labels(adapted, model):
    words = [["Kim", "sold", "two", "loaves", "."]]
    with torch.backends.mkldnn.flags(enabled=False):  # its LSTM needs bf16 in hardware
        found = load(adapted, device="cpu").to(torch.bfloat16).label_words(words, memory=True)
    assert roles(found[0]) == roles(model.label_words(words)[0])
