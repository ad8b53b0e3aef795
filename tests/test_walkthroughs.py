"""The pages on events and on AllenNLP, run as printed with the starter."""

import re
import shlex
import shutil
from pathlib import Path

import pandas
import pytest
from toy import pnma

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def run_page(starter, tmp_path, monkeypatch, capsys):
    """Runs a page's examples, compares each one's output with the block below it, and returns their variables."""
    shutil.copytree(DOCS / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("modeling_pnma.STARTER", starter)

    def run(page):
        variables = {}
        for language, text in blocks(page):
            if language == "python":
                exec(text, variables)
            elif language == "sh":
                pnma(*shlex.split(text.removeprefix("pnma ")))
            else:
                assert capsys.readouterr().out == text
        return variables

    return run


def test_from_a_csv_to_each_years_events(run_page):
    variables = run_page("events.md")
    assert variables["ranked"].groupby("year").head(10)["year"].value_counts().to_dict() == {2022: 10, 2023: 10}
    written, columns = pandas.read_parquet("events.parquet"), ["id", "record", "predicate", "negated", "ARG0_head"]
    assert written[columns].equals(variables["events"][columns])
    assert "Who does what to whom" in Path("news.html").read_text(encoding="utf-8")


def test_moving_from_allennlp(run_page):
    assert len(run_page("allennlp.md")["result"]["words"]) == 13
