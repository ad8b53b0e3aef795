"""Listing a corpus's frames by doubt, with what the model nearly said."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from ..frames import Argument, Frame
from ..network import PnmaNetwork, PnmaOutput
from ..records import Sentence
from ..roles.scores import RoleScores
from ..text.bracket_syntax import escape_word
from ..text.brackets import bracket_lines
from ..views.display import printable

# The probabilities from which a word is nearly a predicate, and a span worth suggesting.
_NEAR_PREDICATE, _NEAR_ARGUMENT = 0.1, 0.08
_MOST_SUGGESTIONS = 4
_SENSE_WEIGHT = 0.4
# A light verb leaves its arguments to its noun. If that is no predicate, about so many of them are in no frame.
_LIGHT_VERBS_NOUN, _LOST_ARGUMENTS = "ARGM-PRR", 2.5


@dataclass
class Doubt:
    """One frame to check, or one word that the model nearly took for a predicate."""

    # What the model said of this one word. Its coverage is partial, so teaching it asserts nothing else.
    sentence: Sentence
    predicate: int
    # How many errors the model expects here.
    doubt: float
    # What the model did not say: likely omissions, and other spans or roles for the arguments that it has.
    suggestions: list[Argument] = field(default_factory=list)
    suggested_frame: Frame | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "sentence": self.sentence.to_dict(),
            "predicate": self.predicate,
            "doubt": self.doubt,
            "suggestions": [argument.to_dict() for argument in self.suggestions],
            "suggested_frame": self.suggested_frame and self.suggested_frame.to_dict(),
        }

    def lines(self, language: str = "en") -> list[str]:
        """The model's answer in the bracket notation, under comments that give the doubt and the suggestions."""
        place = f", {printable(self.sentence.place(0))}" if self.sentence.origin else ""
        comments = [f"doubt {self.doubt:.2f}{place}"]
        for own in self.sentence.frames:
            scores = [("predicate", own.score), ("sense", own.roleset_score)]
            scores += [(argument.role, argument.score) for argument in own.arguments]
            if unsure := [f"{name} {score:.2f}" for name, score in scores if score is not None and score < 0.9]:
                comments.append(f"unsure: {', '.join(unsure)}")
        for argument in self.suggestions:
            words = " ".join(map(escape_word, self.sentence.words[slice(*argument.words)]))
            comments.append(f"perhaps ({argument.score:.2f}): [{argument.role}: {words}]")
        if frame := self.suggested_frame:
            comments.append(
                f"perhaps ({frame.score:.2f}): {frame_line(self.sentence, frame, self.predicate, language)}"
            )
        return [*(f"# {comment}" for comment in comments), *bracket_lines(self.sentence, language)]


def one_frame(sentence: Sentence, frame: Frame | None, predicate: int) -> Sentence:
    """The sentence with only this frame or, for None, only the statement that this word is no predicate."""
    frames, denied = ([frame], []) if frame else ([], [predicate])
    return replace(sentence, frames=frames, coverage="partial", non_predicates=denied)


def frame_line(sentence: Sentence, frame: Frame | None, predicate: int, language: str) -> str:
    return bracket_lines(one_frame(sentence, frame, predicate), language)[0]


def most_doubtful(doubts: Iterable[Doubt], limit: int | None) -> list[Doubt]:
    """The first `limit` by falling doubt. A frame of a repeated sentence comes once."""
    distinct: dict[tuple[tuple[str, ...], int], Doubt] = {}
    for doubt in doubts:
        distinct.setdefault((tuple(doubt.sentence.words), doubt.predicate), doubt)
    return [distinct[key] for key in sorted(distinct, key=lambda key: (-distinct[key].doubt, key))[:limit]]


class Reviewer:
    """Watches the passes of a labelling run, and keeps the most doubtful frames."""

    def __init__(self, model: PnmaNetwork, limit: int | None, use_memory: bool, use_lessons: bool) -> None:
        self._model, self._limit, self._use_memory, self._use_lessons = model, limit, use_memory, use_lessons
        self._kept: list[Doubt] = []

    def most_doubtful(self) -> list[Doubt]:
        return most_doubtful(self._kept, self._limit)

    @torch.no_grad()
    def watch(self, sentences: Sequence[Sentence], given: Sequence[Sequence[int] | None], output: PnmaOutput) -> None:
        sentences = [replace(sentence, frames=[], style=self._model.config.style) for sentence in sentences]
        predicates = [{frame.predicate for frame in frames} for frames in output.frames or ()]
        doubts = [doubt for scores in output.scores or () for doubt in self._frames(sentences, predicates, scores)]
        for doubt in [*doubts, *self._near_predicates(sentences, given, output)]:
            if not (self._use_lessons and self._model.lessons.dictates(doubt.sentence, doubt.predicate)):
                self._kept.append(doubt)
        if self._limit is not None and len(self._kept) > 2 * self._limit:
            self._kept = self.most_doubtful()

    def _frames(self, sentences: Sequence[Sentence], predicates: list[set[int]], scores: RoleScores) -> Iterator[Doubt]:
        """Rates the doubt of each frame.

        An argument is wrong with 1 minus its probability, and every other span is missing with its own.
        """
        decoder, scheme, temperature = self._model.tagger.decoder, self._model.scheme, self._model.config.temperature
        openings = scores.layout.lengths.new_tensor(sorted(scheme.openings))
        marginals = decoder.marginals(scores.emissions, scores.layout, temperature) * scores.layout.mask[..., None]
        counts = marginals[..., openings].sum(1)  # [propositions, roles] how many arguments are expected
        rows, columns = (counts >= _NEAR_ARGUMENT).nonzero().unbind(1)
        spans = decoder.spans_for_tags(scores.emissions, scores.layout, temperature, rows, openings[columns])
        likely = spans.probabilities >= _NEAR_ARGUMENT
        candidates: list[dict[tuple[str, tuple[int, int]], float]] = [{} for _ in scores.frames]
        parts = (spans.rows, spans.tags, spans.firsts, spans.stops, spans.probabilities)
        for row, tag, first, stop, probability in zip(*(part[likely].tolist() for part in parts), strict=True):
            candidates[row][str(scheme.roles[tag]), (first, stop)] = probability
        taught = self._model.lessons.by_lemma if self._use_lessons else {}
        for (number, frame), lemma, expected, others in zip(
            scores.frames, scores.lemmas, counts.sum(1).tolist(), candidates, strict=True
        ):
            for argument in frame.arguments:
                key: Any = (argument.role, argument.words)
                if key not in others and lemma in taught:
                    key = _edited_from(argument, others)
                expected -= others.pop(key, 0)
            wrong = sum(1 - (argument.score or 0) for argument in frame.arguments) + max(expected, 0)
            wrong += _SENSE_WEIGHT * (1 - (frame.roleset_score or 1))
            if any(a.role == _LIGHT_VERBS_NOUN and a.words[0] not in predicates[number] for a in frame.arguments):
                wrong += _LOST_ARGUMENTS
            doubt = (frame.score or 1) * wrong + (1 - (frame.score or 1)) * (1 + len(frame.arguments))
            sentence = one_frame(sentences[number], frame, frame.predicate)
            best = heapq.nlargest(_MOST_SUGGESTIONS, others, key=others.__getitem__)
            suggestions = [Argument(role, words, round(others[role, words], 4)) for role, words in best]
            one_frame(sentence, Frame(frame.predicate, arguments=suggestions), frame.predicate)  # fills in their text
            yield Doubt(sentence, frame.predicate, round(doubt, 4), suggestions)

    def _near_predicates(
        self, sentences: Sequence[Sentence], given: Sequence[Sequence[int] | None], output: PnmaOutput
    ) -> Iterator[Doubt]:
        """Words under the finder's threshold. Each would be one error, and one more for each of its arguments."""
        finder = self._model.predicate_finder
        if finder is None or output.for_predicates is None or None not in given:
            return
        asked: list[list[int] | None] = [None if own is None else [] for own in given]
        usual = finder.frames(output.for_predicates, sentences, asked)
        chances: dict[int, dict[int, float]] = {}
        for number, frames in enumerate(
            finder.frames(output.for_predicates, sentences, asked, threshold=_NEAR_PREDICATE)
        ):
            decided = {frame.predicate for frame in [*usual[number], *(output.frames or ())[number]]}
            if near := {frame.predicate: frame.score or 0 for frame in frames if frame.predicate not in decided}:
                chances[number] = near
        if not chances:
            return
        members, positions = [sentences[number] for number in chances], list(map(list, chances.values()))
        switches = {"use_memory": self._use_memory, "use_lessons": self._use_lessons, "return_scores": False}
        labelled = self._model(members, positions, **switches).frames
        for sentence, near, frames in zip(members, chances.values(), labelled, strict=True):
            for frame in sentence.with_frames(frames, sentence.style).frames:
                frame.score = near[frame.predicate]
                doubt = round(frame.score * (1 + len(frame.arguments)), 4)
                yield Doubt(one_frame(sentence, None, frame.predicate), frame.predicate, doubt, suggested_frame=frame)


def _edited_from(argument: Argument, candidates: dict[tuple[str, tuple[int, int]], float]) -> Any:
    """The candidate that a lesson made into this argument, which is not to be suggested back."""
    first, stop = argument.words
    overlapping = [key for key in candidates if key[1][0] < stop and first < key[1][1]]
    return max(overlapping, key=candidates.__getitem__, default=None)
