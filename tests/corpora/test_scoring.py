import pickle
import random
import subprocess
import sys

import pytest

from dataset_scripts.scoring import Counts, Score, score
from dataset_scripts.scoring.bootstrap import paired_bootstrap
from modeling_pnma.errors import PnmaError
from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Origin, Sentence


def frame(predicate, *arguments, **fields):
    return Frame(predicate, arguments=[Argument(role, (first, stop)) for role, first, stop in arguments], **fields)


def corpus(*frames, **fields):
    return [Sentence(list("abcdefghij"), list(frames), **fields)]


def heads(*frames):
    return corpus(*frames, style="heads")


def random_corpus(generator, style, size):
    def random_frame(predicate):
        words = generator.sample(range(3, 7), generator.randrange(4))
        roles = [(generator.choice(["A0", "A1", "C-A1"]), word, word + 1) for word in words]
        return frame(predicate, *roles, roleset=generator.choice(["go.01", "go.02"]))

    return [
        corpus(*(random_frame(word) for word in range(3) if generator.random() < 0.7), style=style)[0]
        for _ in range(size)
    ]


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        ([("A1", 0, 2)], [("A1", 0, 3)], (0, 1, 1)),
        ([("A1", 0, 2)], [("A0", 0, 2)], (0, 1, 1)),
        ([("A1", 0, 2), ("C-A1", 6, 8)], [("C-A1", 6, 8), ("A1", 0, 2)], (1, 1, 1)),
        ([("A1", 0, 2), ("C-A1", 6, 8)], [("A1", 0, 2)], (0, 1, 1)),
        ([("A1", 0, 2), ("C-A1", 6, 8)], [("A1", 0, 2), ("A1", 6, 8)], (0, 1, 2)),
        ([("A1", 0, 4)], [("A1", 0, 2), ("C-A1", 2, 4)], (0, 1, 1)),
        ([("A1", 6, 8)], [("C-A1", 6, 8)], (1, 1, 1)),
        ([("A1", 0, 1), ("A1", 2, 3), ("C-A1", 6, 7)], [("A1", 0, 1)], (1, 2, 1)),
        ([("A0", 0, 1), ("R-A0", 1, 2)], [("A0", 0, 1)], (1, 2, 1)),
        ([("A0", 0, 1), ("C-V", 7, 8)], [("A0", 0, 1)], (1, 1, 1)),
    ],
)
def test_spans_worked_by_hand(gold, system, expected):
    result = score(corpus(frame(5, *gold)), corpus(frame(5, *system)))
    assert (result.correct, result.gold, result.predicted) == expected


def test_the_verb_has_its_own_row_and_spoils_no_proposition():
    result = score(corpus(frame(1, ("A0", 0, 1), predicate_words=(1, 3))), corpus(frame(1, ("A0", 0, 1)))).to_dict()
    assert (result["f1"], result["verbs"]["f1"], result["perfect_propositions"]["accuracy"]) == (100, 0, 100)


@pytest.mark.parametrize("style", ["spans", "heads"])
@pytest.mark.parametrize("guess", [{}, {"lemma": "sale", "roleset": "sale.07"}])
def test_another_lemma_costs_no_argument(style, guess):
    gold = corpus(frame(1, ("A0", 0, 1), lemma="sell", roleset="sell.01"), style=style)
    assert score(gold, corpus(frame(1, ("A0", 0, 1), **guess), style=style)).f1 == 100


@pytest.mark.parametrize("style", ["spans", "heads"])
def test_missed_and_spurious_predicates(style):
    gold = [frame(1, ("A0", 0, 1), roleset="a.01"), frame(3, ("A0", 0, 1), ("A1", 4, 5)), frame(8, roleset="b.01")]
    system = [frame(1, ("A0", 0, 1), roleset="a.01"), frame(5, ("A0", 0, 1)), frame(7), frame(8, roleset="c.01")]
    result = score(corpus(*gold, style=style), corpus(*system, style=style))
    assert result.headline == Counts(correct=1, gold=3, predicted=2)
    assert (result.precision, result.recall, result.f1) == pytest.approx((50, 100 / 3, 40))
    assert result.measures["predicates"] == Counts(correct=2, gold=3, predicted=4)
    assert result.to_dict()["rolesets"] == {"accuracy": 50, "correct": 1, "total": 2}
    assert ("skipped by srl-eval.pl): 1" in result.table()) == (style == "spans")


def test_only_what_gold_annotates_is_scored():
    system = corpus(frame(1, ("A0", 0, 1)), frame(3, ("A1", 4, 5)))
    result = score(corpus(frame(1, ("A0", 0, 1)), coverage="partial") + corpus(coverage="none"), system * 2)
    assert result.headline == result.measures["predicates"] == Counts(1, 1, 1)
    assert (result.sentences, result.unannotated_sentences) == (1, 1)
    assert "gold does not annotate them: 1" in result.table()


def test_heads_worked_by_hand():
    gold = heads(frame(1, ("A0", 0, 1), ("A1", 0, 1), ("C-A1", 2, 3), roleset="sell.01"))
    system = heads(frame(1, ("A0", 0, 1), ("A0", 0, 1), ("A1", 2, 3), roleset="sell.01"))
    plain, official = score(gold, system), score(gold, system, senses=True)
    assert (plain.headline, official.headline) == (Counts(1, 3, 2), Counts(2, 4, 3))
    assert plain.measures == official.measures
    assert plain.measures["unlabelled_arguments"] == Counts(2, 3, 2)
    assert "arguments only" in plain.name and "with senses" in official.name


@pytest.mark.parametrize(
    ("gold", "system", "right"),
    [("sell.01", "sale.1", 1), ("sell.01", "sell.02", 0), ("make.LV", "do.LV", 1), ("v-w1f1", "v-w1f1", 1),
     ("a.m.01", "p.m.01", 0), ("sell.01", None, 0)],
)  # fmt: skip
def test_senses_are_compared_as_the_official_script_does(gold, system, right):
    assert score(heads(frame(1, roleset=gold)), heads(frame(1, roleset=system)), senses=True).correct == right


@pytest.mark.parametrize(
    ("gold", "system", "message"),
    [
        (corpus() * 2, corpus(), "sentence 2: the system ends after 1"),
        (corpus(), corpus() * 2, "sentence 2: gold ends after 1"),
        (corpus(origin=Origin("g", 7, "jsonl")), [Sentence(["a"])], r"sentence 1 \(g:7\): gold has 10 words.* has 1"),
        (corpus(), heads(), "gold marks spans, but the system marks heads"),
        (corpus() + heads(), corpus() + heads(), "sentence 2: gold changes from spans to heads"),
        (corpus(frame(1)), corpus(frame(1), frame(1)), "the system has two frames for one predicate"),
    ],
)
def test_annotations_that_do_not_line_up(gold, system, message):
    with pytest.raises(PnmaError, match=message):
        score(gold, system)


@pytest.mark.parametrize("style", ["spans", "heads"])
@pytest.mark.parametrize("seed", range(10))
def test_properties(style, seed):
    generator = random.Random(seed)
    gold, system = (random_corpus(generator, style, 12) for _ in range(2))
    whole = score(gold, system, senses=True)
    assert score(gold, gold, senses=True).f1 == 100
    assert score(system, gold, senses=True).headline == Counts(whole.correct, whole.predicted, whole.gold)
    cut = generator.randrange(13)
    shards = [score([], []), score(gold[:cut], system[:cut], True), score(gold[cut:], system[cut:], True), Score()]
    assert sum(pickle.loads(pickle.dumps(shards))) == whole


def test_an_empty_score_prints_and_different_scores_do_not_add():
    assert score([], []).to_dict()["f1"] == 0
    assert "No sentences" in score([], []).table()
    with pytest.raises(PnmaError, match="different scores"):
        score(heads(), heads()) + score(heads(), heads(), senses=True)


def test_scoring_imports_nothing_heavy():
    check = "import sys, dataset_scripts.scoring; sys.exit(bool({'numpy', 'torch'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", check], check=True)


RIGHT, WRONG = corpus(frame(1, ("A0", 0, 1))), corpus(frame(1, ("A1", 0, 1)))


def test_bootstrap_follows_the_binomial_distribution():
    # The systems differ on 4 of 20 sentences, so a resampled gap is 5 points times k, with k ~ Binomial(20, 0.2).
    # P(k = 0) + P(k >= 8) = 0.0115 + 0.0321, and the 2.5% and 97.5% quantiles of k are 1 and 8.
    result = paired_bootstrap(RIGHT * 20, RIGHT * 18 + WRONG * 2, RIGHT * 14 + WRONG * 6)
    assert (result.f1, result.other_f1, result.difference) == pytest.approx((90, 70, 20))
    assert result.interval == pytest.approx((5, 40))
    assert result.p_value == pytest.approx(0.0436, abs=0.006)


def test_bootstrap_is_seeded_and_two_sided():
    generator = random.Random(0)
    gold, first, second = (random_corpus(generator, "heads", 30) for _ in range(3))
    forward, backward = (paired_bootstrap(gold, *pair, samples=300) for pair in [(first, second), (second, first)])
    assert forward == paired_bootstrap(gold, first, second, samples=300)
    assert forward.interval != paired_bootstrap(gold, first, second, samples=300, seed=1).interval
    assert (backward.difference, backward.p_value) == (-forward.difference, forward.p_value)
    same = paired_bootstrap(gold, first, first, samples=300)
    assert (same.interval, same.p_value) == ((0, 0), 1)


def test_a_frame_on_a_word_that_gold_calls_no_predicate_is_wrong():
    gold = Sentence(list("abcd"), [Frame(0)], coverage="partial", non_predicates=[1])
    system = Sentence(list("abcd"), [Frame(0), *(Frame(at, None, [Argument("A0", (3, 4))]) for at in (1, 2))])
    assert score([gold], [system]).to_dict()["spurious_arguments"] == 1
