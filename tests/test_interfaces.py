"""Every way to call the model gives what `model.label` gives."""

import csv
import io
import json
import subprocess
import sys

import pytest
from toy import SMALL, pnma, roles, toy_corpus

from dataset_scripts import read_sentences, write_sentences
from dataset_scripts.calibration import calibration_error
from modeling_pnma import Argument, Frame, Sentence, load
from modeling_pnma.cli import COMMANDS

TEXT = "Kim sold two loaves. Pat  painted the boat today."


@pytest.fixture
def label(adapted, capsys):
    def run(*arguments):
        pnma("label", "--model", adapted, "--device", "cpu", *arguments)
        return capsys.readouterr().out

    return run


def records(model, text):
    return [sentence.to_dict() for sentence in model.label(text)]


def test_an_argument_a_file_and_standard_input_give_the_same(label, model, tmp_path, monkeypatch):
    (tmp_path / "text.txt").write_text(TEXT, encoding="utf-8-sig")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    file = str(tmp_path / "text.txt")
    for name, source in {"command line": [TEXT], file: ["--input", file], "standard input": []}.items():
        expected = [record | {"source": name, "record": 0} for record in records(model, TEXT)]
        assert [json.loads(line) for line in label(*source, "--to", "jsonl").splitlines()] == expected


def test_each_output_format(label, tmp_path):
    assert "two loaves" in label(TEXT) and "\x1b" not in label(TEXT)
    assert [row["role"] for row in csv.DictReader(io.StringIO(label("Kim sold bread.", "--to", "csv")))] == [
        "ARG0",
        "ARG1",
    ]
    verb = json.loads(label("Kim sold two loaves.", "--to", "allennlp"))["verbs"][0]
    assert verb["description"] == "[ARG0: Kim] [V: sold] [ARG1: two loaves] ."
    label("Kim sold <script>bread</script>.", "--output", tmp_path / "page.html")
    assert (
        "<script>bread" not in (tmp_path / "page.html").read_text() and "&lt;" in (tmp_path / "page.html").read_text()
    )
    label(TEXT, "--output", tmp_path / "out.conll")
    assert [sentence.predicates for sentence in read_sentences(tmp_path / "out.conll")] == [[1], [1]]


def test_other_fields_pass_through_and_bad_records_do_not_stop_the_rest(label, tmp_path, capsys):
    lines = [
        {"id": 1, "body": TEXT, "pos": "top"},
        {"id": 2},
        {"id": 3, "body": ""},
        {"id": 4, "body": "Kim sold bread"},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)) + "\n{broken")
    with pytest.raises(SystemExit, match="2 records were refused"):
        label("--input", tmp_path / "in.jsonl", "--field", "body", "--output", tmp_path / "out.jsonl")
    messages = capsys.readouterr().err
    assert "in.jsonl:2: no string under 'body'" in messages and "in.jsonl:5: not one JSON object" in messages
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(result["id"], len(result["frames"])) for result in results] == [(1, 1), (1, 1), (3, 0), (4, 1)]
    assert results[0]["input_pos"] == "top" and results[0]["pos"] is None


@pytest.mark.parametrize(
    ("name", "content"),
    [("in.txt", '{"text": "Go."'), ("in.jsonl", "// notes"), ("in.conll", "Kim sold bread")],
)
def test_a_damaged_corpus_does_not_pass_as_text(label, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(SystemExit, match=f"{name}:1: "):
        label("--input", tmp_path / name)


def test_prose_may_open_with_a_bracket(label, tmp_path):
    (tmp_path / "in.txt").write_text("[1] Kim sold bread.")
    assert label("--input", tmp_path / "in.txt").startswith("[1] Kim sold bread.")


def test_a_conll_file_keeps_its_columns_and_predicates(label, tmp_path):
    gold = toy_corpus(20, 11)
    with (tmp_path / "in.txt").open("w") as stream:
        write_sentences(gold, "conll2012", stream)
    (tmp_path / "out.txt").write_text(label("--input", tmp_path / "in.txt", "--to", "conll"))
    before, after = ([line.split()[:6] for line in (tmp_path / name).open()] for name in ("in.txt", "out.txt"))
    assert before == after
    system = list(read_sentences(tmp_path / "out.txt"))
    assert sum(roles(found) == roles(right) for found, right in zip(system, gold, strict=True)) >= 18


def test_a_closed_pipe_is_no_error(adapted, tmp_path):
    (tmp_path / "text.txt").write_text(f"{TEXT}\n\n" * 500)
    command = [sys.executable, "-m", "modeling_pnma", "label", "--model", adapted, "--input", tmp_path / "text.txt"]
    with subprocess.Popen([*command, "--to", "jsonl"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"Kim" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_does_not_import_torch(command):
    code = "import sys; sys.modules['torch'] = None; from modeling_pnma.cli import main; main()"
    run = subprocess.run([sys.executable, "-c", code, *command.split(), "--help"], capture_output=True, text=True)
    assert run.returncode == 0 and run.stdout.startswith("usage: pnma"), run.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "./no/such/folder"], "no/such/folder"),
        (["--device", "abacus"], "abacus"),
        (["--memory"], "no memory"),
    ],
)
def test_a_user_error_is_one_line(base, arguments, message):
    with pytest.raises(SystemExit, match=message) as stopped:
        pnma("label", TEXT, "--model", base, *arguments)
    assert "\n" not in str(stopped.value)


def test_evaluation_counts_roles_that_the_model_cannot_give(adapted, tmp_path, capsys):
    arguments = [Argument("ARG0", (0, 1)), Argument("ARG1", (2, 4)), Argument("ARGM-NEW", (2, 3))]
    gold = Sentence(["Kim", "sold", "two", "loaves", "."], [Frame(1, "sell.01", arguments)])
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold.to_dict()) + '\n{"words": ["Pat", "sold", "bread"]}')
    pnma(
        "evaluate", tmp_path / "gold.jsonl", "--model", adapted, "--find-predicates", "--against", "no-memory", "--json"
    )
    result = json.loads(capsys.readouterr().out)
    assert (result["correct"], result["predicted"], result["gold"], result["f1"]) == (2, 2, 3, pytest.approx(80))
    assert result["predicates"]["f1"] == 100 and "comparison" in result


def test_a_model_that_finds_no_argument_has_no_calibration_error(adapted, toy_files, tmp_path, capsys):
    load(adapted, least_score=1.0, temperature=100.0).save_pretrained(tmp_path / "silent")
    command = ["evaluate", toy_files["spans"][3], "--model", tmp_path / "silent", "--no-memory"]
    pnma(*command, "--json")
    result = json.loads(capsys.readouterr().out)
    assert result["predicted"] == 0 and result["calibration_error"] is None
    pnma(*command)
    assert "Calibration" not in capsys.readouterr().out


def test_calibration_error_by_hand():
    def sentence(*arguments):
        return Sentence(list("abcde"), [Frame(0, arguments=list(arguments))])

    gold = sentence(Argument("A0", (1, 2)), Argument("A1", (2, 3)))
    system = sentence(Argument("A0", (1, 2), 0.95), Argument("A1", (2, 3), 0.5), Argument("A2", (3, 4), 0.99))
    # The top bin claims 1.94 right answers and has 1; the middle one claims 0.5 and has 1.
    assert calibration_error([gold], [system]) == pytest.approx(100 * (0.94 + 0.5) / 3)


def test_frame_files_give_roles_their_descriptions(toy_files, tmp_path):
    roleset = (
        '<roleset id="sell.01" name=""><roles><role n="0" descr="seller"/><role n="1" descr="thing sold"/></roles>'
    )
    (tmp_path / "sell.xml").write_text(f'<frameset><predicate lemma="sell">{roleset}</roleset></predicate></frameset>')
    settings = ["--encoder", "none", "--word-size", 16, "--epochs", 8, "--frames", tmp_path]
    pnma("train", *toy_files["spans"], *SMALL, *settings, "--output", tmp_path / "model")
    (sentence,) = load(tmp_path / "model").label("Kim sold bread today.")
    assert [argument.description for argument in sentence.frames[0].arguments] == ["seller", "thing sold", None]
