"""`pnma label` never destroys its input or an earlier output, and never reads its own output."""

import json
import os
import shutil

import pytest
from disk_faults import contents, in_child, needs_fork
from toy import pnma, toy_corpus, write_corpus

from modeling_pnma import PnmaModel

TEXT = "Kim sold bread."


@pytest.fixture
def label(model, tmp_path, monkeypatch):
    monkeypatch.setattr("modeling_pnma.cli.label.load_model", lambda *_: model)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: pnma("label", *arguments)


def write_records(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def read_records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--input body.jsonl --output body.jsonl", "--field|none was labelled"),
        ("--input body.jsonl --output earlier.jsonl", "--field|none was labelled"),
        ("--input body.jsonl --output earlier.csv", "--field|none was labelled"),
        ("--input body.jsonl --output new.jsonl", "--field|none was labelled"),
        ("--input empty.txt --output earlier.jsonl", "holds no sentence"),
        ("--input book.txt --output book.txt", "is also the input"),
        ("--input book.txt --output ./link.jsonl", "is also the input"),
        ("--input holes.jsonl --output holes.jsonl", "would lose 1 refused record"),
        ("--input ids.txt --field text --output ids.txt --to conll", "would lose .*'id'"),
        ("--input gold.jsonl --output gold.jsonl", "would lose its annotation"),
        ("--input g*.jsonl --output gold.jsonl", "both the output and one of the inputs"),
        ("--input . --output holes.jsonl", "both the output and one of the inputs"),
    ],
)
def test_a_slip_changes_nothing(label, tmp_path, arguments, cause):
    write_records(tmp_path / "body.jsonl", {"body": TEXT})
    write_records(tmp_path / "ids.txt", {"id": 1, "text": TEXT})
    write_records(tmp_path / "holes.jsonl", {"id": 1, "text": TEXT}, {"id": 2, "text": ["Kim", "left"]})
    write_corpus(tmp_path / "gold.jsonl", toy_corpus(3, 1))
    for name, text in {"book.txt": TEXT, "empty.txt": "", "earlier.jsonl": "good", "earlier.csv": "good"}.items():
        (tmp_path / name).write_text(text)
    os.link(tmp_path / "book.txt", tmp_path / "link.jsonl")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        label(*arguments.split())
    assert contents(tmp_path) == before


def test_standard_input_is_an_input_too(label, tmp_path, monkeypatch):
    (tmp_path / "book.txt").write_text(TEXT)
    with (tmp_path / "book.txt").open() as book, pytest.raises(SystemExit, match="is also the input"):
        monkeypatch.setattr("sys.stdin", book)
        label("--output", "book.txt")


@pytest.mark.parametrize("record", [{"text": TEXT}, {"words": ["Kim", "sold", "bread", "."]}])
def test_records_can_be_labelled_in_place(label, tmp_path, record):
    write_records(tmp_path / "r.jsonl", {"id": 7} | record)
    label("--input", "r.jsonl", "--output", "r.jsonl")
    [result] = read_records(tmp_path / "r.jsonl")
    assert (result["id"], result["words"][1], result["frames"][0]["predicate"]) == (7, "sold", 1)


@pytest.mark.parametrize("inputs", [".", "*.jsonl"])
def test_an_output_in_the_input_folder_is_not_read(label, tmp_path, inputs):
    write_records(tmp_path / "a.jsonl", {"text": TEXT}, {"text": TEXT})
    for _ in range(3):
        label("--input", inputs, "--output", "frames.jsonl")
        assert len(read_records(tmp_path / "frames.jsonl")) == 2


@needs_fork
def test_output_that_is_appended_to_the_input_is_refused(label, tmp_path):
    def appending():
        with (tmp_path / "book.txt").open("a") as book, pytest.raises(SystemExit, match="without end"):
            os.dup2(book.fileno(), 1)
            label("--input", "book.txt")

    (tmp_path / "book.txt").write_text(TEXT)
    assert in_child(appending) == 0


def test_a_second_run_with_the_same_output_is_refused(label, tmp_path, monkeypatch):
    real = PnmaModel.label_sentences

    def meanwhile(*arguments, **options):
        with pytest.raises(SystemExit, match="another run is writing"):
            label("--input", "short.jsonl", "--output", "out.jsonl")
        return real(*arguments, **options)

    write_records(tmp_path / "long.jsonl", *[{"text": TEXT}] * 3)
    write_records(tmp_path / "short.jsonl", {"text": TEXT})
    monkeypatch.setattr(PnmaModel, "label_sentences", meanwhile)
    label("--input", "long.jsonl", "--output", "out.jsonl")
    assert len(read_records(tmp_path / "out.jsonl")) == 3


def test_a_report_does_not_replace_its_corpus(tmp_path):
    corpus = write_corpus(tmp_path / "gold.jsonl", toy_corpus(3, 1))
    with pytest.raises(SystemExit, match="would lose the corpus"):
        pnma("analyze", corpus, "--output", corpus)


@pytest.mark.parametrize("earlier", ["first.jsonl", "first.jsonl.gz", "first.json"])
def test_an_earlier_output_of_another_name_does_not_double_the_input(label, tmp_path, monkeypatch, earlier):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    write_records(corpus / "a.jsonl", {"text": TEXT}, {"text": TEXT})
    label("--input", "corpus", "--output", f"corpus/{earlier}")
    monkeypatch.chdir(corpus)
    label("--input", ".", "--output", "../second.jsonl")
    assert len(read_records(tmp_path / "second.jsonl")) == 2
    (corpus / "a.jsonl").unlink()  # Now the earlier output is all that holds these sentences.
    label("--input", ".", "--output", "../third.jsonl")
    assert len(read_records(tmp_path / "third.jsonl")) == 2


def test_records_that_name_another_input_as_their_source_are_read(label, tmp_path):
    (tmp_path / "book.txt").write_text(TEXT)
    write_records(tmp_path / "quotes.jsonl", {"text": TEXT, "source": "book.txt"})
    label("--input", ".", "--output", "frames.jsonl")
    assert len(read_records(tmp_path / "frames.jsonl")) == 2


def test_a_file_of_a_model_is_not_replaced(label, base, tmp_path):
    folder = shutil.copytree(base, tmp_path / "model")
    before = contents(folder)
    for name in ("config.json", "vocabulary.json", "training.json"):
        with pytest.raises(SystemExit, match="is a file of the model"):
            label(TEXT, "--output", folder / name)
    assert contents(folder) == before
    for _ in range(2):
        label(TEXT, "--output", folder / "frames.jsonl")
