"""After training: a temperature that makes the probabilities honest, and the least that an argument needs."""

from collections.abc import Iterable, Sequence

import torch

from dataset_scripts.calibration import calibration_error
from dataset_scripts.scoring import score

from ..embedding.layout import Layout
from ..labelling import LayerSource, role_scores
from ..model import PnmaModel
from ..records import Sentence
from ..roles.spans import Calibration, Spans
from ..roles.tags import TagScheme
from .processes import on_main
from .run import Run
from .sense_calibration import sense_temperature

_TEMPERATURES = (1.0, 1.2, 1.4, 1.6, 1.8, 2.0, 2.3, 2.6)
_LEAST_SCORES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4)
# Two numbers need no more than this.
_MOST_SENTENCES = 2000


def calibrate_model(run: Run, layers: LayerSource | None) -> None:
    """Fits the model's temperatures and its threshold to the run's development data."""
    model, dev = run.model, run.splits.dev

    def vectors(numbers: list[int]) -> torch.Tensor:
        return model.embedder([dev[number] for number in numbers], layers and layers(numbers))[1]

    fitted = on_main(run.accelerator, lambda: (*calibrate(model, dev, layers), sense_temperature(model, dev, vectors)))
    model.config.temperature, model.config.least_score, model.config.sense_temperature = fitted


@torch.no_grad()
def calibrate(model: PnmaModel, dev: Sequence[Sentence], layers: LayerSource | None) -> Calibration:
    """Fits the temperature to the calibration error, and then the threshold on arguments to the F1."""
    step = -(-len(dev) // _MOST_SENTENCES)
    gold, own_layers = dev[::step], layers and (lambda numbers: layers([number * step for number in numbers]))
    batches = [(scores.sentences, scores.layout, scores.emissions) for scores in role_scores(model, gold, own_layers)]
    decode = model.tagger.decoder.spans
    found = {
        temperature: [(owners, layout, decode(emissions, layout, temperature)) for owners, layout, emissions in batches]
        for temperature in _TEMPERATURES
    }
    temperature = min(found, key=lambda t: calibration_error(gold, with_frames(gold, found[t], model.scheme, 0)))
    best = found[temperature]
    least = max(_LEAST_SCORES, key=lambda least: score(gold, with_frames(gold, best, model.scheme, least)).f1)
    return Calibration(temperature, least)


def with_frames(
    sentences: Sequence[Sentence],
    found: Iterable[tuple[list[int], Layout, Spans]],
    scheme: TagScheme,
    least_score: float,
) -> list[Sentence]:
    """The sentences with the frames of some batches, each of which comes with its propositions' sentences."""
    frames = {
        (number, frame.predicate): frame
        for owners, layout, spans in found
        for number, frame in zip(owners, spans.frames(layout, scheme, least_score), strict=True)
    }
    style = scheme.style
    return [s.with_frames([frames[number, at] for at in s.predicates], style) for number, s in enumerate(sentences)]
