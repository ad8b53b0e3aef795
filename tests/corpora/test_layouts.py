"""The layouts of particular corpora, and the faults of their official releases."""

import pytest
from corpus_files import SAMPLES, cells, read_text, roles, sample, sample_text, save, written

from dataset_scripts import has_words, read_sentences, require_words
from dataset_scripts.builders import load_corpus, sentence_from_row
from dataset_scripts.left_behind import left_behind
from dataset_scripts.scoring import score
from modeling_pnma import Argument, Frame, PnmaError


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("format", [None, "conll2005"])
def test_numbered_conll2005(first, format, tmp_path):
    blocks = [block.split("\n") for block in sample_text("conll2005").strip().split("\n\n")]
    text = "\n\n".join("\n".join(f"{n} {line}" for n, line in enumerate(block, first)) for block in blocks)
    sentences = read_text(tmp_path, text, format)
    assert sentences == sample("conll2005")
    assert cells(written(sentences, "conll2005")) == cells(text)
    with pytest.raises(PnmaError, match="corpus:4: the line begins with '9'"):
        read_text(tmp_path, text.replace(f"\n{first + 3} ", "\n9 ", 1), format)


def test_numbered_conll2005_with_lemmas(tmp_path):
    text = "1 Pães pão N M|P (S* (FCL(NP*) - - (A1*)\n2 cresceram crescer V-FIN PS *) (VP*)) 01 crescer (V*)\n"
    [sentence] = read_text(tmp_path, text)
    assert (sentence.words, sentence.lemmas, sentence.pos) == (
        ["Pães", "cresceram"],
        ["pão", "crescer"],
        ["N", "V-FIN"],
    )
    assert (sentence.frames[0].roleset, roles(sentence.frames[0])) == ("crescer.01", [("A1", 0, 1)])


def test_words_that_are_numbers_stay_words(tmp_path):
    sentences = read_text(tmp_path, "1 CD -\n2 CD -\n\nGo VB go (V*)\n\n1 CD -\n")
    assert [sentence.words for sentence in sentences] == [["1", "2"], ["Go"], ["1"]]


def test_conll2008():
    sells, greeting, _ = sample("conll2008")
    assert (sells.words, sells.pos[2], sells.style) == (["Zoë", "sells", "stone", "-", "baked", "rolls"], "NN", "heads")
    assert [(frame.roleset, roles(frame)) for frame in sells.frames] == [
        ("sell.01", [("A0", 0, 1), ("A1", 5, 6)]),
        ("bake.01", [("AM-MNR", 2, 3), ("A1", 5, 6)]),
    ]
    assert (greeting.frames, greeting.coverage) == ([], "full")


@pytest.mark.parametrize("prefix", ["UP:", "GOLD:", ""])
def test_universal_propositions_2(prefix, tmp_path):
    text = sample_text("up2").replace("UP:", prefix).replace(" FORM", " STANZA:FORM")
    bakes, greeting = read_text(tmp_path, text)
    assert (bakes.words, bakes.style, bakes.frames[0].roleset) == (
        ["Zoë", "backt", "in", "dem", "Ofen"],
        "heads",
        "bake.01",
    )
    assert roles(bakes.frames[0]) == [("A0", 0, 1), ("AM-LOC", 4, 5)]
    assert (greeting.frames, greeting.coverage) == ([], "full")


def test_its_spans_come_with_their_heads():
    sentences = list(read_sentences(SAMPLES["up2"], "up2-spans"))
    assert sentences[0].frames[0].arguments == [Argument("A0", (0, 1), head=0), Argument("AM-LOC", (2, 5), head=4)]
    assert cells(written(sentences, "up2-spans")) == cells(sample_text("up2"))


def test_new_heads_do_not_keep_the_old_spans():
    labelled = sample("up2")[0].with_frames([Frame(1, "bake.01", [Argument("A1", (0, 1))])], "heads")
    assert cells(written([labelled], "up2"))[3][-3:] == ["bake.01", "A1:1", "_"]


def test_the_slips_of_its_gold_files(tmp_path):
    rows = [
        "1\t10 000\t_\t_",
        "2\ta\t\tA0:1",
        "3\tb\tbe\tA1:1|A1:1",
        "4\tc\t\tgo.01\tA0:1",
        "5\td\trun.01\t",
        "6\te\t_\tA0:1",
    ]
    [sentence] = read_text(tmp_path, "\n".join(["# global.columns = ID FORM GOLD:PRED GOLD:ARGHEADS", *rows]))
    assert sentence.words == ["10 000", *"abcde"]
    found = [(frame.roleset, len(frame.arguments)) for frame in sentence.frames]
    assert found == [(None, 1), ("be", 1), ("go.01", 1), ("run.01", 0), (None, 1)]


def test_a_stand_off_file_is_a_skeleton(tmp_path):
    text = "# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS\n1-2\t_\t_\t_\n1\t_\t_\t_\n2\trise.01\tA1:1\tA1:1-1\n"
    [sentence] = read_text(tmp_path, text)
    assert not has_words(sentence) and roles(sentence.frames[0]) == [("A1", 0, 1)]
    assert cells(written([sentence], "up2")) == cells(text)
    with pytest.raises(PnmaError, match="corpus:3: a stand-off skeleton"):
        require_words(sentence)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("AM-LOC:5", "AM-LOC:6", "4: AM-LOC:6 is not within the sentence's 5 words"),
        ("AM-LOC:5", "AM-LOC", "4: 'A0:1|AM-LOC' stands where a list of roles"),
        ("\tNE", "\tNE\tNE", "3: 14 columns, where global.columns names 13"),
        ("= ID FORM", "= FORM ID", "3: global.columns must begin with ID"),
    ],
)
def test_damage_to_universal_propositions_2(old, new, message, tmp_path):
    with pytest.raises(PnmaError) as caught:
        read_text(tmp_path, sample_text("up2").replace(old, new))
    assert f"corpus:{message}" in str(caught.value)


def document(name, part, *sentences):
    blocks = ["".join(f"{name} {part} {n} {row}\n" for n, row in enumerate(rows)) for rows in sentences]
    return f"#begin document ({name}); part 000\n" + "\n".join(blocks) + "\n#end document\n"


RISES = ["Dough NN (TOP(S(NP*) - - - - * (ARG1*) -", "rises VBZ (VP*))) rise 01 - - * (V*) -"]
PARSED_ONLY = ["Bread NN (TOP(S(NP*) - - - - * -", "sells VBZ (VP*))) sell - 1 - * -"]
ONE_WORD = ["Mhm UH (TOP(INTJ*)) - - - A * (V*) -"]


def test_conll2012_as_it_is_released(tmp_path, caplog):
    folder = tmp_path / "train"
    save(folder / "tc/ch/00/ch_0001.gold_conll", document("tc/ch/00/ch_0001", 0, RISES, ONE_WORD, RISES))
    unannotated = save(folder / "wb/sel/00/sel_0001.gold_conll", document("wb/sel/00/sel_0001", -1, PARSED_ONLY))
    sentences = list(read_sentences(folder))
    assert [sentence.coverage for sentence in sentences] == ["full", "none", "full", "none"]
    assert "ch_0001.gold_conll:5: the sentence counts as not annotated: predicates and role columns" in caplog.text
    assert [sentence_from_row(row) for row in load_corpus(folder, cache_dir=tmp_path / "cache")] == sentences
    result = score(sentences, sentences)
    assert (result.sentences, result.unannotated_sentences, result.f1) == (2, 2, 100)
    assert cells(written(sentences[3:], "conll2012")) == cells(unannotated.read_text())
    assert read_text(tmp_path, written(sentences, "conll2012")) == sentences
    assert left_behind(sentences[1], "conll2012") == {"the annotation of damaged sentences"}


def test_an_automatic_parse_beside_the_gold_one_is_left_out(tmp_path):
    for name in ("a.v4_gold_conll", "a.v4_auto_conll", "a.v4_auto_skel", "b.v4_auto_conll"):
        save(tmp_path / name, document("nw/a", 0, RISES))
    assert [s.origin.path[-15:] for s in read_sentences(tmp_path)] == ["a.v4_gold_conll", "b.v4_auto_conll"]


def test_a_ragged_sentence_is_excused_only_in_a_file_of_the_release(tmp_path, caplog):
    text = sample_text("propbank").replace("bakery", "bolt/df/00/oven.xml").replace("(ARG1*)", "", 1)
    sentences = list(read_sentences(save(tmp_path / "oven.xml.gold_conll", text)))
    assert [(s.words, s.coverage) for s in sentences[2:]] == [(sample("propbank")[2].words, "none")]
    assert sentences[:2] == sample("propbank")[:2] and "ragged columns" in caplog.text
    with pytest.raises(PnmaError, match=r"mine.gold_conll:\d+: ragged columns"):
        list(read_sentences(save(tmp_path / "mine.gold_conll", text)))
    with pytest.raises(PnmaError, match="unclosed bracket"):
        unclosed = sample_text("propbank").replace("bakery", "bolt/df/00/oven.xml").replace("(ARG1*)", "(ARG1*")
        list(read_sentences(save(tmp_path / "oven.xml.gold_conll", unclosed)))


def test_a_word_cut_off_by_a_blank_line_is_no_one_word_sentence(tmp_path):
    with pytest.raises(PnmaError, match="corpus:2: predicates and role columns disagree"):
        read_text(tmp_path, document("nw/a", 0, RISES).replace("-\n", "-\n\n", 1))
