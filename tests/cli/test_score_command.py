import json
import re

import pytest

from dataset_scripts import write_sentences
from modeling_pnma.cli import main
from modeling_pnma.cli.score import report
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Sentence


def ducks_swim(role="A0", roleset="swim.01"):
    return [Sentence(["Ducks", "swim"], [Frame(1, roleset, [Argument(role, (0, 1))])], style="heads")]


@pytest.fixture
def save(tmp_path):
    def save(name, sentences):
        with (tmp_path / name).open("w") as stream:
            write_sentences(sentences, "jsonl", stream)
        return tmp_path / name

    return save


@pytest.fixture
def pnma_score(capsys):
    def run(*arguments):
        main(["score", *map(str, arguments)])
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return run


def test_spans_equal_srl_eval(shared, pnma_score):
    folder = shared / "data/scoring"
    official = (folder / "expected-conll2005.txt").read_text()
    result = pnma_score(folder / "gold.props", folder / "system.props", "--json")
    rows = {
        name: [str(c["correct"]), str(c["predicted"] - c["correct"]), str(c["gold"] - c["correct"])]
        + [f"{c[share]:.2f}" for share in ("precision", "recall", "f1")]
        for name, c in {"Overall": result, "V": result["verbs"], **result["roles"]}.items()
    }
    assert rows == {name: cells.split() for name, cells in re.findall(r"^ *(\S+)((?: +[\d.]+){6})$", official, re.M)}
    perfect = result["perfect_propositions"]
    summary = [str(result["sentences"]), str(perfect["total"]), f"{perfect['accuracy']:.2f}"]
    assert summary == re.findall(r": +([\d.]+)", official)


def test_heads_equal_eval09(shared, pnma_score):
    folder = shared / "data/scoring"
    official = " ".join((folder / "expected-conll2009.txt").read_text().split())
    result = pnma_score(folder / "gold.conll09", folder / "system.conll09", "--json")
    for label, arguments, predicates, both in [
        ("Labeled", result["arguments"], result["senses"], result),
        (
            "Unlabeled",
            result["unlabelled_arguments"],
            result["predicates"],
            result["unlabelled_arguments_and_predicates"],
        ),
    ]:
        propositions = result["propositions"]
        for share, total in [("precision", "predicted"), ("recall", "gold")]:
            sums = " / ".join(f"({arguments[key]} + {predicates[key]})" for key in ("correct", total))
            assert f"{label} {share}: {sums} * 100 = {both[share]:.2f} %" in official
            assert f"Proposition {share}: {propositions['correct']} / {propositions[total]} *" in official
        assert f"{label} F1: {both['f1']:.2f}" in official
    assert (
        "Exact semantic match: {correct} / {total} * 100 = {accuracy:.2f}".format(**result["exact_sentences"])
        in official
    )


def test_the_headline_counts_senses_when_there_are_some(save, pnma_score):
    gold, system = save("gold", ducks_swim()), save("system", ducks_swim(roleset="swim.02"))
    senseless = save("senseless", ducks_swim(roleset=None))
    assert pnma_score(gold, system).startswith("CoNLL-2009 labelled, with senses (official): F1 50.00")
    assert pnma_score(gold, system, "--no-senses").startswith("CoNLL-2009 labelled, arguments only: F1 100.00")
    assert pnma_score(gold, senseless, "--json")["f1"] == 100
    assert pnma_score(gold, senseless, "--senses", "--format", "jsonl", "--json")["f1"] == 50


def test_against_another_system(save, pnma_score):
    gold, other = save("gold", ducks_swim() * 3), save("other", ducks_swim(role="A1") * 3)
    assert pnma_score(gold, gold, "--against", other, "--json")["comparison"]["interval"] == [50, 50]
    assert "F1 100.00 against 50.00: difference +50.00" in pnma_score(gold, gold, "--against", other)


def test_errors_name_the_place(save, pnma_score):
    with pytest.raises(SystemExit, match=r"pnma: sentence 2 \(.*gold:2\): the system ends"):
        pnma_score(save("gold", ducks_swim() * 2), save("system", ducks_swim()))
    unannotated = save("unannotated", [Sentence(["Ducks"], coverage="none")])
    with pytest.raises(SystemExit, match="no annotated sentence"):
        pnma_score(unannotated, unannotated)


def test_extra_facts_join_the_report(capsys):
    report(ducks_swim(), ducks_swim(), senses=False, as_json=True, extra={"words_per_second": 1.234})
    assert json.loads(capsys.readouterr().out)["words_per_second"] == 1.234
    report(ducks_swim(), ducks_swim(), senses=False, as_json=False, extra={"words_per_second": 1.234})
    assert capsys.readouterr().out.endswith("\nWords per second: 1.23\n")
