"""Fine-tuning a trained model on other data, so that it learns that and keeps the rest."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from ..correcting.teaching import refresh_lessons
from ..errors import counted
from ..frames import Frame
from ..labelling import LayerSource
from ..model import PnmaModel
from ..predicates.lexicon import roleset_words
from ..records import Sentence
from ..roles.scores import RoleScores
from .batches import SentenceBatches
from .calibration import calibrate_model
from .evaluation import ARGUMENTS_TO_CHOOSE, dev_score
from .features import encoder_features
from .loop import Phase
from .lora import tuned_encoder
from .memory_entries import add_entries, keep_texts
from .new_model import frame_rolesets
from .new_roles import add_roles
from .processes import say
from .recipe import TrainRecipe
from .replay import Corrections, answers, file_of, incomplete_files, stored_sentences, tag_probabilities
from .run import Run
from .splits import argument_count
from .vocabularies import grow_lexicon

# A small corpus is gone through several times in an epoch, until that has so many batches.
_LEAST_BATCHES = 50
# The size of the replayed part of a batch beside the new part, and the weight of a replayed frame in the loss.
_REPLAYED_SIZE, _REPLAYED_WEIGHT = 0.7, 3.0
# The parameters that hold new roles and rolesets start from nothing, so they learn this much faster.
_FASTER_FOR_NEW = 20.0


def fine_tune(run: Run, recipe: TrainRecipe) -> None:
    """Trains the run's model on its sentences, adds those to the memory, and saves the result."""
    model, splits = run.model, run.splits
    own = splits.train + splits.extra
    stored = stored_sentences(model, len(own), own + splits.dev, recipe.seed) if recipe.replay else []
    layers, dev_layers = (encoder_features(run, recipe, sentences) for sentences in (own + stored, splits.dev))
    before = dev_score(run, dev_layers, model.uses_memory())
    training = _FineTuning(run, recipe, own, stored, layers)

    _freeze_what_others_read(model, recipe)
    can_choose = argument_count(splits.dev) >= ARGUMENTS_TO_CHOOSE
    with tuned_encoder(model, recipe, run.accelerator) as encoder:
        parts = [model.conditioning, model.stack, model.embedder.dropout, model.predicate_finder, encoder]
        phase = Phase(
            batches=training.batches,
            loss=training.loss,
            terms=training.frame_count,
            evaluate=lambda: dev_score(run, dev_layers),
            learning=[part for part in parts if part is not None],
            encoder_learning_rate=recipe.encoder_rate,
            keeps_best=can_choose,
            rate_factors=training.rate_factors,
        )
        record = run.learn(phase)
    if recipe.calibrate and can_choose:
        calibrate_model(run, dev_layers)

    if model.memory is not None:
        _update_memory(run, recipe, training.annotated, layers, dev_layers)
    if splits.dev:
        after = dev_score(run, dev_layers, model.uses_memory())
        record |= {"score_before": before.to_dict(), "score": after.to_dict()}
        figures = f"{before.f1:.2f} before fine-tuning and {after.f1:.2f} after"
        size = counted(argument_count(splits.dev), "argument")
        say(run.accelerator, f"{after.name}: development F1 {figures}, on {size}")
    if splits.is_held_out:
        # They have served to measure, and the lexicon and the memory can still learn from them.
        held_out = _with_senses(model, splits.dev, answers(model, splits.dev, dev_layers, find=False))
        grow_lexicon(model, held_out)
        if model.memory is not None:
            add_entries(model, held_out, dev_layers)
    refresh_lessons(model, own + splits.dev)
    if recipe.store_text or run.job.public_text:
        keep_texts(model, own + splits.dev * splits.is_held_out, run.job.public_text, run.job.credit)
    run.finish(run.updated_record("fine-tuning", record))


class _FineTuning:
    """The batches and the loss. Making it gives the model the data's new roles, words and rolesets."""

    def __init__(
        self, run: Run, recipe: TrainRecipe, own: list[Sentence], stored: list[Sentence], layers: LayerSource | None
    ) -> None:
        self.model, self.recipe, self.layers = run.model, recipe, layers
        model, count = run.model, len(own)
        found, given = answers(model, own + stored, layers, find=True), answers(model, own, layers, find=False)
        own = _with_true_coverage(run, recipe, own, found[:count])
        corrections = Corrections.of(own, found[:count], given)
        self.annotated = _with_senses(model, own, given)
        self.sentences = self.annotated + stored
        if recipe.replay and model.predicate_finder is not None:
            self.sentences = list(map(corrections.completed, self.sentences, found))
        rehearsed = [
            replace(whole, frames=[frame for frame in whole.frames if frame.predicate not in given.predicates])
            for whole, given in zip(self.sentences, own + stored, strict=True)
        ]
        self.earlier = tag_probabilities(model, rehearsed, layers)

        old_tags, old_rolesets = model.scheme.names, set(model.vocabulary.lexicon.lemmas)
        old_rolesets.update(model.vocabulary.lexicon.descriptions)
        self.rate_factors: dict[str, float] = {}
        if new_roles := _nearest_roles(model, own, given):
            add_roles(model, new_roles)
            self.rate_factors["tagger.classifier."] = _FASTER_FOR_NEW
            for parameter in model.tagger.classifier.parameters():
                _train_only(parameter, [name not in old_tags for name in model.scheme.names])
            say(run.accelerator, f"new roles: {', '.join(new_roles)}")
        self.old_tags = torch.tensor([model.scheme.ids[name] for name in old_tags], device=model.device)
        features = model.predicate_finder and model.predicate_finder.features
        old_features = len(features.weight) if features else 0
        grow_lexicon(model, self.annotated, frame_rolesets(recipe, run.splits))
        if features:
            self.rate_factors["predicate_finder.features."] = _FASTER_FOR_NEW
            _train_only(features.weight, [row >= old_features for row in range(len(features.weight))])
        if new_rolesets := sorted({f.roleset for s in own for f in s.frames if f.roleset} - old_rolesets):
            shown = ", ".join(new_rolesets[:8]) + f" and {len(new_rolesets) - 8:,} more" * (len(new_rolesets) > 8)
            say(run.accelerator, f"new rolesets: {shown}")

        self.new = SentenceBatches(self.sentences[:count], recipe)
        smaller = replace(recipe, batch_size=max(round(_REPLAYED_SIZE * recipe.batch_size), 1))
        self.replayed = SentenceBatches(self.sentences[count:], smaller)

    def batches(self, epoch: int, shuffler: random.Random) -> list[list[int]]:
        """Makes an epoch's batches. Each has new sentences, and replayed ones if there are any."""
        new = self.new(epoch, shuffler)
        new += [batch for _ in range(math.ceil(_LEAST_BATCHES / len(new)) - 1) for batch in self.new(epoch, shuffler)]
        replayed, count = self.replayed(epoch, shuffler) or [[]], len(self.new.sentences)
        shuffler.shuffle(replayed)
        return [batch + [count + n for n in replayed[at % len(replayed)]] for at, batch in enumerate(new)]

    def frame_count(self, batch: list[int]) -> int:
        return sum(len(self.sentences[number].frames) for number in batch)

    def loss(self, batch: list[int]) -> Tensor:
        members, layers = [self.sentences[number] for number in batch], self.layers and self.layers(batch)
        role_loss = partial(self._role_loss, batch)
        return self.model(members, layers=layers, return_loss=True, role_loss=role_loss, decode=False).loss

    def _role_loss(self, batch: list[int], scores: RoleScores) -> Tensor:
        """The cross-entropy with the annotated tags, or with the model's earlier probabilities where there are none.

        It is taken at the model's temperature, so the calibration stays true. While the transitions are fixed, its
        gradient is the marginals less the targets. The value that it reports is summed word by word.
        """
        model, emissions = self.model, scores.emissions.float()
        targets, weights = torch.zeros_like(emissions), emissions.new_ones(len(emissions), 1, 1)
        for row, (at, frame) in enumerate(scores.frames):
            length = len(self.sentences[batch[at]].words)
            if (earlier := self.earlier.get((batch[at], frame.predicate))) is None:
                targets[row, range(length), model.scheme.encode(frame, length)] = 1
            else:
                targets[row, :length, self.old_tags] = earlier.to(targets)
                weights[row] = _REPLAYED_WEIGHT * self.recipe.replay
        with torch.no_grad():
            marginals = model.tagger.decoder.marginals(emissions, scores.layout, model.config.temperature).float()
            marginals = marginals.where(scores.layout.mask[..., None], 0)
            value = (weights * (targets.xlogy(targets) - targets * marginals.clamp(min=1e-30).log())).sum()
        slope = (weights * (marginals - targets) * emissions).sum() / model.config.temperature
        return value + (slope - slope.detach())


def _with_true_coverage(
    run: Run, recipe: TrainRecipe, sentences: list[Sentence], found: list[list[Frame]]
) -> list[Sentence]:
    """The sentences, of which those are partial whose files do not mark every kind of predicate."""
    if recipe.coverage != "auto":
        return [replace(sentence, coverage=recipe.coverage) for sentence in sentences]
    if files := incomplete_files(sentences, found):
        name = min(file or "the data" for file in files) + f" and {len(files) - 1:,} more" * (len(files) > 1)
        advice = "so its other words are not taken for non-predicates (--coverage full would)"
        say(run.accelerator, f"{name} leaves out many predicates that the model knows, {advice}")
    return [replace(s, coverage="partial") if file_of(s) in files else s for s in sentences]


def _with_senses(model: PnmaModel, sentences: Sequence[Sentence], given: Sequence[list[Frame]]) -> list[Sentence]:
    """The sentences with the model's own roleset and lemma in the frames that have no roleset."""

    def filled(frame: Frame, answer: Frame) -> Frame:
        if frame.roleset:
            return frame
        if frame.lemma and answer.roleset and frame.lemma not in (answer.lemma, roleset_words(answer.roleset)[0]):
            return replace(frame, roleset=frame.lemma + (model.vocabulary.lexicon.first_sense or ""))
        return replace(frame, roleset=answer.roleset, lemma=frame.lemma or answer.lemma)

    pairs = zip(sentences, ({frame.predicate: frame for frame in own} for own in given), strict=True)
    return [
        replace(s, frames=[filled(frame, answered[frame.predicate]) for frame in s.frames]) for s, answered in pairs
    ]


def _nearest_roles(model: PnmaModel, sentences: Sequence[Sentence], given: Sequence[list[Frame]]) -> dict[str, str]:
    """For each role that the model lacks, the one that it most often gives to the first word of such arguments."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence, answered in zip(sentences, given, strict=True):
        found = {(f.predicate, at): a.role for f in answered for a in f.arguments for at in range(*a.words)}
        for frame in sentence.frames:
            for argument in frame.arguments:
                if argument.role not in model.scheme.roles:
                    counts[argument.role].update(filter(None, [found.get((frame.predicate, argument.words[0]))]))
    return {role: max(model.config.roles, key=counts[role].__getitem__) for role in sorted(counts)}


def _train_only(parameter: Tensor, rows: list[bool]) -> None:
    """Holds the other rows of a parameter still, which the high rate of its new rows would shake."""
    mask = parameter.new_tensor(rows).view(-1, *[1] * (parameter.dim() - 1))
    parameter.register_hook(lambda gradient: gradient * mask)


def _freeze_what_others_read(model: PnmaModel, recipe: TrainRecipe) -> None:
    """Freezes the weights on which other parts depend.

    The memory's keys and the lessons are made from the embedder's vectors, and replay needs fixed transitions.
    """
    for name, parameter in model.named_parameters():
        if name.startswith(("embedder.", "tagger.decoder.")) and not name.startswith("embedder.encoder."):
            parameter.requires_grad_(False)
    model.embedder.dropout.p = recipe.embedding_dropout


def _update_memory(
    run: Run, recipe: TrainRecipe, sentences: list[Sentence], layers: LayerSource | None, dev_layers: LayerSource | None
) -> None:
    """Adds the new sentences. Where the entries were made by weights that have changed, they must earn their say."""
    model = run.model
    added, _ = add_entries(model, sentences, layers)
    say(run.accelerator, f"{counted(added, 'entry', 'entries')} joined the memory")
    if model.config.use_memory and model.memory is not None and (model.memory.reads_stack or recipe.tuning != "frozen"):
        model.config.use_memory = (
            argument_count(run.splits.dev) >= ARGUMENTS_TO_CHOOSE
            and dev_score(run, dev_layers, use_memory=True).f1 >= dev_score(run, dev_layers).f1
        )
        if not model.config.use_memory:
            cause = "its entries were made by the earlier weights; pnma adapt --new-memory makes new ones"
            say(run.accelerator, f"the memory is now used only when asked, because {cause}")
