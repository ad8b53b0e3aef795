import random

import pytest
import torch

from dataset_scripts.trees import Tree, read_trees
from modeling_pnma import Argument, Frame, PnmaError, Sentence, load
from modeling_pnma.roles.head_words import HeadWordScorer, mark_head_words
from modeling_pnma.training.dependencies import prepare_head_words
from modeling_pnma.training.splits import Splits

WORDS = ["It", "was", "signed", "by", "both", "parties", ",", "I", "hear"]
RELATIONS = ["nsubj:pass", "aux:pass", "root", "case", "det", "obl", "punct", "nsubj", "parataxis"]
TREE = Tree([2, 2, -1, 5, 5, 2, 2, 8, 2], RELATIONS)


def conllu(path, words=WORDS, tree=TREE):
    rows = enumerate(zip(words, tree.parents, tree.relations, strict=True), start=1)
    path.write_text("".join(f"{n}\t{w}\t_\tX\tX\t_\t{p + 1}\t{r}\t_\t_\n" for n, (w, p, r) in rows) + "\n")
    return str(path)


@pytest.mark.parametrize(
    ("span", "head"),
    [((3, 6), "parties"), ((0, 9), "signed"), ((3, 5), "by"), ((0, 2), "It"), ((6, 8), "I"), ((5, 9), "hear")],
)
def test_the_gold_head_is_the_weightiest_content_word_whose_parent_is_outside(span, head):
    assert WORDS[TREE.head(*span)] == head


def test_trees_are_read_from_both_formats(tmp_path):
    rows = enumerate(zip(WORDS, TREE.parents, TREE.relations, strict=True), start=1)
    lines = (f"{n}\t{w}\t_\t_\tX\tX\t_\t_\t{p + 1}\t_\t{r}\t_\t_\t_\n" for n, (w, p, r) in rows)
    (tmp_path / "a.conll09").write_text("".join(lines))
    assert read_trees([str(tmp_path / "a.conll09")]) == read_trees([conllu(tmp_path / "a.conllu")])
    assert read_trees([str(tmp_path / "a.conllu")]) == {tuple(WORDS): TREE}


@pytest.mark.parametrize(("parents", "cause"), [([1, 2, 0], "form a cycle"), ([-1, 7, 0], "head is 8, among 3")])
def test_what_is_no_tree_is_refused_with_its_place(tmp_path, parents, cause):
    with pytest.raises(PnmaError, match=f"a.conllu:1: .*{cause}"):
        read_trees([conllu(tmp_path / "a.conllu", WORDS[:3], Tree(parents, ["dep"] * 3))])


def test_dependencies_that_fit_no_sentence_are_refused(base, toy_files, tmp_path):
    model, splits = load(base, device="cpu"), Splits.read([Sentence(["Kim", "left"], [Frame(1)])], (), (), None, None)
    with pytest.raises(PnmaError, match="no sentence has the same words"):
        prepare_head_words(model, splits, [conllu(tmp_path / "a.conllu")])
    with pytest.raises(PnmaError, match="no sentence has dependencies"):
        prepare_head_words(model, splits, [str(toy_files["spans"][1])])


def test_a_head_lies_in_its_span_and_does_not_depend_on_the_batch():
    rng = random.Random(0)
    torch.manual_seed(0)
    scorer = HeadWordScorer(8, 4)
    torch.nn.init.normal_(scorer.places)
    sentences = []
    for length in (rng.randint(1, 40) for _ in range(30)):
        spans = (tuple(sorted(rng.sample(range(length + 1), 2))) for _ in range(rng.randint(0, 3)))
        sentences.append(Sentence(["w"] * length, [Frame(0, arguments=[Argument("ARG1", span) for span in spans])]))
    words = [torch.randn(len(sentence.words), 8) for sentence in sentences]
    arguments = [argument for sentence in sentences for argument in sentence.frames[0].arguments]
    mark_head_words(scorer, torch.cat(words), sentences, [sentence.frames for sentence in sentences])
    together = [argument.head for argument in arguments]
    for own, sentence in zip(words, sentences, strict=True):
        mark_head_words(scorer, own, [sentence], [sentence.frames])
    assert together == [argument.head for argument in arguments]
    assert all(argument.head in range(*argument.words) for argument in arguments)


def test_without_a_scorer_only_single_words_have_a_head(model):
    (sentence,) = model.label_words([["Kim", "sold", "a", "red", "kettle", "."]])
    assert [(argument.words, argument.head) for argument in sentence.frames[0].arguments] == [
        ((0, 1), 0),
        ((2, 5), None),
    ]
