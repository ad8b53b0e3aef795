import csv
import io
import re
import unicodedata
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_pnma.cli.label_outputs import Output
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Origin, Sentence
from modeling_pnma.views.terminal import write_terminal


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


def made_of(text):
    return Sentence([text, text], [Frame(1, text, [Argument(text, (0, 1), 0.5, text)])])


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


def test_terminal_names_each_record_once_and_gives_notices():
    first, second = Origin("a.csv", 2, "csv", {"id": "007", "source": "AP"}, 0), Origin("a.csv", 3, "csv", {}, 1)
    shown = [Sentence(["A"], origin=first), Sentence(["B"], origin=first), Sentence(["C"], origin=second, notice="why")]
    assert written(write_terminal, shown, colour=False) == (
        "a.csv, record 0 · id: 007 · input_source: AP\nA\n\nB\n\na.csv, record 1\nC\n  (no frames: why)\n\n"
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(sentences())
def test_any_sentence_is_shown_whole_and_inert(sentence):
    count = sum(len(frame.arguments) for frame in sentence.frames)
    terminal = written(write_terminal, [sentence], colour=False).replace("\n", "")
    assert not any(unicodedata.category(character) in ("Cc", "Cs") or character == "\u202e" for character in terminal)
    fragment = re.sub("[\ufffe\uffff]", "", sentence._repr_html_())  # HTML allows these two and XML does not
    root = ElementTree.fromstring(f"<root>{fragment}</root>")
    assert len(list(root.iter("dd"))) == count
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


def test_arcs_of_a_long_sentence_come_with_a_few_words_around_them():
    sentence = Sentence(list("abcdefghijklmnop"), [Frame(13, arguments=[Argument("A0", (11, 12))])], "heads")
    picture = ElementTree.fromstring(f"<root>{sentence._repr_html_()}</root>").find(".//svg")
    assert "".join(word.text for word in picture.findall("text")) == "…ijklmnop"
