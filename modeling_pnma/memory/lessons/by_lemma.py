"""What the lessons on one lemma say about other sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...frames import NUMBERED_ROLE, Argument
from .near_copies import copied_arguments
from .rules.induction import induce_rules
from .rules.rule_set import Edited, RuleSet, span_vector
from .taught import Lesson, Proposition, RoleSpan, TaughtFrame, TaughtWord, sketch_vectors
from .uses import TaughtUses
from .word_errors import WordErrors

# How alike a sentence must be to get a taught frame: one that the rules would give too, and one that they would not.
_SAME_WORDING, _SAME_PATTERN = 0.9, 0.74
# How many lessons are tried for a frame, of those whose predicates are at least so alike.
_LESSONS_TRIED, _LIKE_PREDICATE = 3, 0.7


class TaughtArgument(NamedTuple):
    """A taught argument as an example for another."""

    distance: float
    weight: float
    lesson: str
    predicate: int
    span: RoleSpan


@dataclass
class LemmaLessons:
    """The lessons on one lemma, and what carries over from them.

    All is worked out when it is first needed, from the lessons in the order of their ids.
    """

    taught: Sequence[tuple[Lesson, TaughtWord]]

    @cached_property
    def frames(self) -> list[tuple[Lesson, TaughtFrame]]:
        """The taught frames, but for those of format 1."""
        return [(lesson, w) for lesson, w in self.taught if isinstance(w, TaughtFrame) and w.vector is not None]

    @cached_property
    def word_errors(self) -> WordErrors | None:
        parts = [word.word_errors for _, word in self.taught if isinstance(word, TaughtFrame) and word.word_errors]
        return WordErrors.joined(parts) if parts else None

    @cached_property
    def rules(self) -> RuleSet:
        return induce_rules(self.frames)

    @cached_property
    def predicates(self) -> TaughtUses:
        """Whether a word is a predicate."""
        words = [word for _, word in self.taught if word.vector is not None]
        return TaughtUses(words, attrgetter("found"), lambda word: isinstance(word, TaughtFrame))

    @cached_property
    def senses(self) -> TaughtUses:
        frames = [frame for _, frame in self.frames if frame.roleset]
        return TaughtUses(frames, attrgetter("model_roleset"), attrgetter("roleset"))

    @cached_property
    def _predicate_sketches(self) -> np.ndarray:
        return np.stack([Proposition.of(lesson, frame, []).sketches[frame.predicate] for lesson, frame in self.frames])

    @cached_property
    def _least_likeness(self) -> np.ndarray:
        """For each taught frame, how alike a sentence must be to get a copy of it."""
        ruled = (self.rules.apply(Proposition.of(lesson, f, f.model_arguments)) for lesson, f in self.frames)
        explained = [own.keys() == set(frame.arguments) for own, (_, frame) in zip(ruled, self.frames, strict=True)]
        return np.where(explained, _SAME_WORDING, _SAME_PATTERN)

    def edit(self, proposition: Proposition) -> Edited:
        """The arguments after the rules, and then after a lesson of which the sentence is a near copy."""
        edited: Edited = self.rules.apply(proposition) if self.rules else {a: a for a in proposition.arguments}
        cosines = self._predicate_sketches @ proposition.sketches[proposition.verb[0]]
        close = np.flatnonzero(cosines >= np.maximum(self._least_likeness - 0.05, _LIKE_PREDICATE))
        copies = []
        for number in sorted(close.tolist(), key=lambda number: -cosines[number])[:_LESSONS_TRIED]:
            lesson, frame = self.frames[number]
            taught = Proposition.of(lesson, frame, frame.arguments)
            edges = [*taught.verb, *(at for span in frame.arguments + frame.model_arguments for at in span[1:])]
            copy = copied_arguments(taught, range(min(edges), max(edges)), proposition)
            if copy[0] >= self._least_likeness[number]:
                copies.append(copy)
        if not copies:
            return edited
        _, arguments, covered = max(copies, key=lambda copy: copy[0])
        numbered = {argument.role for argument in arguments if NUMBERED_ROLE.fullmatch(argument.role)}
        beyond = [a for a in edited if (a.stop <= covered.start or a.first >= covered.stop) and a.role not in numbered]
        return {argument: edited.get(argument) for argument in [*beyond, *arguments]}

    def nearest(self, vectors: Tensor, inputs: Tensor, argument: Argument) -> list[TaughtArgument]:
        """The taught arguments, nearest first. The tensors are a sentence's from the embedder and for the stack."""
        asked = RoleSpan(argument.role, *argument.words)
        query, found = span_vector(sketch_vectors(vectors), asked), []
        for lesson, frame in ((lesson, word) for lesson, word in self.taught if isinstance(word, TaughtFrame)):
            for span in frame.arguments:
                if frame.word_errors:
                    distance = frame.word_errors.distances(inputs)[asked.first, span.first] / inputs.shape[1] ** 0.5
                else:
                    distance = np.linalg.norm(span_vector(Proposition.of(lesson, frame, []).sketches, span) - query)
                found.append((float(distance), lesson.id, frame.predicate, span))
        total = 1 + sum(math.exp(1 - 2 * distance) for distance, *_ in found)
        return [TaughtArgument(d, math.exp(1 - 2 * d) / total, id, at, span) for d, id, at, span in sorted(found)]

    def describe(self) -> list[str]:
        """In words, what carries over beyond near copies."""
        uses = [(f"get the sense {sense}", count) for sense, count in self.senses.corrections.items()]
        uses += [
            ("are predicates" if yes else "are no predicates", n) for yes, n in self.predicates.corrections.items()
        ]
        return self.rules.describe() + [f"uses like the taught ones {text} ({count} taught)" for text, count in uses]
