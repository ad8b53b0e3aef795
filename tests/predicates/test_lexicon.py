import pytest

from dataset_scripts.frame_files import Roleset
from modeling_pnma import Frame, Sentence
from modeling_pnma.training.vocabularies import build_lexicon

REGULAR = ["create", "locate", "rotate", "donate", "relate", "operate", "dictate"]
SEEN = {f"{lemma}d": f"{lemma}.01" for lemma in REGULAR} | {"found": "find.01", "turn": "turn.01"}
SEEN |= {"left": "leave.11", "lft": "leave.11"}


@pytest.fixture(scope="module")
def lexicon():
    sentences = [Sentence(["They", word], [Frame(1, roleset)]) for word, roleset in SEEN.items()]
    frames = {
        "leave.13": [("leave", "v")],
        "inflate.02": [("inflate", "v"), ("inflation", "n")],
        "turn_down.02": [("turn_down", "v")],
        "sell.01": [("sale", "n"), ("make_sale", "l")],
    }
    examples = [Sentence([word], [Frame(0, "sink.01")]) for word in ("Sank", "took")]
    rolesets = [Roleset(name, "", aliases) for name, aliases in frames.items()]
    return build_lexicon(sentences, [*rolesets, Roleset("sink.01", "", [("sink", "v")], examples=examples)])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("left", {"leave.11", "leave.13"}),
        ("inflated", {"inflate.02"}),
        ("inflation", {"inflate.02"}),
        ("turn it down", {"turn.01", "turn_down.02"}),
        ("turn it over", {"turn.01"}),
        ("make a sale", set()),
        ("sank", {"sink.01"}),
        ("took", set()),
        ("founded", set()),
        ("procreated", set()),
    ],
)
def test_a_word_has_only_its_own_rolesets(lexicon, words, expected):
    assert lexicon.candidates(words.split(), 0).keys() == expected


def test_an_unknown_word_gets_the_first_sense_of_its_own_lemma(lexicon):
    assert [lexicon.new_roleset(word) for word in ("defenestrated", "blork")] == ["defenestrate.01", "blork.01"]


def test_training_leaves_a_words_own_occurrence_out_of_its_features(lexicon):
    assert lexicon.word_features("found")[0] == "seen 1" and lexicon.word_features("found", "find.01") == []
    assert lexicon.word_features("lft", "leave.11") == [], "only its own occurrence ties it to a lemma"
    assert "with word 0" in lexicon.candidates(["left"], 0, "leave.11")["leave.11"].features


def test_role_features_come_from_the_frame_files_and_need_many_rolesets():
    def roleset(name, meaning):
        return Roleset(name, "", roles={"ARG0": meaning, "ARGM-LOC": "place"}, functions={"ARG0": "PAG"})

    rolesets = [roleset("sell.01", "Seller, agent"), *(roleset(f"verb{n}.01", "agent") for n in range(29))]
    lexicon = build_lexicon([Sentence(["sold"], [Frame(0, "sell.01")])], rolesets)
    assert lexicon.role_features("sell.01") == ["described", "ARG0", "ARG0 PAG", "ARG0 seller", "ARG0 agent"]
    assert lexicon.role_feature_names == ["ARG0", "ARG0 PAG", "ARG0 agent", "described"]
