import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_pnma.text import splitting
from modeling_pnma.text.spelling import plain_word
from modeling_pnma.text.splitting import Splitter, split_text


def words(text):
    return [" ".join(map(plain_word, sentence.words)) for sentence in split_text(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We loved the soup.<br /><br />The bill shocked us.", ["We loved the soup .", "The bill shocked us ."]),
        ("<p>no stop</p><P class='a b'>next one</P>", ["no stop", "next one"]),
        ("good<b>bad</b>ugly e-<i>mail</i>", ["good bad ugly e - mail"]),
        ('See <a href="http://x.org/?a=1&amp;b=2" rel=next>this</a>, Kim.', ["See this , Kim ."]),
        ('"<i>Why?</i>" she asked.<span>He left.</span>', ['" Why ? " she asked .', "He left ."]),
        ("She sold the<br>boat to Kim.", ["She sold the boat to Kim ."]),
        ("dogs bark<br>cats purr", ["dogs bark", "cats purr"]),
        ("I didn&#39;t like the caf&eacute;&nbsp;&amp; bar.", ["I did n't like the café & bar ."]),
        ("&quot;Go.&quot; He went.<!-- note -->", ['" Go . "', "He went ."]),
        ("<br><hr/>", []),
        ("The dean -LRB- a poet -RRB- left .", ["The dean ( a poet ) left ."]),
        ("-LRB-It rained.-RRB- We ca n't go , they 'll say .", ["( It rained . )", "We ca n't go , they 'll say ."]),
        ("-LRB--LSB-a-RSB--RRB-", ["( [ a ] )"]),
    ],
)
def test_tags_entities_and_escapes(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize("text", ["if a<b and c>d", "the <unk> token", "type <script>go()</script>", "R&D; &bogus;"])
def test_what_only_looks_like_markup_stays(text):
    assert split_text(text) == Splitter(markup=False).split(text)


def test_offsets_count_the_markup():
    (first, second) = split_text("<p>A &amp; B</p><p><b>C</b>.")
    assert (first.offsets, second.offsets) == ([(3, 4), (5, 10), (11, 12)], [(22, 23), (27, 28)])


def test_a_window_does_not_end_inside_a_tag(monkeypatch):
    text = 'Kim <a href="x" title="the old boat">left</a>. ' * 30
    for window in range(100, 150):
        monkeypatch.setattr(splitting, "WINDOW", window)
        assert words(text) == ["Kim left ."] * 30


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(["ab", "Cd", ".", " ", "\n", "<b>", "</p>", "<br>", "&amp;", "&#39;", "&#10;", '"'])))
def test_words_are_slices_that_hold_all_but_the_tags(pieces):
    text = "".join(pieces)
    found = [pair for sentence in split_text(text) for pair in zip(sentence.words, sentence.offsets, strict=True)]
    assert all(word == text[start:end] for word, (start, end) in found)
    assert "".join(word for word, _ in found) == "".join(p.strip() for p in pieces if p[0] != "<" and p != "&#10;")
