"""The first phase: training the embedder, the stack, the decoder and the predicate finder."""

import random
from typing import Any

import torch
from torch import Tensor

from ..hub.storage import read_record
from ..labelling import LayerSource
from ..model import PnmaModel
from ..records import Sentence
from .batches import SentenceBatches
from .calibration import calibrate
from .evaluation import base_score
from .features import cache_features
from .loop import Phase
from .lora import add_lora
from .new_model import new_model
from .processes import on_main, say
from .recipe import TrainRecipe
from .run import Job, Run

_ENCODER_LEARNING_RATES = {"frozen": 0.0, "lora": 4e-4, "full": 3e-5}
_SENTENCES_FOR_STATISTICS = 256


def train(job: Job, recipe: TrainRecipe, adapt_settings: dict[str, Any] | None = None) -> None:
    """Trains and saves a base model, unless that was already done. `adapt_settings` go into its record."""
    run = Run(job, recipe, lambda corpus: new_model(recipe, corpus))
    run.carry_out(lambda run: _train_base(run, recipe, adapt_settings))


def _train_base(run: Run, recipe: TrainRecipe, adapt_settings: dict[str, Any] | None) -> None:
    model, corpus, encoder = run.model, run.corpus, run.model.embedder.encoder
    # Without the predicate finder, a sentence with no frame has nothing to teach.
    numbers = [n for n, sentence in enumerate(corpus.train) if sentence.frames or model.predicate_finder is not None]
    sentences = [corpus.train[number] for number in numbers] + corpus.extra
    train_layers = dev_layers = None
    if encoder is not None:
        if recipe.tuning == "frozen" and recipe.cache_features:
            train_layers = cache_features(run.accelerator, model.embedder, sentences, run.cache)
            dev_layers = cache_features(run.accelerator, model.embedder, corpus.dev, run.cache)
        if recipe.standardise and not recipe.start_from:
            _measure_layers(model, sentences[: len(numbers)], train_layers)
    merge_lora = None
    if recipe.tuning == "lora":
        merge_lora = add_lora(model.get_submodule("embedder.encoder.transformer"), recipe, run.accelerator)

    batches = SentenceBatches(sentences, recipe, len(corpus.extra), recipe.extra_parts)

    def loss(batch: list[int]) -> Tensor:
        layers, extra = train_layers and train_layers(batch), sum(n >= len(numbers) for n in batch)
        return model(batches.members(batch), layers=layers, extra=extra, return_loss=True, decode=False).loss

    parts = [model.conditioning, model.stack, model.embedder.dropout, model.predicate_finder]
    phase = Phase(
        batches=batches,
        loss=loss,
        terms=batches.frames,
        evaluate=lambda: base_score(run, dev_layers),
        learning=[part for part in [*parts, None if recipe.tuning == "frozen" else encoder] if part is not None],
        encoder_learning_rate=recipe.encoder_learning_rate or _ENCODER_LEARNING_RATES[recipe.tuning],
    )
    record = run.learn(phase)
    if recipe.start_from:
        record["credits"] |= read_record(recipe.start_from).get("train", {}).get("credits", {})
    if merge_lora is not None:
        merge_lora()
    if recipe.calibrate:
        chosen = on_main(run.accelerator, lambda: calibrate(model, corpus.dev, dev_layers))
        model.config.temperature, model.config.least_score = chosen
    result = base_score(run, dev_layers)
    say(run.accelerator, f"{result.name}: development F1 {result.f1:.2f} with gold predicates")
    run.finish({"train": record | {"score": result.to_dict()}, "adapt_settings": adapt_settings or {}})


@torch.no_grad()
def _measure_layers(model: PnmaModel, sentences: list[Sentence], cached: LayerSource | None) -> None:
    """A few of an encoder's dimensions are a hundred times the others, and would drown them under dropout."""
    sample = random.Random(0).sample(range(len(sentences)), min(_SENTENCES_FOR_STATISTICS, len(sentences)))
    layers = cached(sample) if cached else model.embedder.layers([sentences[number] for number in sample])
    deviation, mean = torch.std_mean(layers.float(), dim=0, correction=0)
    model.embedder.mix.mean.copy_(mean)
    # The floor keeps a dimension that hardly varied in the sample from exploding on other text.
    model.embedder.mix.deviation.copy_(deviation.maximum(0.1 * deviation.mean(1, keepdim=True)).clamp(min=1e-6))
