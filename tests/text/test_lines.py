import random
import textwrap

import pytest

from modeling_pnma.errors import PnmaError
from modeling_pnma.text.splitting import Splitter

LINES = [
    "a boy feeds the ducks\nsnow falls on a parked van\ntwo men are fishing\ngirls laugh",
    "dogs bark\ncats purr\nowls hoot\nbees hum",
    "Council Approves New Bridge\nStorm Closes Harbour\nTeachers End Strike After Talks",
    "The ferry left late\nNobody complained",
    "just landed in oslo\nwho wants to get lunch with me today?\nmy bag is lost again\nlol",
    "a man in a red coat walks his dog\na girl in a blue hat rides a bike\nan old cat sleeps on a warm roof\n" * 20,
]
PROSE = (
    "The harbour board met on Tuesday, and Captain Osei told them that the north pier would not last another winter. "
    "Nobody had expected it. Two members asked what a new one would cost, but the clerk, who had only just come back "
    "from Lagos, could not say. They agreed to write to the Ministry of Works before the end of March."
)


def texts(text, **options):
    return [" ".join(sentence.text.split()) for sentence in Splitter(**options).split(text)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("text", LINES)
def test_lines_without_stops_stand_alone(text, ending):
    assert texts(text.replace("\n", ending)) == text.splitlines()


@pytest.mark.parametrize("change", [str, str.lower])
def test_wrapping_at_any_width_changes_nothing(change):
    for width in range(20, 120):
        assert texts(textwrap.fill(change(PROSE), width)) == texts(change(PROSE)), width


def test_each_paragraph_decides_and_a_heading_stands_alone():
    text = f"{LINES[0]}\n\nMinutes\n{textwrap.fill(PROSE, 70)}"
    assert texts(text) == [*LINES[0].splitlines(), "Minutes", *texts(PROSE)]


def test_the_caller_settles_it():
    assert texts(LINES[1], lines=False) == ["dogs bark cats purr owls hoot bees hum"]
    assert texts("She sold the\nboat. He wept.", lines=True) == ["She sold the", "boat.", "He wept."]
    with pytest.raises(PnmaError, match="lines must be"):
        Splitter(lines="no")


def test_a_long_file_of_lines_is_the_same_across_windows():
    chance = random.Random(0)
    lines = [chance.choice(LINES[0].splitlines()) for _ in range(6000)]
    assert [sentence.text for sentence in Splitter().stream(f"{line}\n" for line in lines)] == lines
