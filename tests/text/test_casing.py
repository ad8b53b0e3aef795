import pytest

from modeling_pnma.text.casing import folded_case


@pytest.mark.parametrize(
    "text", ["WE LEFT AT 5 .", "STOP", "Navy Ships Supplies To Island", "Man Bites Dog in the Park", "Do n't Go Home"]
)
def test_capitals_and_title_case_are_folded(text):
    assert folded_case(text.split()) == text.lower().split()


@pytest.mark.parametrize("text", ["I saw Tom .", "Thanks", "NASA left New York", "她 走 了", ""])
def test_other_sentences_stay(text):
    assert folded_case(text.split()) == text.split()
