import csv
import html
import io
import itertools
import json
import os
import re
import shutil
import subprocess
import unicodedata
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_pnma.cli.label_outputs import Output
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Sentence
from modeling_pnma.views.html import html_page, sentence_html
from modeling_pnma.views.terminal import write_terminal

MARKUP = '"><img src=x onerror="document.title=1"><script>document.title=1</script>&amp;'


def sale():
    return Sentence(
        ["The", "baker", "has", "sold", "two", "loaves", "."],
        [
            Frame(2, "have.01"),
            Frame(3, "sell.01", [Argument("ARG0", (0, 2), 0.987, "seller"), Argument("ARG1", (4, 6))], score=0.5),
        ],
        offsets=[(10, 13), (14, 19), (20, 23), (24, 28), (29, 32), (33, 39), (39, 40)],
        text="The baker has sold two\rloaves.",
    )


def heads():
    roles = [("A0", 0), ("A1", 0), ("AM-TMP", 1), ("A2", 2), ("A1", 4), ("AM-MNR", 5)]
    arguments = [Argument(role, (word, word + 1), 0.9) for role, word in roles]
    return Sentence(["面包师傅", "I", "WWWWWWWWWWWWWWWW", "a", "🙂", "."], [Frame(2, None, arguments)], "heads")


def made_of(text, style="spans"):
    return Sentence([text, text], [Frame(1, text, [Argument(text, (0, 1), 0.5, text)])], style)


@st.composite
def sentences(draw):
    """Any text anywhere, and spans that may overlap each other and the predicate."""
    text = st.text(st.characters() | st.sampled_from('<&"\x1b\x9b\r\u202e\ud800'), max_size=4)
    words = draw(st.lists(text, min_size=1, max_size=5))
    positions = st.integers(0, len(words) - 1)
    ranges = st.tuples(positions, positions).map(lambda pair: (min(pair), max(pair) + 1))
    arguments = st.builds(Argument, text.map("R{}".format), ranges, st.just(0.5), st.none() | text)
    frames = st.builds(Frame, positions, st.none() | text, st.lists(arguments, max_size=4, unique_by=lambda a: a.words))
    return Sentence(words, draw(st.lists(frames, max_size=2)), draw(st.sampled_from(["spans", "heads"])))


def written(write, sentences, **options):
    stream = io.StringIO()
    write(sentences, stream, **options)
    return stream.getvalue()


def csv_rows(sentences):
    model = SimpleNamespace(config=SimpleNamespace(roles=[]))
    text = written(Output(None, "csv", "").write, iter(sentences), model=model, sources=[], report=None)
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_allennlp_shape():
    exported = sale().to_allennlp()
    assert exported["words"] == sale().words and len(exported["verbs"]) == 2
    assert exported["verbs"][1] == {
        "verb": "sold",
        "description": "[ARG0: The baker] has [V: sold] [ARG1: two loaves] .",
        "tags": ["B-ARG0", "I-ARG0", "O", "B-V", "B-ARG1", "I-ARG1", "O"],
    }


def test_allennlp_keeps_neighbours_of_one_role_apart():
    frame = Frame(0, arguments=[Argument("ARGM-TMP", (1, 2)), Argument("ARGM-TMP", (2, 4))])
    (verb,) = Sentence(["Come", "today", "at", "six"], [frame]).to_allennlp()["verbs"]
    assert verb["description"] == "[V: Come] [ARGM-TMP: today] [ARGM-TMP: at six]"


def test_terminal_hides_frames_without_arguments():
    plain = written(write_terminal, [sale(), Sentence(["Hello"])], colour=False)
    assert plain == (
        "The baker has sold two loaves.\n"
        "  sold  (sell.01, 0.50)\n"
        "    ARG0  The baker  (seller, 0.99)\n"
        "    ARG1  two loaves\n\n"
        "Hello\n\n"
    )
    coloured = written(write_terminal, [sale(), Sentence(["Hello"])], colour=True)
    assert coloured != plain == re.sub(r"\x1b\[[\d;]+m", "", coloured)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(sentences())
def test_any_sentence_is_shown_whole_and_inert(sentence):
    count = sum(len(frame.arguments) for frame in sentence.frames)
    terminal = written(write_terminal, [sentence], colour=False).replace("\n", "")
    assert not any(unicodedata.category(character) in ("Cc", "Cs") or character == "\u202e" for character in terminal)
    fragment = re.sub("[\ufffe\uffff]", "", sentence_html(sentence))  # HTML allows these two and XML does not
    root = ElementTree.fromstring(f"<root>{fragment}</root>")
    assert sum(label.text.startswith("R") for label in root.iter("b")) == count
    assert len(csv_rows([sentence])) == count


def test_csv_has_one_row_per_argument():
    first, second = csv_rows([Sentence(["Hello"]), sale()])
    assert first == {
        "sentence": "1",
        "predicate": "3",
        "predicate_text": "sold",
        "roleset": "sell.01",
        "role": "ARG0",
        "description": "seller",
        "text": "The baker",
        "word_start": "0",
        "word_end": "2",
        "start": "10",
        "end": "19",
        "score": "0.987",
        "sentence_text": "The baker has sold two\rloaves.",
        "head": "",
    }
    assert (second["text"], second["score"]) == ("two\rloaves", "")


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", " =1"])
def test_csv_formulas_stay_text(formula):
    (row,) = csv_rows([made_of(formula)])
    assert {row[column] for column in ("predicate_text", "roleset", "role", "description", "text")} == {f"'{formula}"}
    assert row["sentence_text"].startswith("'")


def test_page_streams():
    assert "baker" in list(itertools.islice(html_page(itertools.repeat(sale())), 3))[-1]


MEASURE = """<script>
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [spans, arcs, ...hostile] = all(".pnma");
const box = element => element.getBoundingClientRect().toJSON();
document.body.textContent = JSON.stringify({
  title: document.title,
  active: all("img, script").length,
  hostile: hostile.map(sentence => sentence.textContent),
  highlights: all(".pnma-span", spans).map(span => [span.innerText, getComputedStyle(span).backgroundColor]),
  picture: box(arcs.querySelector("svg")),
  words: all("svg > text", arcs).map(box),
  labels: all("g > text", arcs).map(label => label.textContent),
  arcs: all("path", arcs).map(box),
  sideways: document.documentElement.scrollWidth > innerWidth,
});
</script>"""


def test_page_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("chromium is not on PATH")
    page = tmp_path / "page.html"
    shown = [sale(), heads(), made_of(MARKUP), made_of(MARKUP, "heads"), made_of("x" * 500)]
    page.write_text("".join(html_page(shown)) + MEASURE, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.run([chromium, *flags, page.as_uri()], capture_output=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body[^>]*>(.*)</body>", dom.decode(), re.DOTALL)[1]))

    assert (seen["title"], seen["active"], seen["sideways"]) == ("Semantic roles", 1, False)
    assert all(MARKUP in text for text in seen["hostile"][:2])
    texts, colours = zip(*seen["highlights"], strict=True)
    assert texts == ("has V", "The baker ARG0 seller · 0.99", "sold V", "two loaves ARG1")
    assert len(set(colours)) == 3

    assert seen["labels"] == ["A0 A1", "AM-TMP", "V A2", "A1", "AM-MNR"]
    assert all(left["right"] < right["left"] for left, right in itertools.pairwise(seen["words"]))
    centres = [(word["left"] + word["right"]) / 2 for word in seen["words"]]
    for arc, head in zip(seen["arcs"], [0, 1, 4, 5], strict=True):
        assert [arc["left"], arc["right"]] == pytest.approx(sorted([centres[2], centres[head]]), abs=6)
        assert arc["top"] >= seen["picture"]["top"]


def test_arcs_of_a_long_sentence_come_with_a_few_words_around_them():
    sentence = Sentence(list("abcdefghijklmnop"), [Frame(13, arguments=[Argument("A0", (11, 12))])], "heads")
    picture = ElementTree.fromstring(f"<root>{sentence_html(sentence)}</root>").find(".//svg")
    assert "".join(word.text for word in picture.findall("text")) == "…ijklmnop"
