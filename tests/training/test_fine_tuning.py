"""`--start-from` with other data than the model's own."""

import copy
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from toy import pnma, roles, toy_corpus, write_corpus

from modeling_pnma import Argument, Frame, PnmaConfig, PnmaError, PnmaModel, Sentence, load
from modeling_pnma.labelling import role_scores
from modeling_pnma.memory.store import Store
from modeling_pnma.predicates.vocabulary import Vocabulary
from modeling_pnma.training import fine_tuning, train
from modeling_pnma.training.new_roles import add_roles
from modeling_pnma.training.replay import Corrections, incomplete_files, tag_probabilities
from modeling_pnma.training.splits import Splits

QUICK = {"epochs": 1, "precision": "fp32", "batch_size": 100}
BRACKETS = [
    f"[ARG0: {who}] [V paint.07: painted] [ARGM-SURFACE: {what}] ."
    for who in ("Kim", "Pat", "the baker", "a clerk", "our neighbour")
    for what in ("bread", "two loaves", "the boat", "a red kettle")
]


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(fine_tuning, "_LEAST_BATCHES", 2)


def test_it_learns_new_roles_and_rolesets_from_brackets_and_keeps_the_rest(adapted, tmp_path, capsys):
    start = load(adapted)
    start.texts = {str(number): sentence.words for number, sentence in enumerate(toy_corpus(150, 1))}
    (lesson,) = start.teach(["[ARG1: Pat] [V: wanted] [ARG0: the offer] today ."])
    start.save_pretrained(tmp_path / "start")
    (tmp_path / "mine.txt").write_text("\n".join(BRACKETS))
    files = ["--start-from", tmp_path / "start", "--train", tmp_path / "mine.txt", "--output", tmp_path / "out"]
    pnma("train", *files, "--epochs", 2, "--learning-rate", 2e-3, "--batch-size", 60, "--precision", "fp32")
    said, model = capsys.readouterr().err, load(tmp_path / "out")
    assert "2 of the 20 sentences are held out" in said and "ARGM-SURFACE" in said and "paint.07" in said

    assert "50.00 before fine-tuning and 100.00 after" in said  # on the held-out sentences
    (frame,) = model.label("Kim painted bread .")[0].frames
    assert frame.roleset == "paint.07" and [a.role for a in frame.arguments] == ["ARG0", "ARGM-SURFACE"]
    others = [sentence for sentence in toy_corpus(120, 9) if not {"painted", "wanted"} & set(sentence.words)]
    found = model.label_words([sentence.words for sentence in others])
    assert sum(roles(one) == roles(right) for one, right in zip(found, others, strict=True)) >= 0.9 * len(others)
    assert [one.id for one in model.lessons] == [lesson]
    assert [a.role for a in model.label("Pat wanted the offer today .")[0].frames[0].arguments] == ["ARG1", "ARG0"]
    assert model.config.use_memory == start.config.use_memory and len(model.memory) > len(start.memory)
    assert model.calibration == start.calibration and model.texts == start.texts
    for part in ("embedder", "memory"):
        torch.testing.assert_close(*(getattr(one, part).state_dict() for one in (model, start)), rtol=0, atol=0)
    assert "fine-tuned on 18 sentences from mine.txt" in (tmp_path / "out" / "README.md").read_text()


def test_from_python_the_given_model_and_sentences_stay_as_they_are(with_states, few_steps, capsys):
    start, sentences = load(with_states), toy_corpus(8, 3)
    start.config.use_memory = True
    weights, originals = copy.deepcopy(start.state_dict()), copy.deepcopy(sentences)
    model = train(sentences[:6], [s.to_dict() for s in sentences[6:]], start_from=start, **QUICK)
    torch.testing.assert_close(start.state_dict(), weights, rtol=0, atol=0)
    assert sentences == originals and not torch.equal(model.tagger.classifier.weight, start.tagger.classifier.weight)
    # Its states came from the earlier stack.
    assert len(model.memory) >= len(start.memory) and not model.config.use_memory
    assert "--new-memory" in capsys.readouterr().err


@pytest.mark.parametrize("tuning", ["frozen", "lora"])
def test_one_sentence_is_enough(base, tuning, few_steps, tmp_path):
    (tmp_path / "one.txt").write_text(BRACKETS[0])
    model = train(tmp_path / "one.txt", start_from=base, tuning=tuning, output=tmp_path / "out", **QUICK)
    (update,) = json.loads((tmp_path / "out" / "training.json").read_text())["updates"]
    assert update["sentences"] == 1 and "score" not in update and model.config.roles[-1] == "ARGM-SURFACE"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"epoch": 3}, "no setting 'epoch'"),
        ({"epochs": -1}, "epochs must be between"),
        ({"stack_layers": 9}, "its stack_layers is 4"),
        ({"start_from": None}, "needs --dev"),
        ({"train": [Sentence(["Kim", "sold"], [Frame(1, None, [Argument("arg0", (0, 1))])])]}, "model writes ARG0"),
        ({"train": [{"words": ["Kim"], "frames": [{"predicate": 4}]}]}, "item 1"),
        ({"train": []}, "no training sentences"),
    ],
)
def test_a_wrong_call_is_refused_with_its_cause(base, options, cause):
    with pytest.raises(PnmaError, match=cause):
        train(**{"train": toy_corpus(5, 3), "start_from": base} | options)


@pytest.mark.parametrize("seed", range(5))
def test_holding_out_splits_no_copies_and_takes_no_rare_role(seed):
    sentences = toy_corpus(200, seed)
    for number, sentence in enumerate(s for s in sentences[:60] if s.frames):
        sentence.frames[0].arguments[0].role = f"ARGM-X{number // 2}"
    splits = Splits(sentences, [], [], "spans").with_held_out(seed, {"ARG0", "ARG1"})
    assert len(splits.train) + len(splits.dev) == 200 and 10 < len(splits.dev) < 40
    assert not {tuple(s.words) for s in splits.train} & {tuple(s.words) for s in splits.dev}
    assert "ARGM-X" not in str(splits.dev)


def frames_at(sentence, *positions):
    return [Frame(at, score=0.99, lemma=sentence.words[at]) for at in positions]


def test_a_file_of_verbs_alone_teaches_nothing_about_nouns():
    verbs_only = [Sentence(["They", f"verb{n}", "the", f"noun{n}"], [Frame(1)]) for n in range(10)]
    found = [frames_at(sentence, 1, 3) for sentence in verbs_only]
    assert incomplete_files(verbs_only, found) == {None}
    partial = [replace(sentence, coverage="partial") for sentence in verbs_only]
    completed = Corrections.of(partial, found, [own[:1] for own in found]).completed(partial[0], found[0])
    assert (completed.predicates, completed.non_predicates) == ([1, 3], [0, 2])


def test_a_file_that_corrects_one_word_is_believed_and_replay_does_not_contradict_it():
    corrected = [Sentence(["Mind", "you", f"verb{n}"], [Frame(2)]) for n in range(10)]
    found = [frames_at(sentence, 0, 2) for sentence in corrected]
    assert incomplete_files(corrected, found) == set()
    stored = Sentence(["Mind", "the", "gap", "closing"], [], coverage="partial")
    corrections = Corrections.of(corrected, found, [own[1:] for own in found])
    completed = corrections.completed(stored, frames_at(stored, 0, 3))
    assert (completed.predicates, completed.non_predicates) == ([3], [1, 2])


def test_the_gradient_is_that_of_the_crf_at_the_models_temperature(base):
    model, sentences = load(base), [s for s in toy_corpus(6, 4) if s.frames]
    model.config.temperature = 2.0
    scores = next(role_scores(model, sentences))
    scores.frames = [(n, sentences[n].frames[sentences[n].predicates.index(f.predicate)]) for n, f in scores.frames]
    scores.logits = torch.randn_like(scores.logits).requires_grad_()
    tuning = SimpleNamespace(model=model, sentences=sentences, earlier={}, recipe=SimpleNamespace(replay=1))

    def gradient(scores):
        loss = fine_tuning._FineTuning._role_loss(tuning, list(range(len(sentences))), scores)
        return torch.autograd.grad(loss, scores.logits)[0]

    cooled = copy.deepcopy(model.tagger)
    for parameter in cooled.decoder.parameters():
        parameter.data /= 2
    likelihood = cooled.loss(scores.logits / 2, [frame for _, frame in scores.frames], scores.layout)
    torch.testing.assert_close(gradient(scores), torch.autograd.grad(likelihood, scores.logits)[0])

    # A model that still gives its earlier answers has nothing to learn from them.
    tuning.earlier, tuning.old_tags = tag_probabilities(model, sentences, None), torch.arange(len(model.scheme))
    scores = next(role_scores(model, sentences))
    scores.logits.requires_grad_()
    assert gradient(scores).abs().max() < 2e-3


def test_new_roles_leave_the_old_tags_scores_and_entries_as_they_were():
    shape = {"decoder": "greedy", "boundary_tags": True, "attention_hops": 2, "word_size": 4, "stack_size": 4}
    config = PnmaConfig(style="heads", roles=["A0", "A1"], neighbours=2, memory_kind="states", **shape)
    model, sentences = PnmaModel(config, Vocabulary({"word": ["Kim"]})).eval(), toy_corpus(3, 0, "heads")
    tags, names = torch.arange(-1, 5), model.scheme.names
    pointers = dict.fromkeys(["lemmas", "sentences", "predicates", "words", "stops", "lists"], torch.zeros(6))
    model.memory.store = Store(vectors=torch.zeros(6, 4), centroids=torch.zeros(1, 4), tags=tags, **pointers)
    before = next(role_scores(model, sentences)).emissions
    add_roles(model, {"A7": "A1"})
    after = next(role_scores(model, sentences)).emissions
    torch.testing.assert_close(after[..., [model.scheme.ids[name] for name in names]], before)
    torch.testing.assert_close(after[..., model.scheme.ids["A7"]], before[..., names.index("A1")] - 3)
    first, *rest = model.memory.store.tags.tolist()
    assert first == -1 and [model.scheme.names[tag] for tag in rest] == names


def test_a_model_of_heads_takes_one_word_spans(tmp_path):
    file = write_corpus(tmp_path / "typed.jsonl", [replace(s, style="spans") for s in toy_corpus(4, 0, "heads")])
    assert Splits.read([str(file)], [], [], None, PnmaConfig(style="heads")).style == "heads"


def test_brackets_are_split_by_the_rules_of_the_models_language(tmp_path):
    (tmp_path / "typed.txt").write_text("[ARG0: L'homme] [V: dort] .")
    (sentence,) = Splits.read([str(tmp_path / "typed.txt")], [], [], None, PnmaConfig(language="fr")).train
    assert sentence.words == ["L'", "homme", "dort", "."]


def test_without_development_data_no_score_is_reported(base, capsys):
    train([s for s in toy_corpus(9, 3) if s.frames][:3], start_from=base, epochs=1)
    said = capsys.readouterr().err
    assert "epoch 1/1: loss" in said and "F1" not in said
