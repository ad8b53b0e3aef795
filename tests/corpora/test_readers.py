import re
import subprocess
import sys

import pytest
from corpus_files import COLUMN_FORMATS, SAMPLES, read_text, roles, sample, sample_text

from dataset_scripts import FORMATS, UnknownFormatError, has_words, read_sentences, require_words
from modeling_pnma import PnmaError

WORDS = ["Zoë", "wants", "to", "heat", "up", "oven", "#", "2", "."]


def test_importing_loads_no_large_library():
    check = "import sys, dataset_scripts; sys.exit(bool({'numpy', 'torch', 'datasets'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("format", FORMATS)
def test_content_tells_the_format(format, tmp_path):
    sentences = read_text(tmp_path, sample_text(format))
    assert {sentence.origin.format for sentence in sentences} == {format}
    assert sentences == list(read_sentences(SAMPLES[format], format))


@pytest.mark.parametrize(
    ("format", "roleset", "lines"),
    [
        ("propbank", "heat_up.02", [1, 11, 15]),
        ("conll2005", "heat.02", [1, 11, 15]),
        ("conll2012", "heat.02", [2, 12, 18]),
    ],
)
def test_spans(format, roleset, lines):
    first, symbols, last = sentences = sample(format)
    assert (first.words, first.style, first.coverage, first.lemmas) == (WORDS, "spans", "full", None)
    assert first.pos == ["NNP", "VBZ", "TO", "VB", "RP", "NN", "SYM", "CD", "."]
    want, heat = first.frames
    assert (want.predicate, want.lemma, want.roleset, want.predicate_words) == (1, "want", "want.01", None)
    assert (heat.predicate, heat.lemma, heat.roleset, heat.predicate_words) == (3, "heat", roleset, (3, 5))
    assert roles(want) == [("ARG0", 0, 1), ("ARG1", 2, 8)]
    assert roles(heat) == [("ARG0", 0, 1), ("ARG1", 5, 8)]
    assert heat.arguments[1].text == "oven # 2"
    assert (symbols.words, symbols.frames, symbols.coverage) == (["*", "_", "-"], [], "full")
    assert roles(last.frames[0]) == [("ARG1", 0, 1)]
    assert [sentence.origin.line for sentence in sentences] == lines


def test_conll2009():
    first, symbols, last = sample("conll2009")
    assert (first.words, first.style) == (WORDS, "heads")
    assert (first.lemmas[0], first.pos[3]) == ("zoë", "NN"), "the predicted columns, not the gold ones"
    assert roles(first.frames[1]) == [("A0", 0, 1), ("A2", 0, 1), ("A1", 5, 6)]
    assert symbols.words == symbols.lemmas == ["*", "_", "-"]
    assert (last.frames[0].predicate, roles(last.frames[0])) == (1, [("A1", 0, 1), ("A0", 1, 2)])


def test_conll2009_with_dashes_for_blanks(tmp_path):
    text = "1 猫 猫 猫 NN NN - - 2 2 SBJ SBJ - - A0\n2 睡 睡 睡 VV VV - - 0 0 ROOT ROOT Y 睡.01 -\n"
    [sentence] = read_text(tmp_path, text)
    assert [(frame.roleset, roles(frame)) for frame in sentence.frames] == [("睡.01", [("A0", 0, 1)])]


def test_universal_propositions():
    first, symbols, unannotated = sample("up-english")
    assert (first.words, first.pos[0], first.lemmas[1]) == (WORDS, "NNP", "want")
    assert (first.frames[1].predicate_words, roles(first.frames[1])) == ((3, 5), [("ARG0", 0, 1), ("ARG1", 5, 6)])
    assert (symbols.coverage, unannotated.coverage) == ("full", "none")
    german, greeting = sample("up")
    assert german.words == ["Zoë", "backt", "in", "dem", "Ofen"]
    [bake] = german.frames
    assert (bake.lemma, bake.roleset, roles(bake)) == ("backen", "bake.01", [("A0", 0, 1), ("AM-LOC", 4, 5)])
    assert (greeting.frames, greeting.coverage) == ([], "full")


def test_named_closers_nesting_and_a_second_verb(tmp_path):
    text = "She - (A0*A0)\nput put (A1(V*)\nit - *A1)\noff - (V*V)\n"
    [frame] = read_text(tmp_path, text)[0].frames
    assert (frame.roleset, frame.verb_range) == (None, (1, 2))
    assert roles(frame) == [("A0", 0, 1), ("A1", 1, 3), ("C-V", 3, 4)]


def test_a_conll2005_file_may_begin_with_a_brace_or_a_hash(tmp_path):
    for word in ("{", "#"):
        assert read_text(tmp_path, f"{word} - *\nGo go (V*)\n")[0].words == [word, "Go"]


@pytest.mark.parametrize("width", [12, 13, 14])
def test_conll2009_test_input(width, tmp_path):
    rows = [[*line.split("\t")[:13], "_"][:width] if line else [] for line in sample_text("conll2009").split("\n")]
    first = read_text(tmp_path, "\n".join(map("\t".join, rows)))[0]
    assert (first.words, first.coverage, first.origin.format) == (WORDS, "none", "conll2009")
    predicates = [(frame.predicate, frame.roleset, frame.arguments) for frame in first.frames]
    assert predicates == ([] if width == 12 else [(1, None, []), (3, None, [])])


def test_plain_conllu(tmp_path):
    text = "1\tNew York\tNew York\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tsleeps\tsleep\tVERB\t_\t_\t0\troot\t_\t_\n"
    [sentence] = read_text(tmp_path, text)
    assert (sentence.words, sentence.pos, sentence.coverage) == (["New York", "sleeps"], ["PROPN", "VERB"], "none")


def test_blank_role_columns(tmp_path):
    [sentence] = read_text(tmp_path, "Dough - *\nrose rise *\n", "conll2005")
    assert [(frame.predicate, frame.arguments) for frame in sentence.frames] == [(1, [])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("doc 0 0 [WORD] VB * go go.01 (V*)\n", "unfilled skeleton"), ("-  (A0*)\ngo (V*)\n", r"\.words file")],
)
def test_files_without_words_are_read_but_are_no_model_input(text, cause, tmp_path):
    [sentence] = read_text(tmp_path, "\n" + text)
    assert sentence.frames[0].lemma == "go"
    assert not has_words(sentence)
    with pytest.raises(PnmaError, match=f"corpus:2: .*{cause}"):
        require_words(sentence)
    require_words(sample("propbank")[0])


SAVINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "more blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n \n\n") + "\n\n",
    "trailing tabs": lambda text: text.replace("\n", "\t\t\n"),
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "spaces": lambda text: text.replace("\t", "   "),
    "tabs": lambda text: re.sub(" +", "\t", text),
    "padded tabs": lambda text: text.replace("\t", " \t "),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("saving", SAVINGS)
def test_how_a_file_was_saved_does_not_matter(format, saving, tmp_path):
    assert read_text(tmp_path, SAVINGS[saving](sample_text(format))) == sample(format)


@pytest.mark.parametrize(
    ("format", "line", "old", "new", "message"),
    [
        ("propbank", 15, "(ARG1*)", "(ARG1*", "15: unclosed bracket: (ARG1"),
        ("propbank", 15, "(ARG1*)", "*)", "15: *) closes a bracket that was never opened"),
        ("propbank", 15, "(ARG1*)", "(ARG1*ARG0)", "15: (ARG1*ARG0) closes the bracket of ARG1"),
        ("propbank", 15, "(ARG1*)", "ARG1", "15: 'ARG1' stands where a bracket"),
        ("propbank", 1, "NNP", "", "1: ragged columns: 9 here, but 10 on line 2"),
        ("propbank", 16, "rise  rise.01", "- -", "15: predicates and role columns disagree: 0 against 1"),
        ("propbank", 16, "2  1", "2  0", "16: word 0 follows word 0"),
        ("propbank", 13, "bakery", "\nbakery", "14: the sentence begins at word 2"),
        ("conll2005", 17, "-   -", "01 stop", "15: predicates and role columns disagree: 2 against 1"),
        ("conll2012", 18, "(ARG1*)", "(ARG1*", "18: unclosed bracket"),
        ("conll2009", 3, "3\t", "4\t", "3: the line begins with '4', where word 3 is due"),
        ("conll2009", 2, "Y", "yes", "2: 'yes' stands where Y or _"),
        ("conll2009", 1, "A0|A2", "A0|", "1: 'A0|' stands where a role"),
        ("conll2009", 1, "A0|A2", "A0\0", r"1: 'A0\x00' stands where a role"),
        ("conll2009", 1, "zoë", "", "1: column 4 is empty"),
        ("conll2009", 11, "ROOT\t_\t_", "ROOT\tY\tstar.01", "11: predicates and role columns disagree: this sentence"),
        ("up-english", 8, "4\t_\t_\t_", "4\t_\tARG1\t_", "8: 5.1 is a range or an empty node"),
        ("up-english", 1, "sent_id = 1", "propbank = no-up", "3: the sentence has roles"),
        ("up", 7, "\tAM-LOC", "", "7: ragged columns: 10 here"),
    ],
)
def test_damage_gives_file_line_and_cause(format, line, old, new, message, tmp_path):
    lines = sample_text(format).split("\n")
    assert old in lines[line - 1]
    lines[line - 1] = lines[line - 1].replace(old, new)
    with pytest.raises(PnmaError, match=re.escape(f"{tmp_path / 'corpus'}:{message}")):
        read_text(tmp_path, "\n".join(lines))


@pytest.mark.parametrize("format", COLUMN_FORMATS)
def test_a_missing_blank_line_is_noticed(format, tmp_path):
    with pytest.raises(PnmaError, match=r"corpus:\d+: "):
        read_text(tmp_path, sample_text(format).replace("\n\n", "\n", 1))


def test_swapped_role_columns_are_noticed(tmp_path):
    with pytest.raises(PnmaError, match="not in the order of their predicates"):
        read_text(tmp_path, "Go go * (V*)\nsee see (V*) *\n")


@pytest.mark.parametrize("text", ["The baker sold two loaves.\nShe left.\n", "The DT\nbaker NN\n", "# a comment\n"])
def test_other_text_is_no_corpus(text, tmp_path):
    with pytest.raises(UnknownFormatError, match=r"corpus:1: .*--format"):
        read_text(tmp_path, text)


def test_an_ambiguous_file_is_not_guessed(tmp_path):
    text = "2 Go _ _ _ _ _ _ _ _ _ _ _ _\n"  # Three formats have this shape, and none begins at word 2.
    with pytest.raises(PnmaError, match=r"could be .* or .*--format"):
        read_text(tmp_path, text)


@pytest.mark.parametrize(
    ("given", "named"),
    [(a, b) for a in FORMATS for b in FORMATS if b not in (a, f"{a}-spans", "conll2005", "brackets")],
)
def test_naming_the_wrong_format_is_an_error(given, named):
    with pytest.raises(PnmaError, match=r":\d+: "):
        list(read_sentences(SAMPLES[given], named))


def test_an_unknown_format_name_lists_the_known():
    with pytest.raises(PnmaError, match="conll2005, conll2008, conll2009"):
        read_sentences(SAMPLES["up"], "conll")
