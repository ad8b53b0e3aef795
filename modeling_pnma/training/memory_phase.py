"""The second phase: building the memory, and training the rank vectors, classifier and decoder that read it."""

from pathlib import Path

import torch

from dataset_scripts.scoring import Score, score

from ..errors import PnmaError
from ..layout import Layout, fill_batches
from ..memory import sentence_id
from ..model import PnmaModel
from .activations import cache_neighbours, cache_states, draw_memory, pair_counts
from .cache import RowCache
from .corpus import Corpus
from .loop import Phase
from .processes import own_share, say, total_score
from .recipe import AdaptRecipe
from .run import Job, Run

_PAIRS_AT_ONCE = 4096


def adapt(job: Job, recipe: AdaptRecipe, source: str) -> None:
    """Saves the model at `source` with a new memory, unless that was already done."""
    if Path(source).resolve() == job.output.resolve():
        raise PnmaError("--output must differ from --model, which a killed run needs in order to resume")
    run = Run(job, recipe, lambda corpus: _frozen_base(source, corpus))
    if not run.claim():
        return
    model, train, dev = run.model, run.corpus.train, run.corpus.dev
    states, dev_states = cache_states(run, train), cache_states(run, dev)
    memory = draw_memory(run, train, states, recipe.memory_fraction)
    model.texts = {sentence_id(s.words): s.words for s in train if s.frames} if recipe.store_text else {}
    head = model.attach_memory(memory, recipe.neighbours)
    neighbours = cache_neighbours(run, train, states, training=True)
    dev_neighbours = cache_neighbours(run, dev, dev_states, training=False)

    numbers = [number for number, sentence in enumerate(train) if sentence.frames]

    def inputs(batch: list[int]) -> dict[str, torch.Tensor]:
        chosen = [numbers[n] for n in batch]
        return {"states": states(chosen).float(), "neighbours": neighbours(chosen)}

    sentences = [train[number] for number in numbers]
    record = run.learn(Phase(sentences, inputs, lambda: _evaluate(run, dev_states, dev_neighbours), [head]))
    with_memory, without = _evaluate(run, dev_states, dev_neighbours), _evaluate(run, dev_states, None)
    model.config.use_memory = with_memory.f1 >= without.f1
    figures = f"development F1 {with_memory.f1:.2f} with memory, {without.f1:.2f} without"
    say(run.accelerator, f"{without.name}: {figures} ({len(memory):,} entries)")
    if not model.config.use_memory:
        say(run.accelerator, "the memory is worse, so the saved model uses it only when asked (memory=True, --memory)")
    record |= {"entries": len(memory), "score": with_memory.to_dict(), "score_without_memory": without.to_dict()}
    run.finish(model.record | {"adapt": record})


def _frozen_base(source: str, corpus: Corpus) -> PnmaModel:
    model = PnmaModel.from_pretrained(source).requires_grad_(False)
    if corpus.style == model.config.style and (unknown := corpus.roles - set(model.config.roles)):
        raise PnmaError(f"the corpus has roles that the model lacks: {', '.join(sorted(unknown))}")
    return model


@torch.no_grad()
def _evaluate(run: Run, states: RowCache, neighbours: RowCache | None) -> Score:
    model, dev = run.model, run.corpus.dev
    share = own_share(run.accelerator, len(dev))
    system = {number: dev[number].with_frames([], model.config.style) for number in share}
    order = sorted((number for number in share if dev[number].frames), key=lambda number: len(dev[number].words))
    for batch in fill_batches(order, pair_counts(dev).__getitem__, _PAIRS_AT_ONCE):
        propositions = [(n, predicate) for n, number in enumerate(batch) for predicate in dev[number].predicates]
        layout = Layout.of([len(dev[number].words) for number in batch], propositions, model.device)
        found = None if neighbours is None else neighbours(batch)
        frames = model.decode(layout.pad(states(batch).float()), layout, found)
        for (n, _), frame in zip(propositions, frames, strict=True):
            system[batch[n]].frames.append(frame)
    return total_score(score([dev[number] for number in share], system.values()))
