"""From the stack's states to frames: through the base alone, or with either kind of memory."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..embedding.layout import Layout
from ..frames import Frame
from ..roles.spans import Spans
from .arguments import ArgumentHead, Votes, argument_inputs
from .store import lemma_digest


@dataclass
class StateBatch:
    frames: list[tuple[int, Frame]]  # each with the number of its sentence
    topics: list[str]  # each frame's lemma, as the model sees it
    layout: Layout
    words: Tensor  # [words, size] the embedder's vectors
    inputs: Tensor  # [frames, width, size] what the stack read
    states: Tensor  # [frames, width, size] what it gave

    def argument_queries(self, rows: Tensor, firsts: Tensor, stops: Tensor) -> tuple[Tensor, Tensor]:
        """What the memory is asked about these spans: inputs for their keys, and their predicates' lemmas."""
        lemmas = rows.new_tensor([lemma_digest(topic) for topic in self.topics])
        return argument_inputs(self.words, self.layout, rows, firsts, stops), lemmas[rows]


def find_spans(
    model: Any, states: Tensor, layout: Layout, neighbours: Tensor | None = None, bonus: Tensor | None = None
) -> Spans:
    emissions, head = model.emissions(states, layout, neighbours)
    return head.decoder.spans(emissions if bonus is None else emissions + bonus, layout, model.config.temperature)


def revisable(model: Any, spans: Spans) -> Tensor:
    return torch.isin(spans.tags, spans.tags.new_tensor(sorted(model.scheme.openings)))


def consult(model: Any, inputs: Tensor, lemmas: Tensor) -> tuple[Tensor, Votes]:
    keys = model.memory_head.keys(inputs)
    return keys, model.memory_head.votes(model.memory, keys, lemmas)


@torch.no_grad()
def decode(
    model: Any, batch: StateBatch, with_memory: bool, bonus: Tensor | None = None, taught: Tensor | None = None
) -> list[Frame]:
    """`bonus` is added to the tag scores. The stored arguments have no say in the frames that are `taught`."""
    layout, head = batch.layout, model.memory_head if with_memory else None
    neighbours = None
    if head is not None and not isinstance(head, ArgumentHead):
        neighbours = model.memory.neighbours(layout.unpad(batch.states), model.config.neighbours)
    spans = find_spans(model, batch.states, layout, neighbours, bonus)
    if isinstance(head, ArgumentHead):
        chosen = revisable(model, spans) if taught is None else revisable(model, spans) & ~taught[spans.rows]
        _, votes = consult(
            model, *batch.argument_queries(spans.rows[chosen], spans.firsts[chosen], spans.stops[chosen])
        )
        spans = head.revised(spans, chosen, head.evidence(model.memory, votes, spans.scores[chosen]))
    return spans.frames(layout, model.scheme, model.config.least_score)
