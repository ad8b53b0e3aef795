"""The first phase: training the embedder, the stack, the decoder and the predicate finder."""

import random
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..errors import PnmaError
from ..labelling import LayerSource
from ..memory.lessons.collection import Lessons
from ..memory.texts import PublicTexts
from ..model import PnmaModel
from ..records import Sentence
from .batches import SentenceBatches
from .calibration import calibrate_model
from .dependencies import prepare_head_words
from .earlier_model import choose_trained_parts, load_earlier_model, was_trained_on
from .evaluation import dev_score
from .features import encoder_features
from .fine_tuning import fine_tune
from .loop import Phase
from .lora import tuned_encoder
from .memory_entries import public_corpora
from .new_model import new_model
from .new_roles import check_new_roles
from .processes import say
from .recipe import FEW_SENTENCES, FINE_TUNING, FINE_TUNING_ON_FEW, TrainRecipe, read_recipe
from .restyling import restyled
from .run import Job, Run
from .splits import Splits

_SENTENCES_FOR_STATISTICS = 256


def run_base_phase(job: Job, settings: dict[str, Any]) -> None:
    """Trains or fine-tunes a model and saves it, unless that was already done. `settings` override the job's recipe."""
    sections = read_recipe(job.recipe) if job.recipe else {}
    settings = sections.get("train", {}) | settings
    if source := settings.get("start_from"):
        job.require_other_output(source, "--start-from")
        model, shape = load_earlier_model(source, settings)
        splits, recipe = job.read(model.config), TrainRecipe(**settings | shape)
        choose_trained_parts(model, recipe)
        if not (splits.dev and was_trained_on(model, splits)):
            _refuse_what_needs_own_corpus(model, recipe, splits)
            usual = FINE_TUNING_ON_FEW if len(splits.train) < FEW_SENTENCES else FINE_TUNING
            defaults: dict[str, Any] = {name: value for name, value in usual.items() if name not in settings}
            _start_fine_tuning(job, replace(recipe, **defaults), splits, model)
            return
        splits.notes.append(_leave_memory_behind(model))
        model.config.fold_case = model.embedder.folds_case = recipe.fold_case
    elif job.dev:
        splits, recipe = job.read(), TrainRecipe(**settings)
        model = new_model(recipe, splits)
    else:
        raise PnmaError("a new model needs --dev, which chooses the best epoch; only --start-from can do without")
    prepare_head_words(model, splits, job.dependencies)
    Run(job, recipe, splits, model).carry_out(partial(_train_base, recipe=recipe, adapt_settings=sections.get("adapt")))


def _refuse_what_needs_own_corpus(model: PnmaModel, recipe: TrainRecipe, splits: Splits) -> None:
    given = {
        "--pseudo-labelled": splits.pseudo,
        "--restyle": recipe.restyle,
        "a change of --fold-case": recipe.fold_case != model.config.fold_case,
    }
    if flag := next(filter(given.get, given), None):
        raise PnmaError(f"fine-tuning cannot take {flag}, which needs the model's own training corpus and --dev")


def _start_fine_tuning(job: Job, recipe: TrainRecipe, splits: Splits, model: PnmaModel) -> None:
    check_new_roles(model.config.roles, splits.roles)
    if job.public_text:
        public_corpora(splits.train + splits.extra, job.credit)
    if not splits.dev:
        lexicon = model.vocabulary.lexicon
        splits = splits.with_held_out(recipe.seed, {*model.config.roles, *lexicon.lemmas, *lexicon.descriptions})
    prepare_head_words(model, splits, job.dependencies)
    Run(job, recipe, splits, model).carry_out(partial(fine_tune, recipe=recipe))


def _leave_memory_behind(model: PnmaModel) -> str:
    """Readies a model to train on with its own corpus, and returns a line for the user.

    That changes all weights, the embedder's too, from which the entries and the lessons were made.
    """
    behind = ", and its memory and lessons are left behind" * (model.memory is not None or bool(model.lessons))
    model.memory, model.lessons, model.texts, model.public_texts = None, Lessons(), {}, PublicTexts()
    model.config.neighbours, model.config.use_memory = 0, False
    model.config.temperature, model.config.least_score, model.config.sense_temperature = 1.0, 0.0, 1.0
    return f"this is the corpus that the model was trained on, so its training goes on{behind}"


def _train_base(run: Run, recipe: TrainRecipe, adapt_settings: dict[str, Any] | None) -> None:
    model, splits = run.model, run.splits
    own = run.training_sentences
    sentences, extra_from = own + splits.pseudo + splits.extra, len(own) + len(splits.pseudo)
    train_layers, dev_layers = (encoder_features(run, recipe, part) for part in (sentences, splits.dev))
    if model.embedder.encoder is not None and recipe.standardise and not recipe.start_from:
        _measure_layers(model, own, train_layers)
    sources = [(len(splits.pseudo), recipe.pseudo_parts), (len(splits.extra), recipe.extra_parts)]
    batches = SentenceBatches(sentences, recipe, sources)

    def loss(batch: list[int]) -> Tensor:
        members, layers = batches.members(batch), train_layers and train_layers(batch)
        if recipe.restyle:
            generator = random.Random(int(torch.randint(2**62, ())))  # the loop seeds torch for each step
            members = [restyled(sentence, recipe.restyle, generator) for sentence in members]
        pseudo, extra = sum(len(own) <= n < extra_from for n in batch), sum(n >= extra_from for n in batch)
        return model(members, layers=layers, extra=extra, pseudo=pseudo, return_loss=True, decode=False).loss

    with tuned_encoder(model, recipe, run.accelerator, model.packing.adapter if model.packing else {}) as encoder:
        parts = [model.conditioning, model.stack, model.embedder.dropout, model.predicate_finder, encoder]
        phase = Phase(
            batches=batches,
            loss=loss,
            terms=batches.frames,
            evaluate=lambda: dev_score(run, dev_layers),
            learning=[part for part in parts if part is not None],
            encoder_learning_rate=recipe.encoder_rate,
        )
        record = run.learn(phase)
    record["credits"] |= model.record.get("train", {}).get("credits", {})
    if recipe.calibrate:
        calibrate_model(run, dev_layers)
    result = dev_score(run, dev_layers)
    say(run.accelerator, f"{result.name}: development F1 {result.f1:.2f} with gold predicates")
    run.finish({"train": record | {"score": result.to_dict()}, "adapt_settings": adapt_settings or {}})


@torch.no_grad()
def _measure_layers(model: PnmaModel, sentences: list[Sentence], cached: LayerSource | None) -> None:
    """Sets the statistics that standardise the encoder's layers.

    A few of an encoder's dimensions are a hundred times the others, and would drown them under dropout.
    """
    sample = random.Random(0).sample(range(len(sentences)), min(_SENTENCES_FOR_STATISTICS, len(sentences)))
    layers = cached(sample) if cached else model.embedder.layers([sentences[number] for number in sample])
    deviation, mean = torch.std_mean(layers.float(), dim=0, correction=0)
    model.embedder.mix.mean.copy_(mean)
    # The floor keeps a dimension that hardly varied in the sample from exploding on other text.
    model.embedder.mix.deviation.copy_(deviation.maximum(0.1 * deviation.mean(1, keepdim=True)).clamp(min=1e-6))
