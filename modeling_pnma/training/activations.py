"""The trained stack's states for a corpus, the memory that is drawn from them, and each state's neighbours."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import torch
from accelerate.utils import broadcast
from torch import Tensor

from ..labelling import proposition_states
from ..memory import Memory, sentence_digest
from ..records import Sentence
from ..search import train_lists
from .cache import RowCache, digest
from .features import cache_features
from .run import Run


def pair_counts(sentences: Sequence[Sentence]) -> list[int]:
    """Each sentence has one row for each word of each of its frames, frame by frame."""
    return [len(sentence.frames) * len(sentence.words) for sentence in sentences]


def cache_states(run: Run, sentences: Sequence[Sentence]) -> RowCache:
    model = run.model
    # One pass needs no feature cache, but one that the first phase left saves that pass.
    shares_features = run.job.cache is not None and model.embedder.encoder is not None
    layers = cache_features(run.accelerator, model.embedder, sentences, run.cache) if shares_features else None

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
            entries.append(
                {
                    "vectors": states.rows[number][rows],
                    "tags": tags[rows],
                    "sentences": torch.full_like(rows, sentence_digest(sentence.words)),
                    "predicates": torch.tensor(sentence.predicates)[rows // length],
                    "words": rows % length,
                }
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
