"""`pnma label` on documents: every output joins back to its input."""

import csv
import datetime
import io
import json
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest
from toy import pnma

GERMAN = "Der Zug ist heute wegen eines Sturms nicht gefahren."
TABLE = "id,text,source\n007,Kim sold bread. Pat wanted bread.,radio\n008,,web\n009,Pat painted the boat.,web\n"


@pytest.fixture
def label(model, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("modeling_pnma.cli.label.load_model", lambda *_: model)
    monkeypatch.setattr(model.config, "check_language", True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        pnma("label", *arguments)
        return capsys.readouterr()

    return run


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_table_keeps_its_columns(label, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    label("--input", "in.csv", "--output", "out.jsonl")
    found = objects((tmp_path / "out.jsonl").read_text())
    assert [(o["id"], o["input_source"], o["source"], o["record"], len(o["frames"])) for o in found] == [
        *[("007", "radio", "in.csv", 0, 1)] * 2,
        ("008", "web", "in.csv", 1, 0),
        ("009", "web", "in.csv", 2, 1),
    ]
    events = csv.DictReader(io.StringIO(label("--input", "in.csv", "--to", "events").out))
    assert [(row["id"], row["record"], row["ARG0"]) for row in events] == [
        *(("007", "0", "Kim"), ("007", "0", "Pat"), ("009", "2", "Pat"))
    ]


def test_an_empty_text_does_not_stop_a_format_that_needs_words(label, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    assert label("in.csv", "--to", "conll").out.count("(V*)") == 3


def test_dates_of_a_parquet_file_reach_json(label, tmp_path):
    table = pyarrow.table({"day": [datetime.date(2020, 1, 2)], "text": ["Kim sold bread."]})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    assert objects(label("--input", "in.parquet", "--to", "jsonl").out)[0]["day"] == "2020-01-02"


@pytest.mark.parametrize("to", ["jsonl", "events", "allennlp"])
def test_numbers_that_json_lacks_become_null(label, tmp_path, to):
    table = pyarrow.table({"odds": [float("inf")], "votes": [[0.5, float("nan")]], "text": ["Kim sold bread."]})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    label("in.parquet", "--to", to, "--output", "out.jsonl")
    (row,) = objects((tmp_path / "out.jsonl").read_text())
    assert (row["odds"], row["votes"]) == (None, [0.5, None])


def test_a_file_name_is_no_text(label, tmp_path):
    (tmp_path / "my book").write_text("Kim sold bread.")
    assert label("my book").out == label("--input", "my book").out
    with pytest.raises(SystemExit, match=r"book\.txt: no such file"):
        label("book.txt")
    assert objects(label("Kim wanted book.txt " * 30, "--to", "jsonl").out)[0]["words"][0] == "Kim"


@pytest.mark.parametrize(("option", "records"), [([], [0, 1]), (["--lines"], [0, 1]), (["--no-lines"], [0])])
def test_lines(label, tmp_path, option, records):
    (tmp_path / "in.txt").write_text("Kim sold bread\nPat painted the boat\n")
    assert [o["record"] for o in objects(label("in.txt", "--to", "jsonl", *option).out)] == records


def test_a_refused_last_record_keeps_its_line_for_allennlp(label, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Kim sold bread."}\n{"text": 5}\n')
    with pytest.raises(SystemExit, match="1 record was refused"):
        label("in.jsonl", "--to", "allennlp", "--output", "out.jsonl")
    assert [len(o["verbs"]) for o in objects((tmp_path / "out.jsonl").read_text())] == [1, 0]


def test_outputs_in_the_input_folder_are_never_read(label, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    for name in ["events.csv", "events.parquet"] * 2:
        label("--input", ".", "--to", "events", "--output", name)
    for name in ["page.html", "page.html", "all.json", "all.json"]:
        label("--input", ".", "--output", name)
    assert pyarrow.parquet.read_table(tmp_path / "events.parquet")["source"].to_pylist() == ["in.csv"] * 3
    assert len(json.loads((tmp_path / "all.json").read_text())) == 4


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", '{"text": "<p>Kim sold bread."}'), ("a.json", '[{"text": "Kim sold bread."}]')]
)
def test_a_document_is_not_replaced_by_less(label, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(SystemExit, match="is also the input"):
        label(name, "--to", "jsonl", "--output", name)
    assert (tmp_path / name).read_text() == content


def test_a_long_column_is_not_held_once_for_each_sentence(label, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Kim sold bread. " * 100, "notes": "x" * 200_000}))
    label("Kim sold bread.")  # What is loaded once does not count.
    tracemalloc.start()
    try:
        label("in.jsonl", "--output", "out.jsonl")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "out.jsonl").stat().st_size / 4 > 5_000_000


def test_another_language_is_reported_record_by_record(label, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,text\n1,Kim sold bread.\n2,{GERMAN} {GERMAN}\n3,{GERMAN}\n")
    messages = label("in.csv", "--output", "out.jsonl").err.splitlines()
    assert [line[:30] for line in messages] == [
        *("pnma: in.csv:3: not in the mod", "pnma: in.csv:4: not in the mod", "pnma: 3 of 4 sentences got no ")
    ]
    found = objects((tmp_path / "out.jsonl").read_text())
    assert [(bool(o["notice"]), o["coverage"]) for o in found] == [(False, "full"), *[(True, "none")] * 3]
    assert "not in the model's language" in label(GERMAN).out
    assert not any(o["notice"] for o in objects(label("in.csv", "--any-language", "--to", "jsonl").out))
