import json
import random
import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest
import torch
from safetensors.torch import load_file
from toy import SHAPES, SMALL, STATES, pnma, roles, save_encoder, toy_corpus, write_corpus

from dataset_scripts.scoring import Counts, Score
from modeling_pnma import Argument, Sentence, load
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.memory.store import sentence_digest
from modeling_pnma.training import base_phase, state_memory
from modeling_pnma.training.batches import SentenceBatches
from modeling_pnma.training.loop import Phase, epoch_steps
from modeling_pnma.training.optimisation import rate_factor
from modeling_pnma.training.recipe import Schedule

WORDS_ONLY = [*SMALL, "--encoder", "none", "--word-size", 16]


def record_of(folder):
    return json.loads((folder / "training.json").read_text())


def changed_between(before, after):
    return {name for name, tensor in before.items() if not torch.equal(tensor, after[name])}


@pytest.mark.parametrize("tuning", ["frozen", "lora", "full"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_encoder_shape_trains_and_reloads(shape, tuning, toy_files, tmp_path, capsys):
    encoder, output = save_encoder(tmp_path / "encoder", shape), tmp_path / "model"
    settings = ["--encoder", encoder, "--tuning", tuning, "--epochs", 2, "--no-cache-features"]
    pnma("train", *toy_files["spans"], *SMALL, *settings, "--output", output)
    original = {name: t for name, t in load_file(encoder / "model.safetensors").items() if "pooler" not in name}
    trained = load(output, device="cpu").embedder.encoder.transformer.state_dict()
    assert trained.keys() == {name for name in original if ".1." not in name}  # one of two layers is kept
    changed = changed_between(trained, original)
    assert bool(changed) == (tuning != "frozen")
    assert any("embeddings" in name for name in changed) == (tuning == "full")

    record = record_of(output)["train"]
    pnma("evaluate", toy_files["spans"][3], "--model", output, "--json")
    assert (
        json.loads(capsys.readouterr().out)["f1"]
        == record["score"]["f1"]
        >= max(epoch["dev_f1"] for epoch in record["history"])
    )
    assert record["history"][1]["loss"] < record["history"][0]["loss"]


def test_training_can_start_from_a_model_and_leaves_its_memory_behind(adapted, toy_files, encoder, tmp_path):
    source = shutil.copytree(adapted, tmp_path / "earlier")
    earlier = record_of(source)
    earlier["train"]["credits"] = {"bakery": "By the baker"}
    (source / "training.json").write_text(json.dumps(earlier))
    settings = ["--encoder", encoder, "--tuning", "lora", "--epochs", 1, "--learning-rate", 0, "--stack-dropout", 0.05]
    pnma("train", *toy_files["spans"], *SMALL, *settings, "--start-from", source, "--output", tmp_path / "out")
    changed = changed_between(*(load_file(folder / "model.safetensors") for folder in (tmp_path / "out", source)))
    assert changed and all(name.startswith("embedder.encoder.") for name in changed)
    assert load(tmp_path / "out").memory is None
    card = (tmp_path / "out" / "README.md").read_text()
    assert "start_from: earlier" in card and "By the baker" in card and str(tmp_path) not in card


def test_a_model_to_start_from_must_fit(base, toy_files, encoder, tmp_path):
    for settings, cause in [
        (["--stack-size", 9], "its stack_size is"),
        (["--encoder-depth", 1], "its encoder_depth is 0.67"),
        (["--encoder", save_encoder(tmp_path / "bert", "bert")], "its encoder is"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            common = [*toy_files["spans"], *SMALL, "--encoder", encoder, "--start-from", base]
            pnma("train", *common, *settings, "--output", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_memory_phase_trains_only_its_own_layers(base, adapted, with_states):
    before, default, after = (load_file(folder / "model.safetensors") for folder in (base, adapted, with_states))
    assert not changed_between(before, after) and not changed_between(before, default)
    added = {name.removeprefix("memory.").split(".")[0] for name in after.keys() - before.keys()}
    assert added == {"rank_vectors", "tagger"}
    assert after["memory.rank_vectors"].any()
    assert not torch.equal(after["memory.tagger.classifier.weight"], after["tagger.classifier.weight"])


def test_entries_point_at_the_words_that_they_came_from(with_states):
    model = load(with_states, device="cpu")
    train, memory = toy_corpus(150, 1), model.memory.store
    assert len(memory) == round(0.5 * sum(len(s.words) * len(s.frames) for s in train))
    by_digest = {sentence_digest(sentence.words): sentence for sentence in train}
    for entry in range(0, len(memory), 37):
        sentence, predicate = by_digest[memory.sentences[entry].item()], memory.predicates[entry].item()
        layout = Layout.of([len(sentence.words)], [(0, predicate)], model.device)
        inputs = model.conditioning(model.conditioning.per_word(model.embedder([sentence])[0]), layout, [None])
        state = model.stack(inputs, layout)[0, int(memory.words[entry])]
        torch.testing.assert_close(memory.vectors[entry], state.detach(), atol=2e-3, rtol=0)
        frame = sentence.frames[sentence.predicates.index(predicate)]
        assert memory.tags[entry] == model.scheme.encode(frame, len(sentence.words))[memory.words[entry]]


def test_training_words_get_no_neighbour_from_their_own_sentence(base, toy_files, tmp_path, monkeypatch):
    checked, cache_neighbours = [], state_memory.cache_neighbours

    def spy(run, sentences, states, *, training):
        found = cache_neighbours(run, sentences, states, training=training)
        for number, sentence in enumerate(sentences if training else []):
            checked.append((run.model.memory.store.sentences[found([number])] != sentence_digest(sentence.words)).all())
        return found

    monkeypatch.setattr(state_memory, "cache_neighbours", spy)
    pnma("adapt", "--model", base, *toy_files["spans"], *STATES, "--epochs", 1, "--output", tmp_path)
    assert len(checked) == 150 and all(checked)


def test_a_tiny_memory_works_and_being_worse_is_off_by_default(base, toy_files, tmp_path, capsys):
    settings = [*STATES, "--neighbours", 64, "--memory-fraction", 0.002, "--epochs", 1]
    pnma("adapt", "--model", base, *toy_files["spans"], *settings, "--output", tmp_path)
    model, record = load(tmp_path), record_of(tmp_path)["adapt"]
    assert len(model.memory) < model.config.neighbours == 64
    assert record["score"]["f1"] < record["score_without_memory"]["f1"]
    assert "the memory is worse" in capsys.readouterr().err and "scored worse" in (tmp_path / "README.md").read_text()
    words = [sentence.words for sentence in toy_corpus(10, 5)]
    assert model.label_words(words) == load(base).label_words(words) != model.label_words(words, memory=True)


@pytest.mark.parametrize("kind", [[], STATES])
def test_both_phases_learn_roles_on_heads(kind, toy_files, tmp_path):
    pnma("train", *toy_files["heads"], *WORDS_ONLY, "--epochs", 10, "--output", tmp_path / "base")
    settings = [*kind, "--neighbours", 4, "--memory-fraction", 1, "--precision", "fp32"]
    pnma("adapt", "--model", tmp_path / "base", *toy_files["heads"], *settings, "--output", tmp_path / "adapted")
    gold = toy_corpus(30, 7, "heads")
    for memory in (False, True):
        system = list(load(tmp_path / "adapted").label_sentences(gold, memory=memory))
        assert sum(roles(found) == roles(right) for found, right in zip(system, gold, strict=True)) >= 28
        assert {sentence.style for sentence in system} == {"heads"}


def test_extra_sentences_teach_roles_but_not_their_habits_or_the_development_data(toy_files, tmp_path, capsys):
    def with_time_as(role, sentence):
        frames = [
            replace(f, arguments=[replace(a, role=a.role.replace("ARGM-TMP", role)) for a in f.arguments])
            for f in sentence.frames
        ]
        return replace(sentence, frames=frames)

    # This source calls times ARG0, and outnumbers the training data.
    known = [sentence.words for sentence in toy_corpus(150, 1) + toy_corpus(41, 2)]
    extra = [with_time_as("ARG0", s) for s in toy_corpus(900, 9) if s.frames and s.words not in known]
    unknown = next(s for s in map(partial(with_time_as, "ARG5"), toy_corpus(9, 9)) if "ARG5" in str(s))
    file = write_corpus(tmp_path / "extra.jsonl", [*extra, unknown, *toy_corpus(41, 2)])
    pnma("train", *toy_files["spans"], "--extra", file, *WORDS_ONLY, "--epochs", 5, "--output", tmp_path / "model")
    record = record_of(tmp_path / "model")["train"]
    assert record["extra_sentences"] == len(extra) and "42 extra sentences are left out" in capsys.readouterr().err
    (sentence,) = load(tmp_path / "model").label_words([["Kim", "sold", "bread", "today", "."]], [[1]])
    assert [argument.role for argument in sentence.frames[0].arguments] == ["ARG0", "ARG1", "ARGM-TMP"]


def test_early_stopping_keeps_the_best_epoch(toy_files, tmp_path, monkeypatch):
    correct, weights = iter([1, 5, 3, 4, 9]), []

    def scripted_score(run, layers):
        weights.append(run.model.tagger.classifier.weight.detach().cpu().clone())
        return Score("spans", roles={"ARG0": Counts(next(correct), 10, 10)})

    monkeypatch.setattr(base_phase, "dev_score", scripted_score)
    pnma("train", *toy_files["spans"], *WORDS_ONLY, "--epochs", 40, "--patience", 2, "--output", tmp_path)
    assert [epoch["dev_f1"] for epoch in record_of(tmp_path)["train"]["history"]] == pytest.approx([10, 50, 30, 40])
    saved = load_file(tmp_path / "model.safetensors")["tagger.classifier.weight"]
    assert [torch.equal(saved, epoch) for epoch in weights[:4]] == [False, True, False, False]


def test_an_existing_output_is_replaced_only_on_request(adapted, toy_files, tmp_path, capsys):
    output = shutil.copytree(adapted, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    command = ["train", *toy_files["spans"], *WORDS_ONLY, "--epochs", 1, "--output", output]
    with pytest.raises(SystemExit, match="not empty"):
        pnma(*command)
    assert load(output).memory is not None and not (output / ".in-progress").exists()
    pnma(*command, "--overwrite")
    assert load(output).memory is None and (output / "notes.txt").read_text() == "mine"
    pnma(*command)
    assert "already holds the result" in capsys.readouterr().err


def test_a_shared_cache_is_reused_and_follows_the_words(encoder, toy_files, tmp_path):
    def train(name, files):
        settings = ["--encoder", encoder, "--epochs", 1, "--cache", tmp_path / "cache"]
        pnma("train", *files, *SMALL, *settings, "--output", tmp_path / name)
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}

    first = train("spans", toy_files["spans"])
    assert len(first) == 2 and train("heads", toy_files["heads"]) == first
    assert len(train("other", [*toy_files["spans"][:3], write_corpus(tmp_path / "dev.jsonl", toy_corpus(9, 4))])) == 3


@pytest.mark.parametrize("predicate_size", [0, 8])
def test_the_second_phase_finds_the_features_that_the_first_cached(encoder, toy_files, tmp_path, predicate_size):
    corpus = write_corpus(tmp_path / "train.jsonl", [Sentence(["Good", "bread", "."], []), *toy_corpus(20, 1)])
    both = ["--train", corpus, *toy_files["spans"][2:], "--epochs", 1, "--cache", tmp_path / "cache"]
    shape = [*SMALL, "--encoder", encoder, "--predicate-size", predicate_size]
    pnma("train", *both, *shape, "--output", tmp_path / "base")
    cached = set((tmp_path / "cache").glob("features-*"))
    pnma("adapt", *both, "--model", tmp_path / "base", "--memory-kind", "states", "--output", tmp_path / "adapted")
    assert set((tmp_path / "cache").glob("features-*")) == cached


def test_a_tracker_gets_each_epoch(toy_files, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    pnma("train", *toy_files["spans"], *WORDS_ONLY, "--epochs", 2, "--log-with", "tensorboard", "--output", tmp_path)
    logged = events.EventAccumulator(str(tmp_path / "logs" / "pnma")).Reload().Scalars("dev_f1")
    assert [event.value for event in logged] == pytest.approx(
        [e["dev_f1"] for e in record_of(tmp_path)["train"]["history"]]
    )


def test_corpora_that_do_not_fit_are_refused(base, toy_files, tmp_path):
    def adapt(*files):
        pnma("adapt", "--model", base, *files, "--precision", "fp32", "--output", tmp_path / "out")

    with pytest.raises(SystemExit, match="roles are on heads, and the model labels spans"):
        adapt(*toy_files["heads"])
    with pytest.raises(SystemExit, match=r"dev-heads.jsonl:1: roles on heads, after roles on spans"):
        adapt(*toy_files["spans"][:2], *toy_files["heads"][2:])
    sentence = next(sentence for sentence in toy_corpus(5, 0) if sentence.frames)
    sentence.frames[0].arguments = [Argument("ARG9", (0, 1))]
    with pytest.raises(SystemExit, match="roles that the model lacks: ARG9"):
        adapt("--train", write_corpus(tmp_path / "new.jsonl", [sentence]), *toy_files["spans"][2:])
    assert not (tmp_path / "out").exists()


def test_an_epoch_has_every_sentence_once_in_batches_of_similar_length():
    sentences, schedule = toy_corpus(400, 0), Schedule(batch_size=100)
    first, second = (
        epoch_steps(Phase(SentenceBatches(sentences, schedule), *[None] * 4), 0, epoch, width=3) for epoch in (0, 1)
    )
    batches = [[sentences[n] for n in batch] for step in first for batch in step]
    assert first != second and sorted(n for step in first for batch in step for n in batch) == list(range(400))
    assert all(sum(len(s.words) * max(len(s.frames), 1) for s in batch) <= 100 for batch in batches)
    padded = sum(len(batch) * max(len(s.words) for s in batch) for batch in batches)
    assert padded < 1.05 * sum(len(sentence.words) for sentence in sentences)
    steps = sorted(sorted(len(sentences[n].words) for batch in step for n in batch) for step in first)
    assert all(shorter[-1] <= longer[0] for shorter, longer in pairwise(steps))


def test_three_epochs_have_each_extra_sentence_once():
    batches = SentenceBatches(toy_corpus(30, 0), Schedule(batch_size=50), [(6, 1), (10, 3)])
    seen = Counter(n for epoch in range(3) for batch in batches(epoch, random.Random(0)) for n in batch)
    assert seen == dict.fromkeys(range(20), 3) | dict.fromkeys(range(20, 30), 1)


def test_the_papers_rate_halves_after_epochs_50_and_75():
    assert [rate_factor("halving", (epoch - 0.5) / 100) for epoch in (1, 50, 51, 75, 76)] == [1, 1, 0.5, 0.5, 0.25]
