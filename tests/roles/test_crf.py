"""The CRF decoder against enumeration of every tag sequence."""

import itertools
import math
from collections import Counter

import pytest
import torch
from toy import frames_of, spans_of

from modeling_pnma.embedding.layout import Layout
from modeling_pnma.roles.crf import viterbi
from modeling_pnma.roles.decoders import CrfDecoder
from modeling_pnma.roles.tags import TagScheme

LENGTHS, PREDICATES = [4, 1, 3, 2], [1, 0, 2, 0]
SCHEMES = {"spans": TagScheme("spans", ["ARGM-TMP", "C-ARG1"]), "heads": TagScheme("heads", ["ARG0", "ARG1"])}


def legal_paths(scheme, length, predicate):
    def is_legal(names):
        if scheme.style == "heads":
            return True
        continues = all(name[0] != "I" or name[2:] == before[2:] for before, name in itertools.pairwise(["O", *names]))
        return continues and [at for at, name in enumerate(names) if name == "B-V"] == [predicate]

    paths = itertools.product(range(len(scheme)), repeat=length)
    return torch.tensor([path for path in paths if is_legal([scheme.names[tag] for tag in path])])


def path_scores(crf, emissions, paths):
    moves = crf.transitions.double()[paths[:, :-1], paths[:, 1:]].sum(1)
    ends = crf.start.double()[paths[:, 0]] + crf.end.double()[paths[:, -1]]
    return emissions.double()[torch.arange(paths.shape[1]), paths].sum(1) + moves + ends


@pytest.fixture(params=itertools.product(SCHEMES, [(1, 1), (30, 10), (1e4, 1), (1, 1e4), (1e6, 1e6)]), ids=str)
def case(request):
    style, (emission_scale, transition_scale) = request.param
    torch.manual_seed(0)
    decoder = CrfDecoder(SCHEMES[style])
    for parameter in decoder.parameters():
        torch.nn.init.normal_(parameter, std=transition_scale)
    emissions = (emission_scale * torch.randn(4, 4, len(decoder.scheme))).requires_grad_()
    paths = [legal_paths(decoder.scheme, *pair) for pair in zip(LENGTHS, PREDICATES, strict=True)]
    scores = [path_scores(decoder.crf, emissions[row], paths[row]) for row in range(4)]
    return decoder, emissions, Layout.of(LENGTHS, list(enumerate(PREDICATES)), torch.device("cpu")), paths, scores


def test_loss_and_gradients(case):
    decoder, emissions, layout, paths, scores = case
    tags = layout.pad(torch.cat([found[len(found) // 2] for found in paths]))
    expected = sum(found.logsumexp(0) - found[len(found) // 2] for found in scores)
    loss = decoder.loss(emissions, tags, layout)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-9)
    inputs = [emissions, *decoder.parameters()]
    torch.testing.assert_close(torch.autograd.grad(loss, inputs), torch.autograd.grad(expected, inputs))


def test_marginals(case):
    decoder, emissions, layout, paths, scores = case
    marginals = decoder.lattice(emissions, layout).marginals
    for row, length in enumerate(LENGTHS):
        chosen = torch.nn.functional.one_hot(paths[row], len(decoder.scheme))
        torch.testing.assert_close(marginals[row, :length], (scores[row].softmax(0)[:, None, None] * chosen).sum(0))


def test_best_path_and_the_probability_of_each_argument(case):
    decoder, emissions, layout, paths, scores = case
    for row, frame in enumerate(frames_of(decoder, emissions, layout)):
        spans = [spans_of(decoder.scheme, path) for path in paths[row].tolist()]
        best = [span for span in spans[scores[row].argmax()] if span[0] != "V"]
        assert [(argument.role, *argument.words) for argument in frame.arguments] == best
        for argument, span in zip(frame.arguments, best, strict=True):
            expected = scores[row].softmax(0)[[span in found for found in spans]].sum().item()
            assert argument.score == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("temperature", [1, 2.5])
def test_the_probability_of_every_other_role_on_the_same_words(case, temperature):
    decoder, emissions, layout, paths, scores = case
    found, scheme = decoder.spans(emissions, layout, temperature), decoder.scheme
    assert torch.equal(found.tags, decoder.spans(emissions, layout).tags)
    for row, first, stop, beliefs in zip(
        found.rows, found.firsts.tolist(), found.stops.tolist(), found.scores, strict=True
    ):
        spans, chances = (
            [spans_of(scheme, path) for path in paths[row].tolist()],
            (scores[row] / temperature).softmax(0),
        )
        for tag in scheme.openings:
            expected = chances[[(scheme.roles[tag], first, stop) in own for own in spans]].sum().item()
            assert beliefs[tag].exp().item() == pytest.approx(expected, abs=1e-6)


def test_a_long_sentence_neither_underflows_nor_drifts():
    # With no scores at all, every one of the 3^1000 paths is as likely as any other.
    decoder, layout = CrfDecoder(SCHEMES["heads"]), Layout.of([1000], [(0, 5)], torch.device("cpu"))
    loss = decoder.loss(torch.zeros(1, 1000, 3), torch.zeros(1, 1000, dtype=torch.long), layout)
    assert loss.item() == pytest.approx(1000 * math.log(3))


def test_a_repeated_numbered_role_keeps_its_likelier_span():
    scheme, layout = TagScheme("spans", ["ARG0", "ARG1"]), Layout.of([3], [(0, 1)], torch.device("cpu"))
    emissions = torch.zeros(1, 3, len(scheme))
    emissions[0, 0, scheme.ids["B-ARG1"]], emissions[0, 0, scheme.ids["B-ARG0"]] = 5, 4
    emissions[0, 2, scheme.ids["B-ARG1"]] = 9
    decoder = CrfDecoder(scheme)
    plain = viterbi(decoder.lattice(emissions, layout).emissions, decoder.crf.constrained_transitions(), layout.lengths)
    assert [scheme.names[tag] for tag in plain[0]] == ["B-ARG1", "B-V", "B-ARG1"]
    (frame,) = frames_of(decoder, emissions, layout)
    assert [(argument.role, argument.words) for argument in frame.arguments] == [("ARG0", (0, 1)), ("ARG1", (2, 3))]


@pytest.mark.parametrize("seed", range(5))
def test_random_scores_give_well_formed_frames(seed):
    torch.manual_seed(seed)
    scheme = TagScheme("spans", ["A0", "ARG1", "ARGM-TMP", "C-ARG1", "R-A0"])
    lengths = torch.randint(1, 30, (20,)).tolist()
    layout = Layout.of(lengths, [(row, length // 2) for row, length in enumerate(lengths)], torch.device("cpu"))
    frames = frames_of(CrfDecoder(scheme), 5 * torch.randn(20, max(lengths), len(scheme)), layout)
    for frame, length in zip(frames, lengths, strict=True):
        names = [argument.role for argument in frame.arguments]
        assert names.count("A0") <= 1 and names.count("ARG1") <= 1
        covered = [
            at for first, stop in [frame.verb_range, *(a.words for a in frame.arguments)] for at in range(first, stop)
        ]
        assert len(covered) == len(set(covered)) and max(covered) < length
        assert frame.verb_range[0] == frame.predicate == length // 2
        assert all(0 <= argument.score <= 1 for argument in frame.arguments)


@pytest.mark.parametrize("least", [0.01, 0.2])
def test_the_candidates_are_all_spans_that_are_likely_enough(case, least):
    decoder, emissions, layout, paths, scores = case
    expected = Counter()
    for row in range(len(LENGTHS)):
        for path, chance in zip(paths[row].tolist(), (scores[row] / 2).softmax(0).tolist(), strict=True):
            expected.update({(row, first, stop): chance for _, first, stop in spans_of(decoder.scheme, path)})
    found = decoder.candidates(emissions, layout, 2, least)
    places = zip(found.rows.tolist(), found.firsts.tolist(), found.stops.tolist(), strict=True)
    chances = dict(zip(places, found.scores.logsumexp(1).exp().tolist(), strict=True))
    assert chances == pytest.approx({place: chance for place, chance in expected.items() if chance >= least}, abs=1e-6)
