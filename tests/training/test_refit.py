import json
import shutil

import pytest
import torch
from corpus_files import FIXTURES
from toy import SMALL, pnma, toy_corpus, write_corpus

from modeling_pnma import Argument, Frame, Sentence, load
from modeling_pnma.memory.store import lemma_digest, sentence_digest
from modeling_pnma.training.renaming import rename_lemmas

ASKED = [["the", "old", "sailor", "sold", "a", "red", "kettle", "last", "week", "."]]
QUICK = ["--learning-rate", 0.002, "--batch-size", 150, "--precision", "fp32"]


def heads(model):
    (sentence,) = model.label_words(ASKED)
    return [sentence.words[argument.head] for argument in sentence.frames[0].arguments]


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    """Trees for the toy corpus, in which a phrase's last word governs the others."""
    lines = []
    for sentence in toy_corpus(150, 1) + toy_corpus(41, 2):
        parents = [0] * len(sentence.words)
        for first, stop in (argument.words for frame in sentence.frames for argument in frame.arguments):
            parents[first : stop - 1] = [stop] * (stop - first - 1)
        rows = enumerate(zip(sentence.words, parents, strict=True), start=1)
        lines += [*(f"{n}\t{word}\t_\tX\tX\t_\t{parent}\tdep\t_\t_" for n, (word, parent) in rows), ""]
    path = tmp_path_factory.mktemp("trees") / "toy.conllu"
    path.write_text("\n".join(lines))
    return path


def test_refit_learns_head_words_and_keeps_all_else(adapted, toy_files, dependencies, tmp_path):
    taught = load(adapted, device="cpu")
    lesson = Sentence(["Kim", "sold", "bread", "."], [Frame(1, "sell.01", [Argument("ARGM-TMP", (2, 3))])])
    taught.teach([lesson])
    taught.save_pretrained(tmp_path / "taught")
    options = [*toy_files["spans"], "--dependencies", dependencies, *QUICK]
    pnma("refit", "--model", tmp_path / "taught", *options, "--output", tmp_path / "refit")

    model = load(tmp_path / "refit", device="cpu")
    assert heads(model) == ["sailor", "kettle", "week"]
    assert model.record["updates"][-1]["figures"]["head words"] == 100
    changed = {name for name, old in taught.state_dict().items() if not old.equal(model.state_dict()[name])}
    assert {name.partition(".")[0] for name in changed} == {"predicate_finder"}
    assert model.memory.store.vectors.equal(taught.memory.store.vectors)
    assert [argument.role for argument in model.label_words([lesson.words])[0].frames[0].arguments] == ["ARGM-TMP"]
    assert "LemmInflect" in (tmp_path / "refit" / "README.md").read_text(encoding="utf-8")


def test_refit_gives_a_format_1_model_inflected_forms(tmp_path):
    shutil.copytree(FIXTURES / "format1" / "arguments-and-lessons", tmp_path / "old")
    old, words = load(tmp_path / "old", device="cpu"), [["Kim", "swam"]]
    corpus = write_corpus(tmp_path / "toy.jsonl", toy_corpus(20, 1))
    options = ["--train", corpus, "--dev", corpus, "--epochs", 1, *QUICK]
    pnma("refit", "--model", tmp_path / "old", *options, "--output", tmp_path / "new")
    new = load(tmp_path / "new", device="cpu")
    assert [model.label_words(words, [[1]])[0].frames[0].lemma for model in (old, new)] == ["swam", "swim"]
    assert (len(new.memory), len(new.lessons)) == (len(old.memory), len(old.lessons))


@pytest.mark.parametrize("source", ["dependencies", "records"])
def test_training_learns_head_words_from_either_source(source, encoder, toy_files, dependencies, tmp_path):
    options = [*toy_files["spans"], "--dependencies", dependencies]
    if source == "records":
        sentences = toy_corpus(150, 1)
        for argument in (a for sentence in sentences for frame in sentence.frames for a in frame.arguments):
            argument.head = argument.words[1] - 1
        options = ["--train", write_corpus(tmp_path / "heads.jsonl", sentences), *toy_files["spans"][2:]]
    pnma("train", *options, *SMALL, "--encoder", encoder, "--epochs", 6, "--output", tmp_path / "model")
    assert json.loads((tmp_path / "model" / "config.json").read_text())["head_word_size"] > 0
    assert heads(load(tmp_path / "model", device="cpu")) == ["sailor", "kettle", "week"]


def test_entries_follow_their_rolesets_when_a_lemma_splits(adapted):
    model, corpus = load(adapted, device="cpu"), toy_corpus(150, 1)
    store, lexicon = model.memory.store, model.vocabulary.lexicon
    earlier = dict(lexicon.lemmas)
    lexicon.lemmas |= {"turn_down.02": "refuse", "sell.01": "vend"}
    model.teach([Sentence(["Kim", "sold", "bread"], [Frame(1, None, [Argument("ARG0", (0, 1))])])])
    lexicon.lemmas["sell.01"], earlier["sell.01"] = "sell", "vend"
    rename_lemmas(model, earlier, corpus)

    rolesets = {(sentence_digest(s.words), f.predicate): f.roleset for s in corpus for f in s.frames}
    renamed = model.memory.store
    places = zip(renamed.sentences.tolist(), renamed.predicates.tolist(), strict=True)
    assert renamed.lemmas.tolist() == sorted(renamed.lemmas.tolist())
    assert renamed.lemmas.tolist() == [lemma_digest(lexicon.lemma(rolesets[place])) for place in places]
    assert lemma_digest("refuse") in renamed.lemmas
    assert torch.allclose(renamed.vectors.sum(0), store.vectors.sum(0), atol=1e-3)
    assert [frame.model_lemma for lesson in model.lessons for frame in lesson.frames] == ["sell"]


def test_entries_of_unknown_sentences_follow_their_lemma(adapted):
    model = load(adapted, device="cpu")
    lexicon, count = model.vocabulary.lexicon, (model.memory.store.lemmas == lemma_digest("sell")).sum()
    earlier = dict(lexicon.lemmas)
    lexicon.lemmas["sell.01"] = "vend"
    rename_lemmas(model, earlier, [])
    assert (model.memory.store.lemmas == lemma_digest("vend")).sum() == count > 0
