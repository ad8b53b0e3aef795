import pytest
import torch
from toy import frames_of, spans_of, toy_corpus

from modeling_pnma import Argument, Frame
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.frames import bio_tags
from modeling_pnma.roles.decoders import GreedyDecoder
from modeling_pnma.roles.tags import TagScheme, head_tags


@pytest.mark.parametrize("style", ["spans", "heads"])
def test_tags_give_the_arguments_back(style):
    scheme = TagScheme(style, ["ARG0", "ARG1", "ARGM-TMP"])
    for sentence in toy_corpus(50, 0, style):
        for frame in sentence.frames:
            spans = spans_of(scheme, scheme.encode(frame, len(sentence.words)))
            assert [span for span in spans if span[0] != "V"] == [(a.role, *a.words) for a in frame.arguments]


def test_of_overlapping_spans_the_outer_stays():
    frame = Frame(3, arguments=[Argument("ARG0", (0, 1)), Argument("ARG1", (0, 3)), Argument("ARG2", (4, 6))])
    frame.predicate_words = (3, 5)
    assert bio_tags(frame, 6) == ["B-ARG1", "I-ARG1", "I-ARG1", "B-V", "I-V", "O"]


def test_a_verb_that_starts_before_its_predicate_is_tagged_from_the_predicate():
    scheme = TagScheme("spans", [])
    assert [scheme.names[tag] for tag in scheme.encode(Frame(1, predicate_words=(0, 3)), 3)] == ["O", "B-V", "I-V"]


def test_boundaries_enclose_the_predicate_and_its_arguments():
    frame = Frame(3, arguments=[Argument("A0", (2, 3)), Argument("A1", (5, 6))])
    assert head_tags(frame, 8, boundaries=True) == ["O", "<BOA>", "A0", "O", "O", "A1", "<EOA>", "O"]
    assert head_tags(Frame(1, arguments=[Argument("A1", (2, 3))]), 3, boundaries=True) == ["<BOA>", "O", "A1"]
    assert head_tags(Frame(0, arguments=[Argument("A0", (0, 1))]), 2, boundaries=True) == ["A0", "<EOA>"]


def test_greedy_decoding_stops_at_the_first_boundary_on_each_side():
    scheme = TagScheme("heads", ["A0", "A1"], boundaries=True)
    names = ["A1", "<BOA>", "A0", "O", "A1", "<EOA>", "A0", "<EOA>"]
    emissions = 9.0 * torch.nn.functional.one_hot(torch.tensor([[scheme.ids[name] for name in names]]), len(scheme))
    (frame,) = frames_of(GreedyDecoder(scheme), emissions, Layout.of([8], [(0, 3)], torch.device("cpu")))
    assert [(argument.role, argument.words) for argument in frame.arguments] == [("A0", (2, 3)), ("A1", (4, 5))]
