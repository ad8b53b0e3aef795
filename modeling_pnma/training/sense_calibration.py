"""After training: a temperature that makes the senses' probabilities honest."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ..labelling import embedding_batches
from ..network import PnmaNetwork
from ..records import Sentence

_TEMPERATURES = (1.0, 1.2, 1.4, 1.6, 1.8, 2.0, 2.5)
# A score is rounded to four decimals, so it can be exactly 0 or 1.
_LEAST_PROBABILITY = 1e-4


@torch.no_grad()
def sense_temperature(model: PnmaNetwork, dev: Sequence[Sentence], vectors: Callable[[list[int]], Tensor]) -> float:
    """The temperature whose `roleset_score` best tells right senses from wrong ones, by log loss.

    `vectors` gives the embedder's vectors for predicates of the sentences with the given numbers.
    """
    if model.predicate_finder is None:
        return 1.0
    losses = dict.fromkeys(_TEMPERATURES, 0.0)
    for numbers in embedding_batches(dev, (n for n, sentence in enumerate(dev) if sentence.frames), model.device):
        sentences, words = [dev[number] for number in numbers], vectors(numbers)
        gold = [frame.roleset for sentence in sentences for frame in sentence.frames]
        for temperature in losses:
            found = model.predicate_finder.frames(words, sentences, [s.predicates for s in sentences], temperature)
            for roleset, frame in zip(gold, (frame for own in found for frame in own), strict=True):
                if roleset and frame.roleset_score is not None:
                    probability = frame.roleset_score if frame.roleset == roleset else 1 - frame.roleset_score
                    losses[temperature] -= math.log(max(probability, _LEAST_PROBABILITY))
    return min(losses, key=losses.__getitem__)
