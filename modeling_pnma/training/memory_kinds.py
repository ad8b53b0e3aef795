"""What training does differently for each kind of memory. The rest of training looks its kind up here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..frames import Frame
from ..labelling import LayerSource, role_scores
from ..memory.arguments import ArgumentMemory
from ..memory.states import StateMemory, state_entries
from ..memory.store import sentence_digest
from ..model import PnmaModel
from ..records import Sentence
from .argument_memory import (
    ARGUMENTS_TO_REFIT_VOTES,
    annotated_arguments,
    argument_phase,
    argument_pointers,
    input_batches,
    refit_votes,
)
from .loop import Phase
from .processes import say
from .run import Run
from .state_memory import state_phase

# One frame's entries, each a tag and a range of words; and its annotations, since a corpus can repeat a sentence.
FrameEntries = set[tuple[int, ...]]
Annotations = list[tuple[Sentence, Frame]]


@dataclass(frozen=True)
class MemoryTraining:
    """How one kind of memory is trained and added to."""

    fixed_settings: tuple[str, ...]  # those that a trained memory cannot change
    phase: Callable[..., Phase]  # gives the model an untrained memory, and says how to train it
    entries: Callable[..., Iterator[dict[str, Tensor]]]  # makes the store's columns for annotated sentences
    holds: Callable[[PnmaModel, FrameEntries, Annotations], bool]  # whether the entries say what the annotations do
    refit: Callable[..., bool] | None = None  # fits weights again after entries were added, and says whether it did


def _holds_arguments(model: PnmaModel, stored: FrameEntries, versions: Annotations) -> bool:
    alone = (replace(sentence, frames=[frame]) for sentence, frame in versions)
    return stored == {tuple(entry) for one in alone for _, *entry in annotated_arguments(model, one)}


def _holds_states(model: PnmaModel, stored: FrameEntries, versions: Annotations) -> bool:
    # A memory of states has only a sample of the words.
    tags = (model.scheme.encode(frame, len(sentence.words)) for sentence, frame in versions)
    return bool(stored) and stored <= {(tag, word, word + 1) for own in tags for word, tag in enumerate(own)}


def _argument_entries(
    model: PnmaModel, memory: ArgumentMemory, sentences: Sequence[Sentence], layers: LayerSource | None
) -> Iterator[dict[str, Tensor]]:
    for batch, inputs in input_batches(model, sentences, range(len(sentences)), layers):
        yield argument_pointers(model, [sentences[n] for n in batch]) | {"vectors": memory.keys(inputs).cpu()}


def _state_entries(
    model: PnmaModel, memory: StateMemory, sentences: Sequence[Sentence], layers: LayerSource | None
) -> Iterator[dict[str, Tensor]]:
    for scores in role_scores(model, sentences, layers):
        for (number, own), states in zip(scores.frames, scores.layout.rows(scores.states), strict=True):
            sentence = sentences[number]
            # The sample depends on the frame alone, so a second run draws no other words.
            generator = torch.Generator().manual_seed(sentence_digest(sentence.words) ^ own.predicate)
            words = (torch.rand(len(states), generator=generator) < memory.fraction).nonzero()[:, 0]
            frame = sentence.frames[sentence.predicates.index(own.predicate)]
            tags = torch.tensor(model.scheme.encode(frame, len(states)))[words]
            if len(words):
                yield state_entries(sentence.words, states[words], tags, torch.full_like(words, own.predicate), words)


def _refit_and_report(run: Run, memory: ArgumentMemory, dev_layers: LayerSource | None) -> bool:
    refitted = refit_votes(run, memory, dev_layers)
    kept = f"stay as they are: a refit takes {ARGUMENTS_TO_REFIT_VOTES:,} development arguments outside the memory"
    say(run.accelerator, f"the vote weights {'were refitted' if refitted else kept}")
    return refitted


MEMORY_KINDS = {
    "arguments": MemoryTraining(
        ("memory_kind", "neighbours"), argument_phase, _argument_entries, _holds_arguments, _refit_and_report
    ),
    "states": MemoryTraining(
        ("memory_kind", "neighbours", "memory_fraction"), state_phase, _state_entries, _holds_states
    ),
}
