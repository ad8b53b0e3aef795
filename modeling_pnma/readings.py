"""What the memory does to one predicate, word by word. Explanations and analyses start from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .errors import PnmaError
from .labelling import check_requests, proposition_states
from .lessons import topic_of
from .records import Frame, Sentence


@dataclass
class Neighbourhood:
    """Tensors are on the CPU and have one row for each word."""

    entries: Tensor  # [words, K] nearest first, then `MISSING`
    distances: Tensor  # [words, K]
    weights: Tensor  # [words, K]
    summed: Tensor  # [words, size] what is classified in place of the word's state
    frame: Frame  # decoded through the memory


@dataclass
class Reading:
    sentence: int
    given: Frame
    topic: str
    inputs: Tensor  # [words, size] what the stack read
    states: Tensor  # [words, size] what it gave
    base: Frame  # decoded without any memory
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
        frames, layout, states = batch.frames, batch.layout, batch.states
        lengths, flat = layout.lengths.tolist(), layout.unpad(states)
        neighbourhoods: list[Neighbourhood | None] = [None] * len(frames)
        if model.memory is not None:
            head, vectors = model.memory_head, model.memory.vectors
            entries = model.memory.neighbours(flat, model.config.neighbours)
            distances = (vectors[entries] - flat[:, None]).norm(dim=2)
            tensors = (
                entries,
                distances,
                head.weights(flat, vectors, entries),
                head.neighbourhood(flat, vectors, entries),
            )
            parts = [tensor.cpu().split(lengths) for tensor in tensors]
            neighbourhoods = list(map(Neighbourhood, *parts, model.decode(states, layout, entries)))
        rows = zip(layout.rows(batch.inputs), layout.rows(states), model.decode(states, layout), strict=True)
        for (number, own), row, neighbourhood in zip(frames, rows, neighbourhoods, strict=True):
            sentence = sentences[number]
            given = sentence.frames[sentence.predicates.index(own.predicate)]
            yield Reading(number, given, topic_of(own, sentence), *row, neighbourhood)
