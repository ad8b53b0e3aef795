import gzip
import io

import pytest
from corpus_files import SAMPLES, sample, sample_text, save

from dataset_scripts import read_sentences
from modeling_pnma.cli import main


def convert(*arguments):
    main(["convert", *map(str, arguments)])


def test_output_may_be_the_input_if_it_holds_all_of_it(tmp_path):
    path = tmp_path / "corpus.gz"
    path.write_bytes(gzip.compress(SAMPLES["propbank"].read_bytes()))
    for format, lost in [("jsonl", "document, parse, sentence"), ("props", "the words")]:
        with pytest.raises(SystemExit, match=f"is also the input, and replacing it would lose .*{lost}"):
            convert(path, "--to", format, "--output", path)
        assert gzip.decompress(path.read_bytes()) == SAMPLES["propbank"].read_bytes()
    convert(path, "--to", "propbank", "--output", path)
    assert list(read_sentences(path)) == sample("propbank")


def test_a_file_of_the_input_folder_is_neither_read_again_nor_replaced(tmp_path):
    save(tmp_path / "a.gold_conll", sample_text("propbank"))
    convert(tmp_path, "--to", "jsonl", "--output", tmp_path / "all.jsonl")
    with pytest.raises(SystemExit, match="both the output and one of the inputs"):
        convert(tmp_path, "--to", "jsonl", "--output", tmp_path / "all.jsonl")
    assert list(read_sentences(tmp_path / "all.jsonl")) == sample("propbank")


def test_an_empty_input_replaces_nothing(tmp_path):
    empty, output = save(tmp_path / "empty.jsonl", ""), save(tmp_path / "out", "old")
    with pytest.raises(SystemExit, match="holds no sentence"):
        convert(empty, "--to", "jsonl", "--output", output)
    assert output.read_text() == "old"


def test_a_failure_halfway_leaves_the_old_file(tmp_path):
    path = save(tmp_path / "out", "old")
    with pytest.raises(SystemExit, match=r"bakery.conll09:1: cannot be written as propbank: .*style is heads"):
        convert(SAMPLES["conll2005"], SAMPLES["conll2009"], "--to", "propbank", "--output", path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("given", "to", "lost"),
    [
        ("propbank", "jsonl", "document, parse, sentence"),
        ("propbank", "words", "document, frames, parse, pos, sentence"),
        ("conll2005", "props", "column 3, column 4, pos, rolesets"),
        ("up-english", "up", "enhanced dependencies, miscellany, ranges of V"),
        ("up", "conll2009", "comments, multiword ranges and empty nodes, upos"),
        ("jsonl", "conll2005", "the field 'id', which sentences are not annotated"),
        *((format, format, None) for format in SAMPLES),
    ],
)
def test_what_is_left_behind_is_named(given, to, lost, capsys):
    convert(SAMPLES[given], "--to", to)
    assert capsys.readouterr().err == (f"pnma: not carried over to {to}: {lost}\n" if lost else "")


def test_standard_output_is_utf8_in_any_locale(monkeypatch):
    buffer = io.BytesIO()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(buffer, encoding="ascii", newline="\n"))
    convert(SAMPLES["up"], "--to", "up")
    assert buffer.getvalue().decode() == sample_text("up")
