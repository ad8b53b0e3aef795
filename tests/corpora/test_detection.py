"""Prose and tables are never taken for a corpus, nor an annotated file for plain input."""

import random

import pytest
from corpus_files import COLUMN_FORMATS, read_text, sample_text, save

from dataset_scripts import UnknownFormatError, read_sentences
from dataset_scripts.formats.detection import detect_format
from modeling_pnma import PnmaError

VOCABULARY = [
    "the",
    "oven",
    "is",
    "hot",
    "and",
    "Zoë",
    "sold",
    "2",
    "10",
    "0",
    "1",
    "loaves",
    ",",
    ".",
    "-",
    "*",
    "Y",
    "V",
    "A1",
    "S",
    "(see",
    "note*)",
    "(p<.05*)",
    "[1]",
    "[Note:",
    "later]",
    "3.50",
]


def is_left_as_plain(text, name="notes.txt"):
    try:
        detect_format(text.splitlines(keepends=True), name)
    except UnknownFormatError:
        return True
    return False


def test_prose_is_no_corpus():
    rng = random.Random(0)
    for _ in range(400):
        opening = rng.choice(["", "", "- ", "[{}] ", "* ", "{} ", "{}. ", "{}\t", "Ann 12 {} "])
        ending = rng.choice(["", ".", " -", " -", "\t-", " *", " (sic*)", " - -"])
        length = rng.choice([1, 2, 5, 8, 12, None])
        lines = [
            opening.format(number) + " ".join(rng.choices(VOCABULARY[:10], k=length or rng.randint(1, 15))) + ending
            for number in range(1, rng.randint(2, 12))
        ]
        lines[-1] += " " + " ".join(rng.choices(VOCABULARY, k=rng.choice([0, 8])))
        text = rng.choice(["\n", "\n\n"]).join(lines)
        assert is_left_as_plain(text), text


def test_a_table_is_no_corpus():
    rng = random.Random(0)
    kinds = [
        ["0", "1", "2", "17"],
        ["0", "1"],
        ["-", "+"],
        ["-"],
        ["Y", "N"],
        ["rye", "wheat"],
        ["It was stale."],
        ["3.50"],
    ]
    for _ in range(600):
        columns = rng.choices(kinds, k=rng.randint(1, 15))
        rows = [[str(number), *map(rng.choice, columns)] for number in range(1, rng.randint(2, 9))]
        first = rng.choice([0, 1])
        header = rng.choice([[], [[f"c{index}" for index in range(len(columns) + 1)]]])
        separator = rng.choice("\t\t,; ")
        text = "\n".join(separator.join(row[first:]) for row in header + rows)
        assert is_left_as_plain(text, "table.tsv"), text


def test_prose_that_quotes_a_format_is_prose():
    assert is_left_as_plain("Write a lesson like this:\n\n[V: Go] home .\n\nA column has (V*)\nand so on -\nand on.\n")


def test_json_lines_under_a_title_reach_their_reader(tmp_path):
    with pytest.raises(PnmaError, match="corpus:1: not one JSON object"):
        read_text(tmp_path, "My corrections\n" + sample_text("jsonl"))


def test_a_name_is_evidence_too(tmp_path):
    text = "Dough -\nrose rise\n. -\n"
    assert is_left_as_plain(text)
    assert next(read_sentences(save(tmp_path / "test.conll05", text))).predicates == [1]


@pytest.mark.parametrize("format", [format for format in COLUMN_FORMATS if not format.startswith("up2")])
@pytest.mark.parametrize("separator", ",;")
def test_a_corpus_saved_with_another_separator_is_not_plain(format, separator, tmp_path):
    text = "\n".join(
        line if line.startswith("# ") else separator.join(line.split()) for line in sample_text(format).split("\n")
    )
    with pytest.raises(PnmaError, match="columns of roles in a layout that is not read"):
        read_text(tmp_path, text)


def conllu(deps, misc):
    plain = "1\tHei\thei\tINTJ\t_\t_\t0\troot\t_\tGloss=A1\n\n" * 600
    return f"{plain}1\tKissa\tkissa\tNOUN\t_\t_\t0\troot\t{deps}\t{misc}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (conllu("2:PBArg_0", "_"), ":1201: .*Finnish PropBank's layout"),
        (conllu("_", "SpaceAfter=No|PBSENSE=juoda.1"), ":1201: .*Finnish PropBank's layout"),
        (conllu("drink.01", "_"), "global.columns"),
        (conllu("_", "A0:1|A1:3"), "looks like a role"),
        (conllu("2:nsubj|2:ARG0", "_"), "looks like a role"),
        (sample_text("up2").partition("\n")[2], "role"),
        ("# global.columns = ID FORM SEM:ROLES\n1\tGo\t_\n", "has SEM:ROLES"),
        ("Zoë B-ARG0\nbakes B-V\n. O\n", "BIO tags"),
    ],
    ids=range(8),
)
def test_roles_that_are_not_read_are_refused(text, cause, tmp_path):
    with pytest.raises(PnmaError, match=cause) as caught:
        read_text(tmp_path, text)
    assert not isinstance(caught.value, UnknownFormatError)
