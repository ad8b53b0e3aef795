"""A predicate's frame with and without the trained memory. Explanations and the analysis start from this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ..frames import Frame
from ..records import Sentence
from ..roles.scores import RoleScores
from ..roles.spans import Calibration
from ..roles.tagger import Tagger
from .trained import Neighbourhood, TrainedMemory


@dataclass
class Comparison:
    """One annotated or labelled frame, beside what the model decodes for its predicate."""

    sentence: int
    given: Frame
    lemma: str  # as the model sees it
    vectors: Tensor  # [words, size] the embedder's
    inputs: Tensor  # [words, size] what the stack read
    base: Frame  # decoded without any memory
    adapted: Frame  # decoded with the trained memory, if there is one, but without lessons
    neighbourhood: Neighbourhood | None


@torch.no_grad()
def compare_frames(
    sentences: Sequence[Sentence],
    batches: Iterable[RoleScores],
    tagger: Tagger,
    memory: TrainedMemory | None,
    calibration: Calibration,
) -> Iterator[Comparison]:
    """One comparison for each frame that the sentences have, in the order of the batches."""
    temperature, least_score = calibration
    for scores in batches:
        layout = scores.layout
        given = [sentences[n].frames[sentences[n].predicates.index(own.predicate)] for n, own in scores.frames]
        base = adapted = tagger.spans(scores, temperature).frames(layout, tagger.scheme, least_score)
        found: Sequence[Neighbourhood | None] = [None] * len(given)
        if memory is not None:
            adapted = memory.spans(scores, tagger, temperature).frames(layout, tagger.scheme, least_score)
            found = memory.neighbourhoods(scores, given)
        vectors, inputs = layout.rows(scores.words[layout.words]), layout.rows(scores.inputs)
        yield from map(Comparison, scores.sentences, given, scores.lemmas, vectors, inputs, base, adapted, found)
