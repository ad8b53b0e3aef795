"""`model.events`, on the toy language."""

import datetime
import warnings

import datasets
import pandas
import pytest
from transformers.dynamic_module_utils import get_class_from_dynamic_module

from modeling_pnma import PnmaError
from modeling_pnma.views import dataframe

TEXTS = ["Kim sold bread. Pat painted the boat today.", "", "Pat wanted bread."]


def test_a_dataframe_keeps_its_columns_and_their_types(model, monkeypatch):
    monkeypatch.setattr(dataframe, "_ROWS_AT_ONCE", 2)
    own = pandas.DataFrame(
        {
            "id": ["007", "008", "009"],
            "date": pandas.to_datetime(["2020-01-02", "2021-03-04", None], utc=True),
            "party": pandas.Categorical(["red", "green", "red"]),
            "votes": pandas.array([2**60 + 1, 5, None], dtype="Int64"),
            "source": pandas.Series(["AP", "AP", "PA"], dtype=object),
            7: [[1], [], [2, 3]],
        }
    )
    table = own.assign(body=TEXTS)
    events = model.events(table, field="body")
    pandas.testing.assert_frame_equal(events[own.columns], own.take([0, 0, 2]).reset_index(drop=True))
    assert events[["record", "sentence_number", "lemma", "ARG0", "ARG1"]].to_numpy().tolist() == [
        [0, 0, "sell", "Kim", "bread"],
        [0, 1, "paint", "Pat", "the boat"],
        [2, 0, "want", "Pat", "bread"],
    ]
    assert events["ARGM-TMP"].isna().tolist() == [True, False, True] and events["negated"].dtype == bool
    assert events["sentence"][1] == "Pat painted the boat today." and "body" not in events and "body" in table


def test_every_kind_of_table_gives_the_same_events(model):
    rows = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
    expected = model.events(pandas.DataFrame(rows))
    backwards = datasets.Dataset.from_list(rows[::-1])
    for data in (rows, iter(rows), backwards.select([2, 1, 0]), datasets.Dataset.from_list(rows).to_iterable_dataset()):
        pandas.testing.assert_frame_equal(model.events(data), expected)
    for data in (TEXTS, pandas.Series(TEXTS), [TEXTS[0], None, TEXTS[2]]):
        pandas.testing.assert_frame_equal(model.events(data), expected.drop(columns="id"))


def test_a_checkpoints_own_code_gives_the_same_events_and_draws_its_sentences(model, adapted):
    remote = get_class_from_dynamic_module("pnma_modeling.PnmaModel", adapted).from_pretrained(adapted)
    assert type(remote).__module__.endswith("pnma_modeling")
    pandas.testing.assert_frame_equal(remote.events(TEXTS), model.events(TEXTS))
    for sentences in (remote.label(TEXTS[0]), model.label_words([["Pat", "painted", "the", "boat"]])):
        assert isinstance(sentences, list) and "paint.01" in sentences._repr_html_()


def test_no_events_give_the_same_columns(model):
    full = model.events(TEXTS)
    for data in ([], [""], [float("nan")]):
        pandas.testing.assert_frame_equal(model.events(data), full[:0])


def test_clashing_names_the_index_and_ragged_dicts_lose_nothing(model):
    table = pandas.DataFrame({"text": TEXTS, "score": 5, "input_score": 6, "record": "x"}, index=["a", "b", "c"])
    last = model.events(table).iloc[-1]
    assert last[["index", "input_input_score", "input_score", "input_record", "record"]].tolist() == ["c", 5, 6, "x", 2]
    assert model.events(table.rename_axis("id"))["id"].tolist() == ["a", "a", "c"]
    day = datetime.date(2020, 1, 2)
    ragged = model.events([{"text": TEXTS[2], "n": 2**60 + 1}, {"text": TEXTS[2], "day": day}])
    assert (ragged["n"].tolist(), ragged["day"].tolist()) == ([2**60 + 1, None], [None, day])


def test_a_spreadsheets_column_has_a_capital_and_some_cells_that_are_not_text(model):
    events = model.events(pandas.DataFrame({"Text ": [10, datetime.datetime(2024, 9, 10), TEXTS[2]]}))
    assert events["ARG0"][events["record"] == 2].tolist() == ["Pat"] and "Text " not in events


def test_records_in_another_language_are_named_once(model):
    german = "Der Zug ist heute wegen eines Sturms nicht gefahren."
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        events = model.events([german, TEXTS[2], german])
    (warning,) = caught
    assert "2 of 3 records" in str(warning.message) and warning.filename == __file__
    assert list(events.attrs["notices"]) == [0, 2] and events["record"].tolist() == [1]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([{"id": 1, "body": "Kim left."}], "The columns are 'id', 'body'"),
        (["Kim left.", ["Kim", "left"]], "record 1: 'text' must hold text, not list"),
        ([None, 7, 8], "record 1: 'text' must hold text, not int"),
        ("speeches.csv", "Put a single text in a list"),
        ({"train": [], "test": []}, "'train', 'test': choose one split"),
        (pandas.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns are named 'text'"),
    ],
)
def test_a_wrong_table_is_explained(model, data, cause):
    with pytest.raises(PnmaError, match=cause):
        model.events(data)
