"""What the memory does to one predicate. Explanations and analyses start from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..errors import PnmaError
from ..frames import Frame
from ..labelling import check_requests, proposition_states
from ..records import Sentence
from .arguments import ArgumentHead
from .decoding import StateBatch, consult, decode
from .search import MISSING


@dataclass
class Neighbourhood:
    """Tensors are on the CPU. They have a row for each word, or in a memory of arguments for each argument."""

    places: list[tuple[int, int]]  # each row's range of words
    queries: Tensor  # [rows, size]
    entries: Tensor  # [rows, K] nearest first, then `MISSING`
    distances: Tensor  # [rows, K]
    weights: Tensor  # [rows, K]

    def row_of(self, words: tuple[int, int]) -> int:
        return self.places.index(words if words in self.places else (words[0], words[0] + 1))


@dataclass
class Reading:
    sentence: int
    given: Frame
    topic: str
    inputs: Tensor  # [words, size] what the stack read
    base: Frame  # decoded without any memory
    adapted: Frame  # decoded with the memory, if there is one, but without lessons
    neighbourhood: Neighbourhood | None


def require_memory(model: Any) -> None:
    if model.memory is None and not model.lessons:
        raise PnmaError("this model has no memory: give it one with adapt.py")


@torch.no_grad()
def read_frames(model: Any, sentences: Sequence[Sentence]) -> Iterator[Reading]:
    """One reading for each frame that the sentences have, in no particular order."""
    require_memory(model)
    check_requests(model, sentences)
    for batch in proposition_states(model.eval(), sentences):
        given = [sentences[n].frames[sentences[n].predicates.index(own.predicate)] for n, own in batch.frames]
        base = adapted = decode(model, batch, with_memory=False)
        found: Sequence[Neighbourhood | None] = [None] * len(given)
        if model.memory is not None:
            adapted, found = decode(model, batch, with_memory=True), _neighbourhoods(model, batch, given)
        numbers = [number for number, _ in batch.frames]
        yield from map(Reading, numbers, given, batch.topics, batch.layout.rows(batch.inputs), base, adapted, found)


def _neighbourhoods(model: Any, batch: StateBatch, given: list[Frame]) -> list[Neighbourhood]:
    head, memory = model.memory_head, model.memory
    if isinstance(head, ArgumentHead):
        places = [[argument.words for argument in frame.arguments] for frame in given]
        spans = batch.layout.lengths.new_tensor([(row, *words) for row, own in enumerate(places) for words in own])
        queries, votes = consult(model, *batch.argument_queries(*spans.view(-1, 3).unbind(1)))
        # An entry of the lemma that is also among the nearest of all votes twice, and is shown once.
        same = votes.entries[:, :, None] == votes.entries[:, None]
        entries = votes.entries.masked_fill(same.tril(-1).any(2), MISSING)
        weights = (same * votes.weights[:, None]).sum(2) * (entries != MISSING)
        weights = weights / weights.sum(1, keepdim=True)
    else:
        places = [[(word, word + 1) for word in range(length)] for length in batch.layout.lengths.tolist()]
        queries = batch.layout.unpad(batch.states)
        entries = memory.neighbours(queries, model.config.neighbours)
        weights = head.weights(queries, memory.vectors, entries)
    distances = (memory.vectors[entries] - queries[:, None]).norm(dim=2).masked_fill(entries == MISSING, torch.inf)
    order = distances.argsort(dim=1, stable=True)
    tensors = [queries, *(tensor.gather(1, order) for tensor in (entries, distances, weights))]
    return list(map(Neighbourhood, places, *(tensor.cpu().split(list(map(len, places))) for tensor in tensors)))
