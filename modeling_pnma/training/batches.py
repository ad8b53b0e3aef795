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
    # The last sentences come from other sources. For each: its size, and its number of parts. An epoch takes one part.
    sources: Sequence[tuple[int, int]] = ()

    def __call__(self, epoch: int, shuffler: random.Random) -> list[list[int]]:
        """Groups sentences into batches. Each has sentences of similar length, in the order of `sentences`."""
        sentences, start = self.sentences, len(self.sentences) - sum(size for size, _ in self.sources)
        numbers = list(range(start))
        for size, parts in self.sources:
            numbers += range(start + epoch % parts, start := start + size, parts)
        order = sorted(numbers, key=lambda number: (len(sentences[number].words), shuffler.random()))
        costs = [
            max(len(s.frames), 1) * (len(s.words) if self.schedule.batch_unit == "words" else 1) for s in sentences
        ]
        return list(map(sorted, fill_batches(order, costs.__getitem__, self.schedule.batch_size)))

    def members(self, batch: list[int]) -> list[Sentence]:
        return [self.sentences[number] for number in batch]

    def frames(self, batch: list[int]) -> int:
        return sum(len(sentence.frames) for sentence in self.members(batch))
