"""What `pnma label` writes: tables, their own columns, AllenNLP's lines, and the suffixes."""

import csv
import datetime
import decimal
import gzip
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from toy import pnma

from modeling_pnma.cli import tables

TEXTS = ["Kim sold bread. Pat painted the boat today.", "", "Pat wanted bread."]


@pytest.fixture
def label(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("modeling_pnma.cli.label.load_model", lambda *_: model)
    return lambda arguments: pnma("label", *arguments.split())


def write_records(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def read_rows(name):
    if name.endswith(".parquet"):
        return pyarrow.parquet.read_table(name).to_pylist()
    with (gzip.open if name.endswith(".gz") else open)(name, "rt", newline="") as file:
        if "json" in name:
            return json.load(file) if name.endswith(".json") else list(map(json.loads, file))
        return list(csv.DictReader(file, delimiter="\t" if ".tsv" in name else ","))


@pytest.mark.parametrize("output", ["e.csv", "e.tsv", "e.tsv.gz", "e.parquet", "e.jsonl", "e.json"])
def test_events_join_back_to_their_records(label, model, output):
    with Path("news.csv").open("w", newline="") as file:
        own = [("007", "AP", "-5"), ("008", "", "0"), ("009", 'a\t"b",\nc', "+1.5")]
        csv.writer(file).writerows([("id", "source", "score", "text"), *map(lambda a, b: (*a, b), own, TEXTS)])
    label(f"--input news.csv --to events --output {output}")
    rows = read_rows(output)
    names = ["id", "input_source", "input_score", "source", "record", "sentence_number", "roleset", "ARG1", "negated"]
    assert [[str(row[name]) for name in names] for row in rows] == [
        [*own[0], "news.csv", "0", "0", "sell.01", "bread", "False"],
        [*own[0], "news.csv", "0", "1", "paint.01", "the boat", "False"],
        [*own[2], "news.csv", "2", "0", "want.01", "bread", "False"],
    ]
    assert list(rows[0])[4:] == list(model.events(TEXTS).columns)


def test_parquet_keeps_the_types_of_parquet(label, monkeypatch):
    monkeypatch.setattr(tables, "_GROUP_CHARACTERS", 1)
    own = pyarrow.table(
        {
            "id": pyarrow.array([1, 2, 3], pyarrow.int16()),
            "day": [None, None, datetime.date(2020, 1, 2)],
            "at": pyarrow.array([1, 2, 3], pyarrow.timestamp("ns", "Europe/Oslo")),
            "price": [decimal.Decimal("1.50")] * 3,
            "party": pyarrow.array(["a", "b", "a"]).dictionary_encode(),
            "tags": [[], None, ["x"]],
            "unused": pyarrow.array([None] * 3, pyarrow.float32()),
        }
    )
    pyarrow.parquet.write_table(own.append_column("text", [TEXTS]), "in.parquet")
    label("--input in.parquet --to events --output out.parquet")
    result = pyarrow.parquet.read_table("out.parquet", columns=own.column_names)
    assert result.schema.types == own.schema.types and result.to_pylist() == own.take([0, 0, 2]).to_pylist()
    assert pyarrow.parquet.read_metadata("out.parquet").num_row_groups == 3


def test_records_that_differ_lose_nothing(label):
    text = TEXTS[2]
    first = {"text": text, "id": 1, "n": 1, "big": 2**70, "cell": "=1+1\r"}
    write_records("in.jsonl", first, {"text": text, "id": "b", "n": 0.5, "late": {"a": [1]}})
    label("--input in.jsonl --to events --output out.parquet")
    label("--input in.jsonl --to events --output out.csv")
    own = [[list(row.values())[:7] for row in read_rows(name)] for name in ("out.parquet", "out.csv")]
    assert own[0] == [
        ["1", 1.0, str(2**70), "=1+1\r", None, "in.jsonl", 0],
        ["b", 0.5, None, None, '{"a": [1]}', "in.jsonl", 1],
    ]
    assert own[1] == [
        ["1", "1", str(2**70), "'=1+1\r", "", "in.jsonl", "0"],
        ["b", "0.5", "", "", '{"a": [1]}', "in.jsonl", "1"],
    ]


def test_the_schema_does_not_depend_on_the_events(label):
    write_records("some.jsonl", {"id": 1, "text": TEXTS[0]})
    write_records("none.jsonl", {"id": 2, "text": "the boat."})
    for name in ("some", "none"):
        label(f"--input {name}.jsonl --to events --output {name}.parquet")
    assert pyarrow.parquet.read_schema("some.parquet") == pyarrow.parquet.read_schema("none.parquet")
    assert read_rows("none.parquet") == []


@pytest.mark.parametrize("output", ["a.csv", "a.tsv", "a.parquet", "a.json", "a.jsonl", "a.html", "a.txt"])
def test_every_output_names_the_file_and_the_record(label, output):
    write_records("in.jsonl", {"id": "x007", "text": ""}, {"id": "x008", "text": TEXTS[2]})
    label(f"--input in.jsonl --output {output}")
    if output in ("a.html", "a.txt"):
        assert "in.jsonl, record 1 · id: x008" in Path(output).read_text(encoding="utf-8")
    else:
        row = read_rows(output)[-1]
        assert (row["id"], row["source"], int(row["record"])) == ("x008", "in.jsonl", 1)


def test_allennlp_lines_answer_the_input_line_by_line(label):
    texts = [*TEXTS, None, "Kim sold bread. " * 1300, None]
    write_records("in.jsonl", *({"sentence": text, "words": number} for number, text in enumerate(texts)))
    with pytest.raises(SystemExit, match="1 record was refused"):
        label("--input in.jsonl --field sentence --to allennlp --output out.jsonl")
    lines = read_rows("out.jsonl")
    assert [(line["record"], len(line["verbs"])) for line in lines] == list(enumerate([2, 0, 1, 0, 0, 0]))
    assert (lines[2]["input_words"], lines[2]["words"]) == (2, ["Pat", "wanted", "bread", "."])
    Path("in.txt").write_text("\n".join(TEXTS))
    label("--input in.txt --lines --to allennlp --output out.jsonl")
    assert [line["verbs"] for line in read_rows("out.jsonl")] == [line["verbs"] for line in lines[:3]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--output a.xlsx", "does not write .xlsx files"),
        ("--output a.XLSX --to events", "does not write .xlsx files"),
        ("--output a.md", "name the format with --to"),
        ("--output a.parquet --to jsonl", "cannot hold --to jsonl"),
        ("--output a.html.gz --to events", "cannot hold --to events"),
        ("--output a.csv --to view", "cannot hold --to view"),
        ("--output a.parquet.gz", "leave out .gz"),
    ],
)
def test_a_suffix_of_another_format_is_refused_before_the_model_loads(label, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr("modeling_pnma.cli.label.load_model", None)
    with pytest.raises(SystemExit, match=cause):
        label(f"Hello {arguments}")
    assert list(tmp_path.iterdir()) == []
