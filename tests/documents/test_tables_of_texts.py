"""CSV, TSV, JSON and Parquet give the same records, however they were saved."""

import csv
import datetime
import gzip
import io
import json
import random
import sys

import pyarrow
import pyarrow.parquet
import pytest

from dataset_scripts.inputs import Source
from modeling_pnma.documents import delimited, read_input, read_records
from modeling_pnma.errors import PnmaError
from modeling_pnma.text.splitting import Splitter

ROWS = [
    {"id": "007", "text": 'Mo said "no", and left.\nNobody followed him', "day": "2021-03-04"},
    {"id": "1.10", "text": "", "day": ""},
    {"id": "NA", "text": "Zoë paid 1,200 euros; Ann did not.", "day": "2021-03-06"},
]


def read(name, content, field=None, format=None):
    """Each record as a row again, with a refusal's message in place of the text."""
    source = Source(name, content=content.encode() if isinstance(content, str) else content)
    records = list(read_records(source, Splitter(), field, format))
    assert [record.origin.record for record in records] == list(range(len(records)))
    return [record.origin.kept | {"text": str(record.content)} for record in records]


def table(rows=ROWS, separator=",", **options):
    stream = io.StringIO()
    writer = csv.DictWriter(stream, list(rows[0]), delimiter=separator, **options)
    writer.writeheader()
    writer.writerows(rows)
    return stream.getvalue()


def parquet(rows):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), stream, row_group_size=2)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt", "upload"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "\ufeff", "Reviews, by day\n\n", "sep={0}\n", "Reviews{0}{0}\n{0}{0}\n"])
def test_separators_marks_and_titles_change_nothing(name, separator, above):
    assert read(name, above.format(separator) + table(separator=separator) + f"\n{separator * 2}\n") == ROWS
    renamed = table(separator=separator).replace("text", "body", 1)
    assert read(name, above.format(separator) + renamed) == read(name, renamed, field="BODY") == ROWS


@pytest.mark.parametrize("zipped", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        table(quoting=csv.QUOTE_ALL).encode(),
        json.dumps(ROWS).encode(),
        json.dumps(ROWS, indent=1).encode("utf-8-sig"),
        "\n\n".join(map(json.dumps, ROWS)).encode(),
        "\n".join(json.dumps(row, indent=1) for row in ROWS).encode(),
        parquet(ROWS),
    ],
    ids=["csv", "array", "indented", "lines", "objects", "parquet"],
)
def test_every_format_is_recognised_without_a_name(content, zipped):
    assert read("upload", zipped(content)) == ROWS


def test_whatever_the_csv_module_writes_comes_back():
    chance = random.Random(1)
    pieces = ["go", "Kim left", " ", ",", ";", "\t", "|", '"', "\n", "'", "0"]
    for _ in range(300):
        rows = [
            {"id": f"0{n}", "text": "x" + "".join(chance.choices(pieces, k=6))} for n in range(chance.randint(1, 5))
        ]
        assert read("a.csv", table(rows, chance.choice(",;|"))) == rows


def test_quotation_marks_in_a_tsv_that_quotes_nothing_are_text():
    texts = ['"Go" she said', '"It is late', "he agreed", 'it was"', 'a 5" nail']
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [row["text"] for row in read("a.tsv", content)] == texts


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_a_table_without_a_header_loses_no_row(name):
    assert read(name, "The soup was cold.\t-\nWe will come back.\t+\nOur table rocked.\t-\n") == [
        {"text": "The soup was cold.", "column2": "-"},
        {"text": "We will come back.", "column2": "+"},
        {"text": "Our table rocked.", "column2": "-"},
    ]


@pytest.mark.parametrize("question", ["Why did you leave us?", "Please describe your stay."])
@pytest.mark.parametrize(("name", "values"), [("Respondent", ["007", "008"]), ("Sent at", ["2024/01/02 9:00 AM", ""])])
def test_a_survey_has_a_question_for_a_header(question, name, values):
    rows = [{name: value, "text": "The room was cold."} for value in values]
    content = table(rows).replace("text", question, 1)
    assert read("a.csv", content) == read("a.csv", content.replace(",", ", ")) == rows


def test_sentences_that_open_with_a_number_are_no_column_of_numbers():
    texts = ["Mayor quits after a long row.", "12 firms close their doors.", "3 men flee the city."]
    assert [row["text"] for row in read("a.csv", "\n".join(texts))] == texts


@pytest.mark.parametrize("first", ["NA", "", "x17"])
def test_an_odd_first_value_above_numbers_makes_no_header(first):
    rows = read("a.csv", f"{first},Why was it shut?\n4,We liked the pool.\n5,They lost my bag.\n")
    assert [row["column1"] for row in rows] == [first, "4", "5"]


@pytest.mark.parametrize("header", ["text\n", "headline\n", ""])
def test_one_column(header):
    content = f'{header}"Rain, at last"\nMayor quits, then returns\nThe bridge opens\n'
    assert [row["text"] for row in read("a.csv", content)] == [
        "Rain, at last",
        "Mayor quits, then returns",
        "The bridge opens",
    ]


def test_a_space_after_each_separator_is_no_part_of_a_cell():
    assert read("a.txt", 'day, id, text\nMon, 07, "Well, we left"\n') == [
        {"day": "Mon", "id": "07", "text": "Well, we left"}
    ]


@pytest.mark.parametrize("name", ["a.csv", "upload"])
@pytest.mark.parametrize(("paragraphs", "joint"), [(400, "\n"), (1500, "\n\n"), (9000, " ")])
def test_texts_that_are_longer_than_what_is_sampled(name, paragraphs, joint):
    speech = joint.join(['Friends, we said "enough", and we meant it.'] * paragraphs)
    rows = [{"id": str(number), "text": speech, "year": "1999"} for number in range(3)]
    assert read(name, table(rows).replace("text", "speech", 1)) == rows


def test_a_cell_that_says_text_is_no_header():
    rows = [{"id": "1", "medium": "radio", "text": "We all left early"}, {"id": "2", "medium": "text", "text": "Go"}]
    assert read("a.csv", table(rows).replace("text", "body", 1)) == rows


def test_columns_without_a_name_or_with_the_same_one_are_kept():
    assert read("a.csv", ",tag,tag,text,\n0,a,b,We left,\n") == [
        {"column1": "0", "tag": "a", "tag3": "b", "text": "We left"}
    ]


@pytest.mark.parametrize(
    ("name", "content", "field", "message"),
    [
        ("a.csv", "id,title,body\n1,The old mill,It burnt to the ground\n", None, "not clear.*'id', 'title', 'body'"),
        ("a.csv", table(), "speech", "no column 'speech'.*'id', 'text', 'day'"),
        ("a.txt", "1\t2\n3\t4\n", None, "not clear.*'column1', 'column2'"),
        ("a.jsonl", '{"id": 1, "body": "We all left"}', None, "--field. The columns are 'id', 'body'"),
        ("a.json", '{"id": {"0": 7}, "text": {"0": "We all left"}}', None, "one JSON object.*'id', 'text'.*records"),
        ("a.json", json.dumps({"data": ROWS, "count": 3}, indent=1), "text", "one JSON object.*'data', 'count'"),
        ("a.parquet", parquet([{"text": 1}]), None, "'text' holds no text"),
        ("a.parquet", parquet(ROWS)[:-20], None, "not a readable Parquet file"),
        ("a.json", json.dumps(ROWS)[:-20], None, "record 2: not valid JSON"),
        ("a.csv", "text\ncafé".encode("latin-1"), None, "not UTF-8"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_says_why(name, content, field, message):
    with pytest.raises(PnmaError, match=f"^{name}.*{message}"):
        read(name, content, field)


def test_a_bad_row_is_refused_with_its_line_and_the_others_are_read(monkeypatch):
    monkeypatch.setattr(delimited, "MAX_CELL_CHARACTERS", 50)
    content = f'id,text\n1,"two\nlines"\n2,one, too many\n3,"open, still\n4,{"x" * 51}\n5,"fine"\n6,good\n7,good\n'
    found = [row["text"] for row in read("a.csv", content)]
    assert [text[:30] for text in found] == [
        "two\nlines",
        "a.csv:4: 2 columns, but 3 in t",
        "a.csv:5: a quotation mark is n",
        "a.csv:6: a cell has over 50 ch",
        *("fine", "good", "good"),
    ]
    with pytest.raises(PnmaError, match=r"a\.csv:4"):
        list(read_input(Source("a.csv", content=content.encode()), Splitter()))


def test_a_missing_value_in_json_is_an_empty_text_but_a_missing_key_is_refused():
    rows = [{"id": 1, "text": None}, {"id": 2, "text": float("nan")}, {"id": 3}, {"id": 4, "text": "Go"}]
    texts = [row["text"] for row in read("a.jsonl", "\n".join(map(json.dumps, rows)))]
    assert texts == ["", "", "a.jsonl:3: no string under 'text'", "Go"]
    assert read("a.json", json.dumps(rows[:1])) == [{"id": 1, "text": ""}]


def test_typed_values_are_kept():
    row = {"day": datetime.date(2020, 1, 2), "stars": float("nan"), "text": None}
    assert read("a.parquet", parquet([row, row | {"text": "Go"}]))[0] == row | {"stars": None, "text": ""}
    row = {"id": 2**70, "stars": [4.5], "words": 1, "text": "Go"}
    assert read("a.json", json.dumps([row, "Stop"])) == [row, {"text": "Stop"}]
    assert read("a.jsonl", json.dumps(row)) == [row]


@pytest.mark.parametrize(
    ("first", "row"),
    [
        (b"id,text\n", b"1,Kim left.\n"),
        (b"[", b'{"text": "Kim left."},'),
        (b"", b"Kim left.\n"),
        (b"<html>", b"<p>Kim left."),
    ],
)
def test_standard_input_is_streamed(first, row, monkeypatch):
    stream = io.BytesIO(first + row * (1_500_000 // len(row)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert next(read_input("-", Splitter())).text == "Kim left."
    assert stream.tell() < 1_000_000
