import pickle
import random

import pytest
import torch

from dataset_scripts.frame_files import Roleset
from modeling_pnma import Frame, Sentence, load
from modeling_pnma.predicates.finder import PredicateFinder
from modeling_pnma.predicates.inflections import Inflections, follows_base_form_marker, paradigm_of
from modeling_pnma.predicates.lexicon import Lexicon
from modeling_pnma.training.vocabularies import build_lexicon, grow_lexicon

VERBS = "sing slay hug nod find found see saw lie lay fight organize reorganize go hop hope"
VERBS += " unfreeze outfly hogtie ubiquitinate"
FRAME_FILES = [
    *(Roleset(f"{verb}.01", "", [(verb, "v")]) for verb in VERBS.split()),
    Roleset("give.01", "", [("give", "v"), ("gift", "n")]),
    Roleset("gift.01", "", [("gift", "v")]),
    Roleset("analyze.01", "", [("analysis", "n")]),
    Roleset("eke_out.01", "", [("eke_out", "v")]),
]
CORPUS = [Sentence(["We", "like", "it"], [Frame(1, "like.01", lemma="liken")])]


@pytest.fixture(scope="module")
def lexicon():
    return build_lexicon(CORPUS, FRAME_FILES)


@pytest.mark.parametrize(
    ("word", "lemmas"),
    [
        *[("sang", "sing"), ("slain", "slay"), ("fought", "fight"), ("hugged", "hug"), ("nodding", "nod")],
        *[("hoped", "hope"), ("hopped", "hop"), ("analyses", "analyze"), ("ubiquitinates", "ubiquitinate")],
        *[("found", "find found"), ("saw", "see saw"), ("lay", "lie lay"), ("founded", "found"), ("lying", "lie")],
        *[("unfroze", "unfreeze"), ("outflown", "outfly"), ("hogtying", "hogtie")],
        *[("gifted", "gift"), ("gifts", "gift give"), ("eked", "eke")],
        *[("organised", "organize"), ("re-organising", "reorganize"), ("goin'", "go")],
    ],
)
def test_a_form_leads_to_its_own_lemmas(lexicon, word, lemmas):
    assert {lexicon.lemma(roleset) for roleset in lexicon.candidates([word], 0)} == set(lemmas.split())


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("swam", "swim"), ("vlogged", "vlog"), ("glimmed", "glim"), ("zorbifies", "zorbify"), ("bloxes", "blox")],
)
def test_a_verb_without_a_roleset_gets_a_sensible_lemma(lexicon, word, lemma):
    assert not lexicon.candidates([word], 0) and lexicon.new_roleset(word) == f"{lemma}.01"


def test_a_lemma_is_not_the_name_of_a_frame_file(lexicon):
    assert lexicon.lemma("like.01") == "like"


def test_another_language_keeps_its_lemmas_and_gets_no_english_forms():
    lexicon = build_lexicon([Sentence(["sang"], [Frame(0, "sing.01", lemma="singen")])], language="de")
    assert not lexicon.paradigms and lexicon.lemma("sing.01") == "singen"


def test_any_forms_come_back_from_their_paradigm():
    rng = random.Random(0)
    for _ in range(200):
        lemma, *forms = ("".join(rng.choices("ab-", k=rng.randint(1, 12))) for _ in range(4))
        tagged = list(zip("DGZ", forms, strict=True))
        analyses = Inflections([(paradigm_of(lemma, tagged), lemma)]).analyses
        assert sorted((tag, form) for form, found in analyses.items() for _, tag in found) == tagged


def test_coverage_is_the_share_that_is_right_with_each_predicate_left_out():
    counts = {"ab": {"ab.01": 1}, "cd": {"x.01": 1}, "ef": {"y.01": 1}, "gh": {"gh.01": 2, "gh.02": 1}}
    lemmas = {roleset: roleset[:-3] for own in counts.values() for roleset in own}
    lexicon = Lexicon(counts, lemmas, first_sense=".01")
    assert lexicon.coverage("new", guessed=True) == (1 + 0.5) / (3 + 1)
    assert lexicon.coverage("gh", guessed=False) == (2 + 1) / (3 + 1)


def test_a_guess_says_so_and_is_not_sure(model):
    known, unknown = (s.frames[0] for s in model.label_words([["Kim", v] for v in ("sold", "vlogged")], [[1], [1]]))
    assert (known.roleset, known.guessed) == ("sell.01", False) and known.roleset_score > 0.95
    assert (unknown.roleset, unknown.lemma, unknown.guessed) == ("vlog.01", "vlog", True)
    assert unknown.roleset_score <= 0.5


def test_context_chooses_a_homographs_verb_although_training_never_saw_it():
    corpus = [
        Sentence([before, form], [Frame(1, f"{verb}.01")])
        for verb, past in [("sing", "sang"), ("go", "went"), ("hug", "hugged")]
        for before, form in [("to", verb), ("she", past)]
    ]
    asked = [Sentence(["to", "found"]), Sentence(["she", "found"]), Sentence(["found", "it"])]
    torch.manual_seed(0)
    table = {word: torch.randn(16) for sentence in corpus + asked for word in sentence.words}
    finder = PredicateFinder(16, 16, build_lexicon(corpus, FRAME_FILES), has_encoder=True)
    optimizer = torch.optim.Adam(finder.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        finder.loss(torch.stack([table[word] for s in corpus for word in s.words]), corpus).backward()
        optimizer.step()
    words = torch.stack([table[word] for s in asked for word in s.words])
    found = finder.eval().frames(words, asked, [[1], [1], [0]])
    assert [frames[0].lemma for frames in found[:2]] == ["found", "find"]
    assert all(0.5 < frames[0].roleset_score <= 1 for frames in found[:2])
    assert finder.frames(words[4:], asked[2:], [[0]]) == found[2:], "another sentence's last word is no context"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        *((before, True) for before in ("To", "hope to", "we ’ll", "can not", "wo n't", "did n’t", "should never")),
        *((before, False) for before in ("", "in May", "Will", "into", "all we did", "was not", "to him", "goodwill")),
    ],
)
def test_what_marks_a_base_form(before, expected):
    assert follows_base_form_marker([*before.split(), "found", "to"], len(before.split())) == expected


def test_a_grown_lexicon_moves_no_trained_row(base, tmp_path):
    model = load(base, device="cpu")
    words = [["Kim", "sold", "bread", "."], ["Pat", "turned", "the", "offer", "down", "."]]
    before, counts = model.label_words(words), dict(model.vocabulary.lexicon.counts)
    files = [Roleset(f"a{n}.01", "", [(f"a{n}", "v")], {"ARG0": "agent"}, {"ARG0": "PAG"}) for n in range(30)]
    added = [Sentence(["Kim", "abseiled"], [Frame(1, "abseil.07")])] * 2
    for _ in range(2):
        grow_lexicon(model, added, files)
    assert model.vocabulary.lexicon.counts == counts | {"abseiled": {"abseil.07": 2}}
    model.save_pretrained(tmp_path)
    for grown in (pickle.loads(pickle.dumps(model)), load(tmp_path, device="cpu")):
        assert "roleset abseil.07" in grown.predicate_finder.features.rows
        assert "ARG0 agent" in grown.conditioning.features.rows
        assert grown.label_words(words) == before
        assert grown.label_words([["Kim", "abseils"]], [[1]])[0].frames[0].roleset == "abseil.07"
