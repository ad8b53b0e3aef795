"""After training: a temperature that makes the probabilities honest, and the least that an argument needs."""

from collections.abc import Iterable, Sequence

import torch

from dataset_scripts.calibration import calibration_error
from dataset_scripts.scoring import score

from ..embedding.layout import Layout
from ..labelling import LayerSource, proposition_states
from ..memory.decoding import find_spans
from ..model import PnmaModel
from ..records import Sentence
from ..roles.spans import Spans

_TEMPERATURES = (1.0, 1.2, 1.4, 1.6, 1.8, 2.0, 2.3, 2.6)
_LEAST_SCORES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4)
# Two numbers need no more than this.
_MOST_SENTENCES = 2000


@torch.no_grad()
def calibrate(model: PnmaModel, dev: Sequence[Sentence], layers: LayerSource | None) -> tuple[float, float]:
    """The temperature changes no label. Leaving out arguments that are probably wrong then raises the F1."""
    config, step = model.config, -(-len(dev) // _MOST_SENTENCES)
    gold, own_layers = dev[::step], layers and (lambda numbers: layers([number * step for number in numbers]))
    batches = [([n for n, _ in b.frames], b.layout, b.states) for b in proposition_states(model, gold, own_layers)]
    config.least_score, found, errors = 0.0, {}, {}
    for temperature in _TEMPERATURES:
        config.temperature = temperature
        found[temperature] = [(owners, layout, find_spans(model, states, layout)) for owners, layout, states in batches]
        errors[temperature] = calibration_error(gold, with_frames(model, gold, found[temperature]))
    temperature, scores = min(errors, key=errors.__getitem__), {}
    for least in _LEAST_SCORES:
        config.least_score = least
        scores[least] = score(gold, with_frames(model, gold, found[temperature])).f1
    return temperature, max(scores, key=scores.__getitem__)


def with_frames(
    model: PnmaModel, sentences: Sequence[Sentence], found: Iterable[tuple[list[int], Layout, Spans]]
) -> list[Sentence]:
    """The sentences with the frames of some batches, each of which comes with its propositions' sentences."""
    frames = {
        (number, frame.predicate): frame
        for owners, layout, spans in found
        for number, frame in zip(owners, spans.frames(layout, model.scheme, model.config.least_score), strict=True)
    }
    style = model.config.style
    return [s.with_frames([frames[number, at] for at in s.predicates], style) for number, s in enumerate(sentences)]
