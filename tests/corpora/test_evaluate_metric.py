import pytest

from dataset_scripts.builders import sentence_to_row
from dataset_scripts.scoring import METRIC_PATH
from modeling_pnma.errors import PnmaError
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Sentence

evaluate = pytest.importorskip("evaluate")


@pytest.fixture
def metric(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    return evaluate.load(METRIC_PATH, cache_dir=str(tmp_path))


def bees_make_honey(style, second_role):
    arguments = [Argument("ARG0", (0, 1)), Argument(second_role, (2, 3))]
    return Sentence(["Bees", "make", "honey"], [Frame(1, "make.01", arguments)], style)


def test_spans_from_dictionaries(metric):
    gold, system = (bees_make_honey("spans", role).to_dict() for role in ("ARG1", "ARG2"))
    silent = Sentence(["Hm"]).to_dict()
    result = metric.compute(references=[silent, gold], predictions=[silent, system])
    assert (result["name"], result["f1"], result["roles"]["ARG0"]["f1"]) == ("CoNLL-2005 spans", 50, 100)


def test_heads_from_batches_of_dataset_rows(metric):
    gold, system = (sentence_to_row(bees_make_honey("heads", role)) for role in ("ARG1", "ARG2"))
    metric.add_batch(references=[gold], predictions=[system])
    metric.add_batch(references=[gold], predictions=[gold])
    result = metric.compute(senses=True)
    assert (result["correct"], result["gold"], result["predicted"]) == (5, 6, 6)


def test_a_faulty_sentence_is_named(metric):
    with pytest.raises(PnmaError, match=r"predictions\[0\]: "):
        metric.compute(references=[{"words": ["Hm"]}], predictions=[{"words": ["Hm"], "frames": [{"predicate": 4}]}])
