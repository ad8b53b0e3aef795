"""The starter's lemmas, senses and head words."""

import pytest

from modeling_pnma import load


@pytest.fixture(scope="module")
def labeller(starter):
    return load(starter, device="cpu")


def frame_of(labeller, text):
    """The sentence, and the frame of the word that has * before it."""
    (sentence,) = labeller.label_words([text.replace("*", "").split()])
    (frame,) = (frame for frame in sentence.frames if frame.predicate == len(text.partition("*")[0].split()))
    return sentence, frame


@pytest.mark.parametrize(
    ("text", "roleset"),
    [
        ("The children *swam across the lake .", "swim.01"),
        ("The two armies *fought for a week .", "fight.01"),
        ("A hunter *slew the boar .", "slay.01"),
        ("He *flung the door open .", "fling.01"),
        ("The twins *hugged their aunt .", "hug.01"),
        ("The museum *re-opened its east wing .", "reopen.01"),
        ("The council *authorised the work .", "authorize.01"),
    ],
)
def test_an_inflected_form_gets_its_verbs_roleset(labeller, text, roleset):
    _, frame = frame_of(labeller, text)
    assert (frame.roleset, frame.guessed) == (roleset, False)
    assert any(argument.description for argument in frame.arguments)


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("We *found the key under the mat .", "find"),
        ("They want to *found a new party .", "found"),
        ("We will *saw the plank in half .", "saw"),
        ("They will not *found a company .", "found"),
        ("The study in May *found no link .", "find"),
        ("He *wound the old clock .", "wind"),
        ("Such remarks can *wound a friend .", "wound"),
        ("She *bore the loss bravely .", "bear"),
        ("I *like this song .", "like"),
        ("The food was *good .", "good"),
    ],
)
def test_the_lemma_fits_the_context(labeller, text, lemma):
    assert frame_of(labeller, text)[1].lemma == lemma


def test_a_made_up_roleset_says_so(labeller):
    _, frame = frame_of(labeller, "She *vlogged the whole trip .")
    assert (frame.roleset, frame.guessed) == ("vlog.01", True) and frame.roleset_score < 0.1


@pytest.mark.parametrize(
    ("text", "heads"),
    [
        ("The new treaty was *signed by both parties .", ["treaty", "parties"]),
        ("The mayor of the town *said that the old bridge would close .", ["mayor", "close"]),
        ("A woman who lives nearby *sold us a box of apples on Friday .", ["woman", "us", "box", "Friday"]),
    ],
)
def test_arguments_have_their_content_heads(labeller, text, heads):
    sentence, frame = frame_of(labeller, text)
    assert [sentence.words[argument.head] for argument in frame.arguments] == heads
