"""The second phase of the PNMA paper: a memory of the stack's states, and each training state's neighbours in it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

import torch
from accelerate.utils import broadcast
from torch import Tensor, nn

from dataset_scripts.scoring import Score, score

from ..embedding.layout import Layout, fill_batches
from ..labelling import LayerSource, role_scores
from ..memory.search import train_lists
from ..memory.states import StateMemory, state_entries
from ..memory.store import Store, sentence_digest
from ..records import Sentence
from ..roles.tagger import Tagger
from .batches import SentenceBatches
from .cache import RowCache, digest
from .calibration import with_frames
from .features import shared_features
from .loop import Phase
from .processes import own_share, total_score
from .recipe import AdaptRecipe
from .run import Run

# The tag scores of the sentences with the given numbers, whose propositions have the given layout.
Emissions = Callable[[list[int], Layout], Tensor]

_PAIRS_AT_ONCE = 4096


def state_phase(run: Run, recipe: AdaptRecipe, sentences: Sequence[Sentence], dev_layers: LayerSource | None) -> Phase:
    """Gives the model a memory of states, and trains its rank vectors, classifier and decoder on the CRF's loss."""
    model, dev = run.model, run.splits.dev
    states, dev_states = cache_states(run, sentences), cache_states(run, dev)
    model.config.memory_fraction = recipe.memory_fraction
    memory = StateMemory(model.config, model.embedder.size, model.tagger)
    memory.store = draw_store(run, sentences, states, recipe.memory_fraction)
    model.memory = memory.to(model.device).eval()
    neighbours = cache_neighbours(run, sentences, states, training=True)
    dev_neighbours = cache_neighbours(run, dev, dev_states, training=False)

    def emissions(states: RowCache, neighbours: RowCache, numbers: list[int], layout: Layout) -> Tensor:
        own = states(numbers).float()
        return memory.emissions(own, neighbours(numbers), layout, model.attend(layout.pad(own), layout))

    on_train, on_dev = partial(emissions, states, neighbours), partial(emissions, dev_states, dev_neighbours)
    return tagging_phase(run, sentences, memory.tagger, on_train, on_dev, [memory])


def tagging_phase(
    run: Run,
    sentences: Sequence[Sentence],
    tagger: Tagger,
    on_train: Emissions,
    on_dev: Emissions,
    learning: list[nn.Module],
) -> Phase:
    """A phase that trains a tagger on tag scores which come from cached states."""
    numbers = [number for number, sentence in enumerate(sentences) if sentence.frames]
    batches = SentenceBatches([sentences[number] for number in numbers], run.recipe)

    def loss(batch: list[int]) -> Tensor:
        members = batches.members(batch)
        layout, frames = _layout_of(members, run.model.device), [frame for s in members for frame in s.frames]
        return tagger.loss(on_train([numbers[n] for n in batch], layout), frames, layout)

    return Phase(batches, loss, batches.frames, lambda: _development_score(run, tagger, on_dev), learning)


def _layout_of(sentences: Sequence[Sentence], device: torch.device) -> Layout:
    propositions = [(number, at) for number, sentence in enumerate(sentences) for at in sentence.predicates]
    return Layout.of([len(sentence.words) for sentence in sentences], propositions, device)


@torch.no_grad()
def _development_score(run: Run, tagger: Tagger, emissions: Emissions) -> Score:
    share, (temperature, least_score) = own_share(run.accelerator, len(run.splits.dev)), run.model.calibration
    gold, found = [run.splits.dev[number] for number in share], []
    order = sorted((n for n, sentence in enumerate(gold) if sentence.frames), key=lambda n: len(gold[n].words))
    for batch in fill_batches(order, pair_counts(gold).__getitem__, _PAIRS_AT_ONCE):
        layout = _layout_of([gold[n] for n in batch], run.model.device)
        spans = tagger.decoder.spans(emissions([share[n] for n in batch], layout), layout, temperature)
        found.append(([n for n in batch for _ in gold[n].frames], layout, spans))
    return total_score(score(gold, with_frames(gold, found, tagger.scheme, least_score)))


def pair_counts(sentences: Sequence[Sentence]) -> list[int]:
    """The rows that each sentence has in a cache: one for each word of each of its frames, frame by frame."""
    return [len(sentence.frames) * len(sentence.words) for sentence in sentences]


def cache_states(run: Run, sentences: Sequence[Sentence]) -> RowCache:
    """The stack's output for each word under each annotated predicate."""
    model, layers = run.model, shared_features(run, sentences)

    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        part = sentences[numbers.start : numbers.stop]
        part_layers = layers and (lambda batch: layers([numbers[n] for n in batch]))
        rows: dict[tuple[int, int], Tensor] = {}
        for batch in role_scores(model, part, part_layers):
            places = [(n, frame.predicate) for n, frame in batch.frames]
            rows |= zip(places, batch.layout.rows(batch.states.half()), strict=True)
        for n, sentence in enumerate(part):
            if sentence.frames:
                yield numbers[n], torch.cat([rows[n, predicate] for predicate in sentence.predicates])

    keys = [(run.model_digest, s.words, s.lemmas, s.pos, s.predicates) for s in sentences]
    row = torch.empty(model.stack.size, dtype=torch.float16)
    return RowCache(run.accelerator, run.cache, "states", keys, pair_counts(sentences), row, compute)


def draw_store(run: Run, sentences: Sequence[Sentence], states: RowCache, fraction: float) -> Store:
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
    return Store(**tensors, centroids=centroids.cpu(), lists=lists.cpu())


def cache_neighbours(run: Run, sentences: Sequence[Sentence], states: RowCache, *, training: bool) -> RowCache:
    """Each state's neighbours. A training word never gets one from its own sentence, or from a copy of it."""
    memory, count, counts = run.model.memory, run.model.config.neighbours, pair_counts(sentences)
    assert memory is not None

    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        sizes = [counts[number] for number in numbers]
        own = torch.tensor([sentence_digest(sentences[number].words) for number in numbers])
        own = own.repeat_interleave(torch.tensor(sizes)).to(run.accelerator.device)
        found = memory.store.neighbours(states(numbers), count, own if training else None)
        return zip(numbers, found.cpu().split(sizes), strict=True)

    source = digest(run.workspace.fingerprint, training)
    keys = [(source, number) for number in range(len(sentences))]
    folder, row = run.workspace.folder / "cache", torch.empty(count, dtype=torch.int32)
    return RowCache(run.accelerator, folder, "neighbours", keys, counts, row, compute)
