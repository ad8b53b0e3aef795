from dataclasses import replace

import pytest
from corpus_files import COLUMN_FORMATS, cells, read_text, roles, sample, sample_text, written

from modeling_pnma import Argument, Frame, PnmaError, Sentence

HEAD_FORMATS = ["conll2008", "conll2009", "up", "up-english", "up2"]


def style_of(format):
    return "heads" if format in HEAD_FORMATS else "spans"


def she_left(format, word="She", role="A0", **fields):
    return Sentence([word, "left"], [Frame(1, arguments=[Argument(role, (0, 1))], **fields)], style_of(format))


@pytest.mark.parametrize("format", COLUMN_FORMATS)
def test_reading_then_writing_gives_every_cell_back(format):
    assert cells(written(sample(format), format)) == cells(sample_text(format))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("conll2005", "She - - - (A0*)\nleft - XX left (V*)"),
        ("props", "- (A0*)\nleft (V*)"),
        ("words", "She\nleft"),
        ("propbank", "document 0 0 She - * - - (A0*)\ndocument 0 1 left - * left left.XX (V*)"),
        (
            "conll2012",
            "#begin document (document); part 000\n"
            "document 0 0 She - * - - - - * (A0*) -\ndocument 0 1 left - * left XX - - * (V*) -\n#end document",
        ),
        ("conll2009", "1 She _ _ _ _ _ _ _ _ _ _ _ _ A0\n2 left _ _ _ _ _ _ _ _ _ _ Y _ _"),
        ("up", "1 She _ _ _ _ _ _ _ _ A0\n2 left _ _ _ _ _ _ Y _ _"),
        ("up-english", "1 She _ _ _ _ _ _ _ _ _ A0\n2 left _ _ _ _ _ _ _ _ left.XX V"),
    ],
)
def test_model_output_with_neither_origin_nor_roleset(format, text):
    assert cells(written([she_left(format)], format)) == cells(text)


@pytest.mark.parametrize(
    ("format", "kept"),
    [("conll2005", 4), ("conll2009", 12), ("conll2012", 6), ("propbank", 6), ("up", 8), ("up-english", 10)],
)
def test_labelling_keeps_the_other_columns(format, kept, tmp_path):
    frames = [Frame(0, "new.07", [Argument("ARG4", (1, 2))])]
    text = written([sentence.with_frames(frames, style_of(format)) for sentence in sample(format)], format)
    original = cells(sample_text(format).replace("# propbank = no-up\n", ""))
    assert [row[:kept] for row in cells(text)] == [row[:kept] for row in original]
    if format == "conll2012":
        assert [(row[8:11], row[-1]) for row in cells(text)] == [(row[8:11], row[-1]) for row in original]
    for sentence in read_text(tmp_path, text):
        assert sentence.coverage == "full"
        assert [(frame.roleset, roles(frame)) for frame in sentence.frames] == [("new.07", [("ARG4", 1, 2)])]


@pytest.mark.parametrize(
    ("text", "labelled"),
    [
        ("1 Go go go VB VB _ _ 0 0 ROOT ROOT Y", "1 Go go go VB VB _ _ 0 0 ROOT ROOT Y go.01 _"),
        ("1 Go go VERB VB _ 0 root _ SpaceAfter=No", "1 Go go VERB VB _ 0 root _ SpaceAfter=No go.01 V"),
    ],
)
def test_labelling_input_without_role_columns(text, labelled, tmp_path):
    [sentence] = read_text(tmp_path, text)
    format = sentence.origin.format
    assert written([sentence], format).split()[: len(text.split())] == text.split()
    assert written([sentence.with_frames([Frame(0, "go.01")], "heads")], format).split() == labelled.split()


@pytest.mark.parametrize("format", [format for format in COLUMN_FORMATS if format != "conll2005"])
def test_a_sentence_left_unlabelled_says_so(format, tmp_path):
    first = sample(format)[0]
    skipped = [replace(first, frames=[], coverage="none"), Sentence(["Hello"], coverage="none"), first]
    assert [s.coverage for s in read_text(tmp_path, written(skipped, format))] == ["none", "none", "full"]


def test_columns_of_the_same_meaning_are_carried_between_formats():
    as_2009 = cells(written(sample("up"), "conll2009"))
    assert " ".join(as_2009[0]) == "1 Zoë Zoë Zoë NE NE Case=Nom _ 2 _ nsubj _ _ _ A0"
    as_english = written(sample("up"), "up-english")
    assert "# sent_id 1\n" in as_english
    assert "\n3-4\tim\t" in as_english
    assert cells(written(sample("conll2012"), "propbank"))[8][:6] == ["bakery", "0", "8", ".", ".", "*))"]


def test_filled_in_words_replace_a_skeleton(tmp_path):
    [skeleton] = read_text(tmp_path, "doc 3 0 [WORD] VB (TOP*) go go.01 (V*)")
    assert written([replace(skeleton, words=["Go"])], "propbank") == "doc\t3\t0\tGo\tVB\t(TOP*)\tgo\tgo.01\t(V*)\n\n"


@pytest.mark.parametrize("format", COLUMN_FORMATS)
def test_what_a_column_cannot_hold_is_refused(format):
    other_style = "spans" if format in HEAD_FORMATS else "heads"
    cases = [
        (replace(she_left(format), style=other_style), f"style is {other_style}"),
        (replace(she_left(format), coverage="partial"), "only some predicates"),
        (Sentence([], style=style_of(format)), "no words"),
        (Sentence(["a"], [Frame(1)], style_of(format)), "predicate 1 is not among"),
        *((she_left(format, word), "cannot hold") for word in ["", " ", " a", "a\tb", "a\nb", "a\rb"]),
        *((she_left(format, role=role), "cannot hold the role") for role in ["", "_", "A 0", "A|B", "A(", "A*"]),
    ]
    for sentence, cause in cases:
        with pytest.raises(PnmaError, match=f"^sentence 2: cannot be written as {format}: .*{cause}"):
            written([she_left(format), sentence], format)


@pytest.mark.parametrize("format", COLUMN_FORMATS)
def test_a_space_in_a_word_needs_a_format_with_tabs(format, tmp_path):
    sentence = she_left(format, "New York")
    if format in [*HEAD_FORMATS, "up2-spans"]:
        assert read_text(tmp_path, written([sentence], format))[0].words == sentence.words
    else:
        with pytest.raises(PnmaError, match="cannot hold 'New York'"):
            written([sentence], format)


def test_props_need_no_words_that_a_column_can_hold():
    assert written([she_left("props", "New York")], "props") == "-\t(A0*)\nleft\t(V*)\n\n"


def test_crossing_spans_are_refused():
    frame = Frame(0, arguments=[Argument("A0", (1, 3)), Argument("A1", (2, 4))])
    with pytest.raises(PnmaError, match="A0 and A1, which cross"):
        written([Sentence(list("abcd"), [frame])], "propbank")


@pytest.mark.parametrize(("format", "roleset"), [("conll2012", "leave"), ("conll2005", "leave.a")])
def test_a_roleset_that_would_not_read_back_is_refused(format, roleset):
    with pytest.raises(PnmaError, match=roleset):
        written([she_left(format, roleset=roleset)], format)
