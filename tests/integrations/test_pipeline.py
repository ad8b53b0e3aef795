"""The Transformers pipeline, alone and in `datasets.map`."""

import copy
import json
import os

import datasets
import pytest
import torch
from datasets.fingerprint import Hasher
from toy import toy_corpus
from transformers import pipeline

from dataset_scripts.rows import FEATURES
from modeling_pnma import PnmaError, Sentence, load
from modeling_pnma.embedding import pretrained

TASK = "semantic-role-labeling"
TEXT = "Kim sold two loaves. Pat  painted the boat today."
TEXTS = ["", TEXT, " ", "", "Pat wanted bread.", ""]


@pytest.fixture
def labeller(model):
    return pipeline(TASK, model=copy.deepcopy(model), device="cpu")


def records(model, text):
    return [sentence.to_dict() for sentence in model.label(text)]


def without_scores(value):
    """Another batch may move a probability's last digit."""
    return json.loads(json.dumps(value), parse_float=lambda _: None)


def test_it_takes_a_text_a_list_a_generator_and_a_dataset(adapted, model):
    labeller = pipeline(TASK, model=str(adapted), trust_remote_code=True, device="cpu", precision="fp32", field="body")
    expected = without_scores([records(model, text) for text in TEXTS])
    assert labeller(TEXT) == records(model, TEXT) and labeller("") == []
    assert without_scores(labeller(TEXTS, batch_size=2)) == expected
    assert without_scores(list(labeller(text for text in TEXTS))) == expected
    assert without_scores(list(labeller(datasets.Dataset.from_dict({"body": TEXTS})))) == expected
    assert labeller({"body": "", "title": TEXT}, field="title") == records(model, TEXT)


def test_the_precision_is_obeyed(adapted, model):
    labeller = pipeline(TASK, model=copy.deepcopy(model), device="cpu", precision="bf16")
    with torch.no_grad():
        models = (labeller.model, load(adapted, device="cpu", precision="bf16"), model)
        found, in_bf16, in_fp32 = (one.embedder(toy_corpus(2, 0))[0] for one in models)
    assert torch.equal(found, in_bf16) and not torch.equal(found, in_fp32)


def test_the_batch_size_bounds_how_far_a_stream_is_read(labeller):
    texts = iter([TEXT] * 50)
    next(labeller(texts, batch_size=4))
    assert len(list(texts)) >= 45


@pytest.mark.parametrize(
    "option",
    [
        {"precision": "int4"},
        {"aggregation_strategy": "simple"},
        {"num_workers": 2},
        {"dtype": torch.float16},
        {"batch_size": 0},
        {"memory": "no"},
    ],
)
def test_an_option_that_it_cannot_obey_is_refused(labeller, option):
    with pytest.raises(PnmaError, match=next(iter(option))):
        pipeline(TASK, model=labeller.model, device="cpu", **option)
    with pytest.raises(PnmaError, match=next(iter(option))):
        labeller(TEXT, **option)


@pytest.mark.parametrize("inputs", [None, 3, [["Kim", "sold"]], {"body": TEXT}])
def test_what_is_not_text_is_refused(labeller, inputs):
    with pytest.raises(PnmaError, match="takes strings"):
        labeller(inputs)


def test_saving_it_writes_the_models_checkpoint(labeller, model, tmp_path):
    labeller.save_pretrained(tmp_path / "pipeline")
    model.save_pretrained(tmp_path / "model")
    assert sorted(os.listdir(tmp_path / "pipeline")) == sorted(os.listdir(tmp_path / "model"))


def test_no_kernels_are_fetched(model, encoder):
    assert not model.use_kernels and not pretrained.pretrained_encoder(str(encoder), 1)[0].use_kernels


def test_map_gives_one_type_whatever_a_batch_or_shard_holds(labeller, model):
    def label(texts):
        dataset = datasets.Dataset.from_dict({"text": texts})
        return dataset.map(lambda batch: {"sentences": labeller(batch["text"])}, batched=True, batch_size=1)

    mapped = datasets.concatenate_datasets([label([""]), label(["bread"]), label(TEXTS)])
    expected = [records(model, text) for text in ["", "bread", *TEXTS]]
    assert without_scores(list(mapped["sentences"])) == without_scores(expected)
    assert mapped.features["sentences"].feature == {key: FEATURES[key] for key in Sentence([]).to_dict()}


def test_map_is_cached_until_the_model_changes(adapted):
    used, fresh = (pipeline(TASK, model=load(adapted, device="cpu"), device="cpu") for _ in range(2))
    used(TEXTS)
    assert Hasher.hash(used) == Hasher.hash(fresh)
    used.model.teach(toy_corpus(1, 5))
    assert Hasher.hash(used) != Hasher.hash(fresh)


def test_map_is_cached_for_remote_code_too(adapted, tmp_path):
    datasets.Dataset.from_dict({"text": TEXTS}).save_to_disk(tmp_path)

    def cache_files():
        remote = pipeline(TASK, model=str(adapted), trust_remote_code=True, device="cpu")
        assert not type(remote.model).__module__.startswith("modeling_pnma")
        dataset = datasets.load_from_disk(tmp_path)
        return dataset.map(lambda batch: {"sentences": remote(batch["text"])}, batched=True).cache_files

    assert cache_files() == cache_files() != []
