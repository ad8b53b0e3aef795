import gzip
import io
import os

import pytest
from corpus_files import SAMPLES, sample, sample_text, save

from dataset_scripts import read_sentences
from modeling_pnma import PnmaError
from modeling_pnma.cli import main
from modeling_pnma.cli.output import open_output


def convert(*arguments):
    main(["convert", *map(str, arguments)])


def test_output_may_be_the_input(tmp_path):
    path = tmp_path / "corpus.gz"
    path.write_bytes(gzip.compress(SAMPLES["propbank"].read_bytes()))
    convert(path, "--to", "jsonl", "--output", path)
    assert gzip.decompress(path.read_bytes()).startswith('{"words": ["Zoë"'.encode())
    assert list(read_sentences(path)) == sample("propbank")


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


@pytest.mark.skipif(os.name != "posix", reason="links, permissions and named pipes")
def test_links_permissions_and_pipes_survive(tmp_path):
    target, link, pipe = save(tmp_path / "target", "old"), tmp_path / "link", tmp_path / "pipe"
    target.chmod(0o640)
    link.symlink_to(target)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        for path in (link, pipe):
            with open_output(str(path)) as stream:
                stream.write("new")
        assert reader.read() == target.read_text() == "new"
    assert (link.is_symlink(), pipe.is_fifo(), target.stat().st_mode & 0o777) == (True, True, 0o640)


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("absent/out", "cannot write in the folder")])
def test_an_impossible_output_is_refused_at_once(name, cause, tmp_path):
    with pytest.raises(PnmaError, match=cause), open_output(str(tmp_path / name)):
        pytest.fail("work began")
