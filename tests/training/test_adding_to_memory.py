"""`adapt` on a model that has a memory."""

import gzip
import json
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from toy import pnma, roles, toy_corpus, write_corpus

from modeling_pnma import Argument, Frame, PnmaError, Sentence, load
from modeling_pnma.embedding.embedder import Embedder
from modeling_pnma.memory.arguments import VoteWeights
from modeling_pnma.memory.store import Store, sentence_digest
from modeling_pnma.training import adapt, argument_memory

TRAINED = toy_corpus(150, 1)


def novel(count, seed=0):
    """Sentences that no toy corpus has."""
    sentences = [sentence for sentence in toy_corpus(2 * count, seed) if sentence.frames][:count]
    return [replace(s, words=[*s.words[:-1], f"zq{n}"], lemmas=None, pos=None) for n, s in enumerate(sentences)]


def entries(model):
    store = model.memory.store
    columns = (store.sentences, store.predicates, store.words, store.stops, store.tags, store.vectors)
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def test_it_keeps_what_it_knew_and_adds_each_entry_once(either_memory, tmp_path):
    before, new = load(either_memory), novel(12)
    (id,) = before.teach(novel(1, seed=5), store_text=True)
    before.record["adapt"]["credits"] = {"bakery": "By the baker"}
    after = adapt(before, new + new, new, output=tmp_path)
    added = [entry for entry in entries(after) if entry not in entries(before)]
    assert added and len(after.memory) == len(before.memory) + len(added) == len(before.memory) + len(
        set(map(str, added))
    )
    assert {entry[0] for entry in added} <= {sentence_digest(sentence.words) for sentence in new}
    if after.memory.unit == "arguments":
        assert len(added) == sum(len(frame.arguments) for sentence in new for frame in sentence.frames)
    torch.testing.assert_close(after.state_dict(), before.state_dict(), rtol=0, atol=0)
    assert [lesson.id for lesson in after.lessons] == [id] and after.config.use_memory == before.config.use_memory
    card = (tmp_path / "README.md").read_text()
    assert "By the baker" in card and f"{len(added)} entries from Python" in card
    assert entries(adapt(tmp_path, new)) == entries(after)


def test_a_corrected_frame_replaces_its_entries(adapted):
    sentence = next(s for s in TRAINED if len(s.frames) == 2)
    first, second = sentence.frames
    corrected = replace(first, arguments=[replace(first.arguments[0], role="ARGM-TMP")])
    before, after = load(adapted), adapt(adapted, [replace(sentence, frames=[corrected], coverage="partial")])

    def tags(model, frame):
        own = [e for e in entries(model) if e[:2] == (sentence_digest(sentence.words), frame.predicate)]
        return [model.scheme.names[entry[4]] for entry in own]

    assert tags(after, first) == ["B-ARGM-TMP"] and tags(after, second) == tags(before, second) != []


def test_added_entries_of_a_frequent_lemma_are_searched_and_so_are_the_old_ones():
    torch.manual_seed(0)

    def columns(lemmas):
        pointers = dict.fromkeys(["tags", "sentences", "predicates", "words", "stops"], torch.zeros_like(lemmas))
        return pointers | {"lemmas": lemmas, "vectors": torch.nn.functional.normalize(torch.randn(len(lemmas), 16))}

    old = columns(torch.tensor([3] * 5 + [7] * 900 + [9] * 600))
    store = Store(**old, centroids=old["vectors"][:2], lists=torch.zeros(1505))
    first, second = columns(torch.tensor([7] * 700 + [3, 8])), columns(torch.tensor([7] * 300))
    store = store.with_entries(**first).with_entries(**second)
    searched = [*range(5 + 512), *range(905, 905 + 512)]
    queries = torch.cat([old["vectors"][searched], first["vectors"], second["vectors"]])
    lemmas = torch.cat([old["lemmas"][searched], first["lemmas"], second["lemmas"]])
    nearest = store.neighbours_of_lemma(queries, lemmas, 4)[:, 0]
    torch.testing.assert_close(store.vectors[nearest], queries, atol=1e-3, rtol=0)


def test_vote_weights_are_fitted_only_to_enough_unseen_arguments(base, adapted, monkeypatch):
    def weights(model):
        return model.memory.vote_weights.tolist()

    quick, untouched = {"epochs": 1, "precision": "fp32"}, list(VoteWeights())
    assert weights(adapt(base, TRAINED, novel(8), **quick)) == untouched
    assert weights(adapt(base, TRAINED, TRAINED * 3, **quick)) == untouched
    monkeypatch.setattr(argument_memory, "ARGUMENTS_TO_REFIT_VOTES", 40)
    assert weights(adapt(adapted, novel(30), novel(30), **quick)) == weights(load(adapted))
    assert weights(adapt(adapted, novel(3, seed=1), novel(30), **quick)) != weights(load(adapted))


def test_starting_anew_must_be_asked_for(adapted, tmp_path):
    files = ["--train", write_corpus(tmp_path / "new.jsonl", novel(5)), "--output", tmp_path / "out"]
    with pytest.raises(SystemExit, match=r"memory_kind arguments.*--new-memory"):
        pnma("adapt", "--model", adapted, *files, "--memory-kind", "states")
    with pytest.raises(SystemExit, match="a new memory needs --dev"):
        pnma("adapt", "--model", adapted, *files, "--new-memory")
    pnma("adapt", "--model", adapted, *files, "--dev", files[1], "--new-memory", "--epochs", 1)
    assert set(load(tmp_path / "out").memory.store.sentences.tolist()) == {sentence_digest(s.words) for s in novel(5)}


@pytest.fixture(scope="module")
def with_public_text(adapted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    corpus = write_corpus(folder / "bakery.jsonl", TRAINED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Embedder, "forward", lambda *_: pytest.fail("the memory already has these sentences"))
        adapt(adapted, corpus, public_text=True, credit="By the baker; CC0", output=folder / "model")
    return folder / "model"


def test_public_text_is_credited_read_lazily_and_shown(with_public_text, adapted, capsys):
    model = load(with_public_text)
    assert set(vars(model.public_texts)) == {"_compressed"}
    assert all(map(torch.equal, *(load_file(f / "memory.safetensors").values() for f in (adapted, with_public_text))))
    assert "By the baker; CC0" in (with_public_text / "README.md").read_text()
    pnma("explain", "Kim sold bread.", "--model", with_public_text, "--role", "ARG1", "--examples", 1)
    shown = capsys.readouterr()
    assert "[V: sold] [ARG1: " in shown.out and "(bakery.jsonl)" in shown.out
    assert "bakery.jsonl: By the baker; CC0" in shown.err and "--corpus" not in shown.err


@pytest.mark.parametrize("store_text", [False, True])
def test_own_text_never_joins_the_public_text(with_public_text, store_text, tmp_path):
    # The name is that of a public corpus, which proves nothing.
    corpus = write_corpus(tmp_path / "frames-examples.jsonl", novel(3))
    model = adapt(with_public_text, corpus, store_text=store_text, output=tmp_path / "model")
    assert len(model.texts) == 3 * store_text
    public = json.loads(gzip.decompress((tmp_path / "model" / "public-texts.json.gz").read_bytes()))
    assert list(public) == ["bakery.jsonl"] and "zq0" not in str(public)
    assert any(b'"zq0"' in path.read_bytes() for path in (tmp_path / "model").iterdir()) == store_text


def test_public_text_without_a_credit_is_refused(adapted):
    with pytest.raises(PnmaError, match="needs its credit"):
        adapt(adapted, [Sentence(["Kim", "sold"], [Frame(1, None, [Argument("ARG0", (0, 1))])])], public_text=True)


def test_labels_stay_after_a_few_sentences(either_memory):
    test = toy_corpus(30, 8)
    before, after = (
        m.label_sentences(test, memory=True) for m in (load(either_memory), adapt(either_memory, novel(4)))
    )
    assert list(map(roles, before)) == list(map(roles, after))


def test_the_card_has_the_score_on_a_test_corpus(base, adapted, toy_files, tmp_path, capsys):
    test, output = write_corpus(tmp_path / "other.jsonl", toy_corpus(30, 9)), tmp_path / "model"
    pnma("adapt", "--model", base, *toy_files["spans"], "--epochs", 1, "--test", test, "--output", output)
    capsys.readouterr()
    pnma("evaluate", test, "--model", output, "--json")
    f1 = json.loads(capsys.readouterr().out)["f1"]
    assert f"On other.jsonl, which it was not trained on, the F1 is {f1:.2f} (" in (output / "README.md").read_text()
    with pytest.raises(SystemExit, match="--test is for a new memory"):
        pnma("adapt", "--model", adapted, *toy_files["spans"], "--test", test, "--output", tmp_path / "added")
