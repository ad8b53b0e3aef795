import pytest

from modeling_pnma.text.spelling import plain_word


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("n’t", "n't"),
        ("“", '"'),
        ("”", '"'),
        ("``", '"'),
        ("''", '"'),
        ("`", "'"),
        ("`s", "'s"),
        ("-LRB-", "("),
        ("-RSB-", "]"),
        (":-RRB-", ":)"),
        ("/.", "."),
        ("/?", "?"),
        (r"3\/4", "3/4"),
    ],
)
def test_marks_get_one_spelling(written, plain):
    assert plain_word(written) == plain


@pytest.mark.parametrize("word", ["", "/", "and/or", "/.config", "LRB", "café", "面包", "🙂", "\\"])
def test_other_words_are_untouched(word):
    assert plain_word(word) == word
