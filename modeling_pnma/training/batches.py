"""Batches of sentences for the loop."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from ..embedding.layout import fill_batches
from ..records import Sentence
from .recipe import Schedule


@dataclass
class SentenceBatches:
    sentences: Sequence[Sentence]
    schedule: Schedule
    # So many of the last sentences are extra ones. Each epoch takes one of their parts, in turn.
    extra: int = 0
    parts: int = 1

    def __call__(self, epoch: int, shuffler: random.Random) -> list[list[int]]:
        """Groups sentences into batches. Each has sentences of similar length, in the order of `sentences`."""
        sentences, main = self.sentences, len(self.sentences) - self.extra
        numbers = [*range(main), *range(main + epoch % self.parts, len(sentences), self.parts)]
        order = sorted(numbers, key=lambda number: (len(sentences[number].words), shuffler.random()))
        costs = [
            max(len(s.frames), 1) * (len(s.words) if self.schedule.batch_unit == "words" else 1) for s in sentences
        ]
        return list(map(sorted, fill_batches(order, costs.__getitem__, self.schedule.batch_size)))

    def members(self, batch: list[int]) -> list[Sentence]:
        return [self.sentences[number] for number in batch]

    def frames(self, batch: list[int]) -> int:
        return sum(len(sentence.frames) for sentence in self.members(batch))
