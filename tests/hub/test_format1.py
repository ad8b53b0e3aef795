"""Checkpoints that release 0.1 wrote open whole and label as they did then. `fixtures/format1/make.py` made them."""

import json
import shutil

import pytest
from corpus_files import FIXTURES

from modeling_pnma import load

FORMAT1 = FIXTURES / "format1"
NAMES = ["arguments-and-lessons", "states", "greedy", "packed"]


@pytest.fixture(params=NAMES)
def released(request, tmp_path, monkeypatch):
    # A folder of the encoder's name stands in for the Hub.
    shutil.copytree(FORMAT1 / "encoder", tmp_path / "someone" / "encoder")
    monkeypatch.chdir(tmp_path)
    return load(FORMAT1 / request.param, device="cpu"), json.loads((FORMAT1 / f"{request.param}.json").read_text())


def assert_holds(found, expected):
    """Later releases may add keys to a record, and processors round differently."""
    if isinstance(expected, dict):
        for key in expected:
            assert_holds(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, abs=2e-3) if isinstance(expected, float) else expected)


def assert_is_whole(model, expected):
    for setting, frames in expected["frames"].items():
        labelled = model.label_words(expected["words"], memory={"default": None, "on": True, "off": False}[setting])
        assert_holds([[frame.to_dict() for frame in sentence.frames] for sentence in labelled], frames)
    assert [lesson.id for lesson in model.lessons] == expected["lessons"]
    assert (len(model.texts), len(model.memory or ())) == (expected["texts"], expected["entries"])


def test_it_opens_whole(released):
    assert_is_whole(*released)


def test_it_is_still_whole_when_saved_again(released, tmp_path):
    model, expected = released
    model.save_pretrained(tmp_path / "again")
    assert_is_whole(load(tmp_path / "again", device="cpu"), expected)


def test_each_feature_keeps_its_row(released):
    model, expected = released
    rows = {"predicates": list(model.predicate_finder.features.rows)}
    if "roles" in expected["feature_rows"]:
        rows["roles"] = list(model.conditioning.features.rows)
    assert rows == expected["feature_rows"]
