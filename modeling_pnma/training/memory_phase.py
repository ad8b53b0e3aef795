"""The second phase: building a memory over a frozen base, and training the layers that read it."""

from pathlib import Path

import torch

from ..errors import PnmaError
from ..memory.store import sentence_id
from ..model import PnmaModel
from .argument_memory import argument_phase
from .corpus import Corpus
from .evaluation import base_score
from .features import shared_features
from .processes import on_main, say
from .recipe import AdaptRecipe
from .run import Job, Run
from .state_memory import state_phase

# Each gives the model an untrained memory of its kind, and says how to train it.
_PHASES = {"arguments": argument_phase, "states": state_phase}


def adapt(job: Job, recipe: AdaptRecipe, source: str) -> None:
    """Saves the model at `source` with a new memory, unless that was already done."""
    if Path(source).resolve() == job.output.resolve():
        raise PnmaError("--output must differ from --model, which a killed run needs in order to resume")
    run = Run(job, recipe, lambda corpus: frozen_base(source, corpus))
    run.carry_out(lambda run: _train_memory(run, recipe))


def _train_memory(run: Run, recipe: AdaptRecipe) -> None:
    model, sentences = run.model, run.corpus.train + run.corpus.extra
    dev_layers = shared_features(run, run.corpus.dev)
    without = base_score(run, dev_layers)
    torch.manual_seed(recipe.seed)
    model.config.memory_kind, model.config.neighbours = recipe.memory_kind, recipe.neighbours
    phase = _PHASES[recipe.memory_kind](run, recipe, sentences, dev_layers)
    record = run.learn(phase)
    with_memory, entries = phase.evaluate(), on_main(run.accelerator, lambda: len(model.memory or ()))
    model.texts = {sentence_id(s.words): s.words for s in sentences if s.frames} if recipe.store_text else {}
    model.config.use_memory = with_memory.f1 >= without.f1
    figures = f"development F1 {with_memory.f1:.2f} with memory, {without.f1:.2f} without"
    say(run.accelerator, f"{without.name}: {figures} ({entries:,} entries)")
    if not model.config.use_memory:
        say(run.accelerator, "the memory is worse, so the saved model uses it only when asked (memory=True, --memory)")
    record |= {"entries": entries, "score": with_memory.to_dict(), "score_without_memory": without.to_dict()}
    run.finish(model.record | {"adapt": record})


def frozen_base(source: str, corpus: Corpus) -> PnmaModel:
    model = PnmaModel.from_pretrained(source).requires_grad_(False)
    if corpus.style == model.config.style and (unknown := corpus.roles - set(model.config.roles)):
        raise PnmaError(f"the corpus has roles that the model lacks: {', '.join(sorted(unknown))}")
    if not any(frame.arguments for sentence in corpus.train for frame in sentence.frames):
        raise PnmaError("no training sentence has an argument, so there is nothing to remember")
    return model
