"""`forward`: the one pass that training and labelling share."""

import pytest
import torch
from toy import roles, toy_corpus

from modeling_pnma import PnmaError, Sentence

GOLD = toy_corpus(12, 4)


def test_it_gives_scores_and_the_frames_that_labelling_gives(model):
    output = model(GOLD, use_memory=model.uses_memory())
    found = [Sentence(gold.words, frames) for gold, frames in zip(GOLD, output.frames, strict=True)]
    assert list(map(roles, found)) == list(map(roles, model.label_words(s.words for s in GOLD)))
    assert output.loss is None and sum(len(group.frames) for group in output.scores) == sum(map(len, output.frames))
    assert all(group.emissions.shape == (*group.layout.mask.shape, len(model.scheme)) for group in output.scores)


def test_the_loss_is_a_sum_over_sentences_and_leaves_the_annotation_alone(model):
    loss = model(GOLD, return_loss=True).loss
    assert loss.requires_grad and toy_corpus(12, 4) == GOLD
    torch.testing.assert_close(loss, sum(model([s], return_loss=True).loss for s in GOLD), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("wrong", ["She left.", ["She left."], [["She", "left"]], [], None])
def test_calling_it_with_text_names_the_right_method(model, wrong):
    with pytest.raises(PnmaError, match=r"use model\.label"):
        model(wrong)
