import itertools
import re
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_pnma.errors import PnmaError
from modeling_pnma.text import splitting
from modeling_pnma.text import words as word_splitting
from modeling_pnma.text.limits import MAX_SPLIT_WORDS, MAX_WORD_CHARACTERS
from modeling_pnma.text.splitting import Splitter, split_text

FRAGMENTS = ["Kim", "didn’t", "U.S.", "The", "1.", "- ", "# ", ":", ".", "?!", "“", '"', ")", "www.", "@", "🙂"]
SPACES = [" ", " ", "\t", "\n", "\r\n", "\r", "\n\n", "\u2029", "\u200b", "\u00a0"]
texts = st.lists(st.sampled_from(FRAGMENTS + SPACES) | st.text(max_size=3), max_size=60).map("".join)


def assert_faithful(text, sentences):
    position = 0
    for sentence in sentences:
        assert 0 < len(sentence.words) <= MAX_SPLIT_WORDS
        assert (sentence.frames, sentence.coverage) == ([], "none")
        assert sentence.text == text[sentence.offsets[0][0] : sentence.offsets[-1][1]]
        for word, (start, end) in zip(sentence.words, sentence.offsets, strict=True):
            assert word == text[start:end] and word.split() == [word] and len(word) <= MAX_WORD_CHARACTERS
            assert start >= position and not any(c.isprintable() and c != " " for c in text[position:start])
            position = end
    assert not any(c.isprintable() and c != " " for c in text[position:])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("He didn’t mind, and DON'T say we cannot.", "He did n’t mind , and DO N'T say we can not ."),
        ("They called it “a prank,” Pat'll say.", "They called it “ a prank , ” Pat 'll say ."),
        ("O'Dwyer's half-rebuilt ketch was re-floated.", "O'Dwyer 's half - rebuilt ketch was re-floated ."),
        ("Pay $1,250.50 (15%) by 9:30am and/or 2024-03-01", "Pay $ 1,250.50 ( 15 % ) by 9:30 am and / or 2024-03-01"),
        ("Ring 555-010-0199 or e-mail jo-ann@example.org.", "Ring 555-010-0199 or e-mail jo-ann@example.org ."),
        ("(See https://example.org/a-b_(c)?d=1&e=2.)", "( See https://example.org/a-b_(c)?d=1&e=2 . )"),
        ("Wait--it works—really?!! :-)", "Wait -- it works — really ?!! :-)"),
        ("They wed and so did I.", "They wed and so did I ."),
        ("\ufeffZoe\u0308 left the cafe\u0301.", "Zoe\u0308 left the cafe\u0301 ."),
        ("ok👍🏽 👩\u200d🍳🇫🇷 ❤\ufe0f \ud83d", "ok 👍🏽 👩\u200d🍳 🇫🇷 ❤\ufe0f \ud83d"),
        ("Trade grew,[4] and towns[5] rose.[6][a]", "Trade grew , [ 4 ] and towns [ 5 ] rose . [ 6 ] [ a ]"),
        ("a,b,c,d,e,f,g,h,didn't,1.5", "a , b , c , d , e , f , g , h , did n't , 1.5"),
    ],
)
def test_words(text, words):
    assert [sentence.words for sentence in split_text(text)] == [words.split()]


@pytest.mark.parametrize(
    "marked",
    [
        "The baker sold two loaves. |She left.|Nobody saw! |why not? |Well... |Maybe... not.",
        "Dr. Kim met Mr. May and J. A. Ruiz at 5 p.m. on Monday. |See Fig. 3, e.g. The Map.",
        "We moved to the U.S. |They stayed in the U.S. Army.",
        'He said "Go." |"Why?" she asked. |(Nobody knew.) |“Fine.” |Good! :) |Bye',
        "The baker, who was\r\ntired, sold\nPat two loaves.\r\n|She left.",
        "A title\n \n|No full stop\r\n\r\n|The end",
        "# Bread\n|We need\n|- flour\n|- warm\n  water",
        "Steps:\n|1. Mix it.\n|2. Bake it",
        "The plan\n- which failed - was mine.",
        "It fell in 1911.[1] |Few mourned.[2][3] |One said “good.”[citation needed] |Li et al.[4, 5] agree. |[6] Yes",
    ],
)
def test_sentences(marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert [sentence.text for sentence in split_text(marked.replace("|", ""))] == expected


def test_other_languages():
    assert [sentence.text for sentence in split_text("他说：“好。”她走了。“再见！”", "zh")] == [
        "他说：“好。”",
        "她走了。",
        "“再见！”",
    ]
    assert [sentence.text for sentence in split_text("„Es ist z.B. kalt.“ Er ging.", "de")] == [
        "„Es ist z.B. kalt.“",
        "Er ging.",
    ]
    with pytest.raises(PnmaError, match="language 'klingon'"):
        split_text("nuqneH", "klingon")


@pytest.mark.parametrize("text", ["", " \n\t ", "\ufeff\u200b\n"])
def test_nothing_visible_gives_no_sentences(text):
    assert split_text(text) == []


@settings(derandomize=True, deadline=None, max_examples=100)
@given(texts, st.sampled_from([8, 30, splitting.WINDOW]))
def test_words_are_slices_and_streaming_changes_nothing(text, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "WINDOW", window)
        sentences = split_text(text)
        assert_faithful(text, sentences)
        assert list(Splitter().stream(text.splitlines(keepends=True))) == sentences
        assert list(Splitter().stream(text)) == sentences


def test_windows_and_wrapping_leave_no_trace(monkeypatch):
    monkeypatch.setattr(splitting, "WINDOW", 200)
    expected = [f"Dr. Kim sold {count} loaves to the U.S. Army, didn't she?".split() for count in range(100)]
    text = textwrap.fill(" ".join(itertools.chain(*expected)), 37)
    assert [sentence.text.split() for sentence in split_text(text)] == expected


@pytest.mark.parametrize("line", ["She left.\n", "no stop here\n"])
def test_an_endless_paragraph_streams(line):
    assert next(Splitter().stream(itertools.repeat(line))).text.startswith(line.strip())


@pytest.mark.parametrize("unit", ["go ", "a", "!", "(", "a-", ".,;", "http://", "🙂"])
def test_endless_text_is_cut_to_the_limits(unit):
    text = unit * (60_000 // len(unit))
    assert_faithful(text, split_text(text))


def test_a_long_sentence_is_cut_at_its_strongest_pause():
    first, second = split_text("go " * 200 + "now; " + "go " * 25 + "on, " + "go " * 75)
    assert (first.words[-2:], len(second.words)) == (["now", ";"], 102)


def test_plain_words_are_split_as_spacy_would(monkeypatch):
    special = {run.rstrip(".") for run in word_splitting.blank_pipeline("en").tokenizer.rules}
    words = {form for word in ("sold", "McCoy", *special) for form in (word, word.lower(), f"x{word}")}
    runs = [word + mark for word in sorted(filter(str.isalpha, words)) for mark in ("", ".", ",")]
    found = [word_splitting._find_words(run, "en") for run in runs]
    monkeypatch.setattr(word_splitting, "_PLAIN_RUN", re.compile("(?!)"))
    assert found == [word_splitting._find_words(run, "en") for run in runs]


def test_spacy_does_not_hoard_words(monkeypatch):
    monkeypatch.setattr(word_splitting, "MOST_REMEMBERED_STRINGS", 2500)
    split_text(" ".join(f"word{number}" for number in range(3000)))
    assert len(word_splitting.blank_pipeline("en").vocab) <= 2501


def test_without_spacy_the_import_works_and_the_call_says_what_to_install():
    code = "import sys; sys.modules['spacy'] = None; import modeling_pnma.text.splitting as s; s.split_text('Go.')"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "PnmaError" in error and "pip install spacy" in error
