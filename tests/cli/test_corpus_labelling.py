"""`pnma label` in parts: killed, resumed, and shared between processes."""

import json
import signal

import pytest
from toy import launch_two, pnma, start, toy_corpus

from modeling_pnma import PnmaModel
from modeling_pnma.cli import label_parts

# Small parts, and a process that kills itself when it comes to the part that `DIE_AT` names.
SCRIPT = """
import itertools, os, signal
from modeling_pnma.cli import label, label_parts, main

label_parts.PART_CHARACTERS = 400
real, calls = label._label, itertools.count()
def counted(*arguments):
    if str(next(calls)) == os.environ.get("DIE_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
    with open(f"{__file__}.rank{os.environ.get('RANK', '')}", "a") as log:
        log.write(".")
    return real(*arguments)
label._label = counted
main()
"""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(label_parts, "PART_CHARACTERS", 400)
    lines = [json.dumps({"id": id, "text": " ".join(s.words)}) for id, s in enumerate(toy_corpus(80, 3))]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    return tmp_path / "in.jsonl"


def test_a_killed_run_is_finished_by_two_processes(adapted, corpus, tmp_path):
    script, output = tmp_path / "script.py", tmp_path / "out.jsonl"
    script.write_text(SCRIPT)
    command = ["label", "--model", adapted, "--input", corpus, "--device", "cpu", "--output"]
    assert start(script, *command, output, DIE_AT="3").wait() == -signal.SIGKILL
    assert not output.exists()
    assert launch_two(script, *command, output).wait() == 0
    assert [json.loads(line)["id"] for line in output.read_text().splitlines()] == list(range(80))
    first, *ranks = (len(log.read_text()) for log in sorted(tmp_path.glob("script.py.rank*")))
    parts = len(list(label_parts_of(corpus)))
    assert first == 3 and min(ranks) > 1 and sum(ranks) == parts - 3
    pnma(*command, tmp_path / "unbroken.jsonl")
    assert output.read_bytes() == (tmp_path / "unbroken.jsonl").read_bytes()
    assert not list(tmp_path.glob(".*"))


def label_parts_of(corpus):
    size = 401
    for line in corpus.read_text().splitlines(keepends=True):
        size += len(line)
        if size > 400:
            size = len(line)
            yield line


@pytest.fixture
def interrupted(adapted, corpus, tmp_path, monkeypatch):
    """The command of a run that stopped after its second part. The first line of its input is no record."""
    corpus.write_text('{"id": -1}\n' + corpus.read_text())
    command = ["label", "--input", corpus, "--output", tmp_path / "out.jsonl", "--model", adapted]
    real, calls = PnmaModel.label_sentences, iter(range(2))

    def stopping(*arguments, **options):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(PnmaModel, "label_sentences", stopping)
        pnma(*command)
    return command


def test_a_resumed_run_remembers_refusals_and_sees_edits(interrupted, corpus, tmp_path):
    corpus.write_text(corpus.read_text().replace('"id": 8,', '"id": 88,'))
    with pytest.raises(SystemExit, match="1 record was refused"):
        pnma(*interrupted)
    ids = [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert ids == [88 if id == 8 else id for id in range(80)]


def test_parts_from_another_model_are_not_used(interrupted, base, tmp_path, capsys):
    capsys.readouterr()
    with pytest.raises(SystemExit, match="1 record was refused"):
        pnma(*interrupted[:-1], base)
    assert "in.jsonl:1: no string" in capsys.readouterr().err


def test_a_run_that_never_began_leaves_nothing(corpus, tmp_path):
    with pytest.raises(SystemExit, match="abacus"):
        pnma("label", "--input", corpus, "--output", tmp_path / "out.jsonl", "--device", "abacus")
    assert list(tmp_path.iterdir()) == [corpus]
