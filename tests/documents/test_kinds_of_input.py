"""Text, web pages, corpora and folders, and the files that are refused."""

import io
import zipfile

import pytest

from dataset_scripts.inputs import Source
from modeling_pnma.documents import read_input
from modeling_pnma.errors import PnmaError
from modeling_pnma.text.splitting import Splitter


def read(name, content, **options):
    content = content.encode() if isinstance(content, str) else content
    return list(read_input(Source(name, content=content), Splitter(), **options))


@pytest.mark.parametrize(
    "text",
    [
        "Well, we left.\nThen, they came.\nSo, it ended.\n",
        "Well,we left.\n",
        "It cost 1,000 euros.\nHe paid 2,500 of them.\n",
        '"Go," she said.\n"No," he said.\n',
        "\tThe first began.\n\tThe second followed.\n",
        "She came; he left.\nIt rained; we stayed.\n",
        "Dear Kim,\nThanks for the text,\nLove, Pat\n",
        "Voice, text, video\nAll of them failed, sadly, at noon.\nNobody knew why.\n",
        "[1] Kim sold bread.\n",
        "PAR1 binds the receptor.\n",
    ],
)
def test_prose_is_no_table(text):
    sentences = read("a.txt", text)
    assert {sentence.origin.format for sentence in sentences} == {"text"}
    assert "".join(word for sentence in sentences for word in sentence.words) == "".join(text.split())


def test_the_format_can_be_named():
    assert read("a.csv", "id,text\n1,Go\n", format="text")[0].words[0] == "id"
    with pytest.raises(PnmaError, match="unknown format 'xls'"):
        read("a.csv", "", format="xls")


def test_in_a_text_file_the_record_is_the_line():
    sentences = read("a.txt", "\ufeffWe left. They\r\nstayed.\r\n\r\nIt rained.")
    assert [(s.origin.record, s.offsets[0][0]) for s in sentences] == [(0, 0), (0, 9), (3, 23)]


@pytest.mark.parametrize("name", ["a.html", "upload"])
def test_a_page_gives_the_text_that_a_browser_shows(name):
    page = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>Mill news</title><style>p {}</style>
    <script>if (a < b) go("<p>")</script></head><body><h1>Fire</h1><p>The <b>m</b>ill
       burnt<!-- not --> down<p hidden>Secret <i>too</i></p><ul><li>Zoë &amp; Al fled<li>I typed &lt;b&gt;</ul>
    <table><tr><td>one<td>two</table>dogs bark<br>cats purr"""
    assert [sentence.text for sentence in read(name, page)] == [
        *("Mill news", "Fire", "The mill burnt down", "Zoë & Al fled", "I typed <b>"),
        *("one", "two", "dogs bark", "cats purr"),
    ]


def test_a_saved_page_with_a_menu_footnotes_and_a_hidden_banner():
    page = """<nav><a>Home</a><a><b>World</b></a></nav><div style="top:0; DISPLAY: none"><p>Accept cookies.</div>
    <p>Two <a>mill</a>s burnt.<sup><a>[1]</a></sup><sup><a>[2]</a></sup> Neigh&shy;bours fled."""
    assert [s.text for s in read("a.html", page)] == ["Home World", "Two mills burnt.[1][2]", "Neighbours fled."]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl", "a.html"])
def test_an_empty_file_has_no_sentences(name):
    assert read(name, "") == read(name, "\n \n") == []


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", "Kim left.")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "a PDF"),
        ("a.txt", b"%PDF-1.4\n1 0 obj", "a PDF"),
        ("a.DOCX", zipped(), "a Word"),
        ("a.xlsx", zipped(), "an Excel"),
        ("a.csv", zipped(), "Word or Excel"),
        ("a.txt", rb"{\rtf1 Kim left.}", "word processor"),
        ("a.tsv", "id\ttext".encode("utf-16"), "UTF-16"),
        ("a", bytes(range(60)) * 9, "binary"),
        ("a", b"<?xml version='1.0'?><a>Kim left.</a>", "XML"),
    ],
    ids=range(9),
)
def test_other_files_are_refused_by_name(name, content, kind):
    with pytest.raises(PnmaError, match=f"^{name}: this is .*{kind}"):
        read(name, content)


def test_a_folder_of_all_kinds(tmp_path):
    files = {
        "a.csv": "id,text\n07,Kim left. Pat stayed.\n08,\n",
        "b.html": "<p>It rained.",
        "c.json": '[{"words": ["Go"]}, {"words": ["Stop"], "source": "x.csv", "record": 5}]',
        "d.txt": "[ARG0: She] [V: left] .\n",
        "e.pdf": "%PDF-1.4",
        "README.md": "About these files.",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found = [(sentence.words[:1], *sentence.origin.columns().values()) for sentence in read_input(tmp_path, Splitter())]
    a, b, c, d = (str(tmp_path / name) for name in list(files)[:4])
    assert found == [
        *((["Kim"], "07", a, 0), (["Pat"], "07", a, 0), ([], "08", a, 1), (["It"], b, 0)),
        *((["Go"], c, 0), (["Stop"], "x.csv", 5), (["She"], d, 0)),
    ]
