"""The second phase of the PNMA paper: a memory of the stack's states, and each training state's neighbours in it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import torch
from accelerate.utils import broadcast
from torch import Tensor

from dataset_scripts.scoring import Score, score

from ..embedding.layout import Layout, fill_batches
from ..labelling import proposition_states
from ..memory.decoding import find_spans
from ..memory.search import train_lists
from ..memory.store import Memory, sentence_digest, state_entries
from ..records import Sentence
from .batches import SentenceBatches
from .cache import RowCache, digest
from .calibration import with_frames
from .features import shared_features
from .loop import Phase
from .processes import own_share, total_score
from .run import Run

_PAIRS_AT_ONCE = 4096


def state_phase(run: Run, sentences: Sequence[Sentence], fraction: float) -> Phase:
    model, dev = run.model, run.corpus.dev
    states, dev_states = cache_states(run, sentences), cache_states(run, dev)
    model.memory, model.config.memory_fraction = (
        draw_memory(run, sentences, states, fraction).to(model.device),
        fraction,
    )
    neighbours = cache_neighbours(run, sentences, states, training=True)
    dev_neighbours = cache_neighbours(run, dev, dev_states, training=False)
    numbers = [number for number, sentence in enumerate(sentences) if sentence.frames]
    batches = SentenceBatches([sentences[number] for number in numbers], run.recipe)

    def inputs(batch: list[int]) -> dict[str, Any]:
        chosen = [numbers[n] for n in batch]
        return {"sentences": batches.members(batch), "states": states(chosen).float(), "neighbours": neighbours(chosen)}

    assert model.memory_head is not None
    return Phase(
        batches, inputs, batches.frames, lambda: state_score(run, dev_states, dev_neighbours), [model.memory_head]
    )


@torch.no_grad()
def state_score(run: Run, states: RowCache, neighbours: RowCache | None) -> Score:
    share = own_share(run.accelerator, len(run.corpus.dev))
    gold, found = [run.corpus.dev[number] for number in share], []
    order = sorted((n for n, sentence in enumerate(gold) if sentence.frames), key=lambda n: len(gold[n].words))
    for batch in fill_batches(order, pair_counts(gold).__getitem__, _PAIRS_AT_ONCE):
        propositions = [(at, predicate) for at, n in enumerate(batch) for predicate in gold[n].predicates]
        layout = Layout.of([len(gold[n].words) for n in batch], propositions, run.model.device)
        numbers = [share[n] for n in batch]
        spans = find_spans(
            run.model, layout.pad(states(numbers).float()), layout, neighbours(numbers) if neighbours else None
        )
        found.append(([batch[at] for at, _ in propositions], layout, spans))
    return total_score(score(gold, with_frames(run.model, gold, found)))


def pair_counts(sentences: Sequence[Sentence]) -> list[int]:
    """Each sentence has one row for each word of each of its frames, frame by frame."""
    return [len(sentence.frames) * len(sentence.words) for sentence in sentences]


def cache_states(run: Run, sentences: Sequence[Sentence]) -> RowCache:
    model, layers = run.model, shared_features(run, sentences)

    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        part = sentences[numbers.start : numbers.stop]
        part_layers = layers and (lambda batch: layers([numbers[n] for n in batch]))
        rows: dict[tuple[int, int], Tensor] = {}
        for batch in proposition_states(model, part, part_layers):
            places = [(n, frame.predicate) for n, frame in batch.frames]
            rows |= zip(places, batch.layout.rows(batch.states.half()), strict=True)
        for n, sentence in enumerate(part):
            if sentence.frames:
                yield numbers[n], torch.cat([rows[n, predicate] for predicate in sentence.predicates])

    keys = [(run.model_digest, s.words, s.lemmas, s.pos, s.predicates) for s in sentences]
    row = torch.empty(model.stack.size, dtype=torch.float16)
    return RowCache(run.accelerator, run.cache, "states", keys, pair_counts(sentences), row, compute)


def draw_memory(run: Run, sentences: Sequence[Sentence], states: RowCache, fraction: float) -> Memory:
    """A random share of the states, each with its tag and a pointer to its word."""
    starts = torch.tensor([0, *accumulate(pair_counts(sentences))])
    total, generator = int(starts[-1]), torch.Generator().manual_seed(run.recipe.seed)
    chosen = torch.randperm(total, generator=generator)[: max(round(fraction * total), 1)].sort().values
    bounds = torch.searchsorted(chosen, starts).tolist()
    entries = []
    for number, sentence in enumerate(sentences):
        rows, length = chosen[bounds[number] : bounds[number + 1]] - starts[number], len(sentence.words)
        if len(rows):
            tags = torch.tensor([tag for frame in sentence.frames for tag in run.model.scheme.encode(frame, length)])
            predicates = torch.tensor(sentence.predicates)[rows // length]
            entries.append(
                state_entries(sentence.words, states.rows[number][rows], tags[rows], predicates, rows % length)
            )
    tensors = {name: torch.cat([entry[name] for entry in entries]) for name in entries[0]}
    # A GPU's sums differ in their last bits from run to run, and all processes need the same lists.
    centroids, lists = broadcast(train_lists(tensors["vectors"].to(run.accelerator.device).float(), run.recipe.seed))
    return Memory(**tensors, centroids=centroids.cpu(), lists=lists.cpu())


def cache_neighbours(run: Run, sentences: Sequence[Sentence], states: RowCache, *, training: bool) -> RowCache:
    """A training word never gets a neighbour from its own sentence, or from a copy of it."""
    memory, count, counts = run.model.memory, run.model.config.neighbours, pair_counts(sentences)
    assert memory is not None

    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        sizes = [counts[number] for number in numbers]
        own = torch.tensor([sentence_digest(sentences[number].words) for number in numbers])
        own = own.repeat_interleave(torch.tensor(sizes)).to(run.accelerator.device)
        found = memory.neighbours(states(numbers), count, own if training else None)
        return zip(numbers, found.cpu().split(sizes), strict=True)

    source = digest(run.workspace.fingerprint, training)
    keys = [(source, number) for number in range(len(sentences))]
    folder, row = run.workspace.folder / "cache", torch.empty(count, dtype=torch.int32)
    return RowCache(run.accelerator, folder, "neighbours", keys, counts, row, compute)
