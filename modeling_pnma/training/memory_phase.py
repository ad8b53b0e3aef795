"""The second phase: building a memory over a frozen base, or adding to the memory that a model has."""

from typing import Any

import torch

from dataset_scripts.corpora.catalogue import credits_of
from dataset_scripts.scoring import Score

from .. import load
from ..errors import PnmaError, counted
from ..labelling import check_requests
from ..memory.texts import PublicTexts
from ..model import PnmaModel
from ..records import Sentence
from .evaluation import corpus_score, dev_score
from .features import shared_features
from .memory_entries import add_entries, keep_texts, public_corpora
from .memory_kinds import MEMORY_KINDS
from .processes import on_main, say
from .recipe import AdaptRecipe, read_recipe
from .run import Job, Run
from .splits import Splits, argument_count, file_names


def run_memory_phase(job: Job, settings: dict[str, Any], source: str) -> None:
    """Saves the model at `source` with the job's sentences in its memory, unless that was already done.

    `settings` override those of the job's recipe, or else of the recipe that the model was trained with.
    """
    job.require_other_output(source, "--model")
    given = (read_recipe(job.recipe)["adapt"] if job.recipe else {}) | settings
    model = load(source, device="cpu").requires_grad_(False)
    is_new = model.memory is None or job.new_memory
    if is_new:
        if not job.dev:
            raise PnmaError("a new memory needs --dev, with sentences that the model was not trained on")
        recipe = AdaptRecipe(**({} if job.recipe else model.record.get("adapt_settings", {})) | given)
    elif job.test:
        raise PnmaError("--test is for a new memory; pnma evaluate scores any model")
    else:
        recipe = AdaptRecipe(**given | _memory_shape(model, given))
    splits = memory_splits(job, model)
    run = Run(job, recipe, splits, model)
    run.carry_out(lambda run: (_train_memory if is_new else _add_to_memory)(run, recipe))


def memory_splits(job: Job, model: PnmaModel) -> Splits:
    """The job's sentences, checked for what a memory of this model can hold."""
    splits = job.read(model.config)
    if splits.style == model.config.style and (unknown := splits.roles - set(model.config.roles)):
        roles = ", ".join(sorted(unknown))
        raise PnmaError(f"the corpus has roles that the model lacks: {roles}; pnma train --start-from can add them")
    if not argument_count(splits.train):
        raise PnmaError("no training sentence has an argument, so there is nothing to remember")
    if job.public_text:
        public_corpora(splits.train + splits.extra, job.credit)
    return splits


def _memory_shape(model: PnmaModel, given: dict[str, Any]) -> dict[str, Any]:
    shape = {name: getattr(model.config, name) for name in MEMORY_KINDS[model.config.memory_kind].fixed_settings}
    for name, value in shape.items():
        if given.get(name, value) != value:
            raise PnmaError(f"the model's memory has {name} {value}; to replace it with a new one, pass --new-memory")
    return shape


def _add_to_memory(run: Run, recipe: AdaptRecipe) -> None:
    model, sentences = run.model, run.splits.train + run.splits.extra
    added, removed = add_entries(model, sentences)
    if recipe.store_text or run.job.public_text:
        keep_texts(model, sentences, run.job.public_text, run.job.credit)
    replaced = f", in place of {removed:,} that had other roles" if removed else ""
    joined = counted(added, "entry", "entries")
    say(run.accelerator, f"{joined} joined the memory{replaced}; it now has {len(model.memory or ()):,}")
    if not added and not removed:
        run.finish(model.record)
        return
    update = run.data_record() | {"entries": added, "refitted": False}
    if run.splits.dev:
        dev_layers = shared_features(run, run.splits.dev)
        if refit := MEMORY_KINDS[model.config.memory_kind].refit:
            update["refitted"] = refit(run, model.memory, dev_layers)
        update |= _compare(run, dev_score(run, dev_layers, use_memory=True), dev_score(run, dev_layers))
        if update["refitted"]:
            _choose_default(run, update)
    run.finish(run.updated_record("memory", update))


def _train_memory(run: Run, recipe: AdaptRecipe) -> None:
    model, sentences = run.model, run.training_sentences + run.splits.extra
    test = Splits.read(run.job.test, (), (), None, model.config).train if run.job.test else []
    check_requests(model, test)
    dev_layers = shared_features(run, run.splits.dev)
    without = dev_score(run, dev_layers)
    torch.manual_seed(recipe.seed)
    model.config.memory_kind, model.config.neighbours = recipe.memory_kind, recipe.neighbours
    model.config.votes_on_continuations = False
    phase = MEMORY_KINDS[recipe.memory_kind].phase(run, recipe, sentences, dev_layers)
    record = run.learn(phase) | _compare(run, phase.evaluate(), without)
    record["entries"] = on_main(run.accelerator, lambda: len(model.memory or ()))
    say(run.accelerator, f"the memory has {counted(record['entries'], 'entry', 'entries')}")
    _choose_default(run, record)
    if test:
        # Only the main process has filled the store.
        record["test"] = on_main(run.accelerator, lambda: _test_record(run, test))
    model.texts, model.public_texts = {}, PublicTexts()
    if recipe.store_text or run.job.public_text:
        keep_texts(model, sentences, run.job.public_text, run.job.credit)
    updates = [update for update in model.record.get("updates", []) if update["kind"] != "memory"]
    run.finish(model.record | {"adapt": record, "updates": updates})


def _test_record(run: Run, sentences: list[Sentence]) -> dict[str, Any]:
    files, result = file_names(run.job.test), corpus_score(run.model, sentences, None, run.model.config.use_memory)
    say(run.accelerator, f"{result.name}: F1 {result.f1:.2f} on {', '.join(files)}")
    return {"files": files, "credits": credits_of(files), "score": result.to_dict()}


def _compare(run: Run, with_memory: Score, without: Score) -> dict[str, Any]:
    """Reports both scores, and returns them for the record."""
    say(run.accelerator, f"{without.name}: development F1 {with_memory.f1:.2f} with memory, {without.f1:.2f} without")
    return {"score": with_memory.to_dict(), "score_without_memory": without.to_dict()}


def _choose_default(run: Run, record: dict[str, Any]) -> None:
    run.model.config.use_memory = record["score"]["f1"] >= record["score_without_memory"]["f1"]
    if not run.model.config.use_memory:
        say(run.accelerator, "the memory is worse, so the saved model uses it only when asked (memory=True, --memory)")
