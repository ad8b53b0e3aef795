"""Taught sentences, and how they correct the model's output.

A taught sentence gets its taught frames. Other sentences are affected where a word has the same lemma: like uses get
the taught sense or cease to be predicates, rules edit the decoded arguments, and near copies get the taught frame.
All of this comes after the trained memory, which therefore cannot undo it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...errors import PnmaError
from ...frames import Argument, Frame, Style
from ...predicates.finder import lemma_of
from ...predicates.lexicon import Lexicon, lexicon_key
from ...records import Sentence
from ...roles.scores import RoleScores
from ...roles.tags import TagScheme
from ..store import sentence_id
from .batch_words import BatchWords
from .by_lemma import LemmaLessons
from .file import LessonMigration, read_lesson_file, write_lesson_file
from .rules.outlines import outline_entry
from .taught import Lesson, Proposition, RoleSpan, TaughtFrame, TaughtWord

LESSONS_FILE = "taught.safetensors"
# The score of what comes from a like lesson alone, where the model has no probability to give.
_BY_LIKENESS = 0.9
_WORDS_LOOKED_UP = 1 << 15


class Lessons:
    """A model's lessons. They never change: teaching and forgetting make new `Lessons`."""

    def __init__(self, lessons: Iterable[Lesson] = (), earlier: "Lessons | None" = None) -> None:
        """What was induced for a lemma is taken over from `earlier` if the lemma's lessons are the same."""
        self._lessons = {lesson.id: lesson for lesson in lessons}
        self._lengths = {len(lesson.outline) for lesson in self}
        members = defaultdict(list)
        for _, lesson in sorted(self._lessons.items()):
            for word in [*lesson.frames, *lesson.non_predicates]:
                members[word.model_lemma].append((lesson, word))
        self.by_lemma = {lemma: LemmaLessons(taught) for lemma, taught in members.items()}
        for lemma, own in earlier.by_lemma.items() if earlier else ():
            if own == self.by_lemma.get(lemma):
                self.by_lemma[lemma] = own
        self._lemmas_of_words: dict[str, frozenset[str]] = {}

    def __reduce__(self) -> tuple[type, tuple[list[Lesson]]]:
        """Leaves the caches out, so that a model's hash in `datasets` does not change with use."""
        return type(self), (list(self),)

    def __len__(self) -> int:
        return len(self._lessons)

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self._lessons.values())

    def of(self, sentence: Sentence) -> Lesson | None:
        # Comparing lengths saves most of the hashing. A lesson of format 1 has no outline.
        if self._lengths.isdisjoint((0, len(sentence.words))):
            return None
        return self._lessons.get(sentence_id(sentence.words))

    def roles(self, lemma: str | None = None) -> Counter[str]:
        """How many taught arguments have each role, under one lemma or all."""
        frames = (frame for lesson in self for frame in lesson.frames if lemma in (None, frame.model_lemma))
        return Counter(argument.role for frame in frames for argument in frame.arguments)

    def dictates(self, sentence: Sentence, predicate: int) -> bool:
        """Whether a lesson gives this word's frame, or says that it has none."""
        if (lesson := self.of(sentence)) is None:
            return False
        return lesson.complete or any(word.predicate == predicate for word in [*lesson.frames, *lesson.non_predicates])

    def with_added(self, added: Iterable[Lesson]) -> "Lessons":
        """A complete lesson replaces an earlier one on its sentence; a partial one only what it says of its words."""
        lessons = dict(self._lessons)
        for lesson in added:
            if (earlier := lessons.pop(lesson.id, None)) is not None and not lesson.complete:
                lesson = _merged(earlier, lesson)
            lessons[lesson.id] = lesson
        return Lessons(lessons.values(), self)

    def without(self, ids: Iterable[str]) -> "Lessons":
        ids = {ids} if isinstance(ids, str) else set(ids)
        if unknown := ids - self._lessons.keys():
            raise PnmaError(f"no taught sentence has the id {min(unknown)}")
        return Lessons((lesson for lesson in self if lesson.id not in ids), self)

    def without_text(self) -> "Lessons":
        return Lessons(replace(lesson, words=None) for lesson in self)

    def with_lemmas(self, new_lemma: Callable[[str | None, str], str]) -> "Lessons":
        """For a changed lexicon. `new_lemma` gets a roleset and the lemma that the model used to give its words."""

        def renamed(word: Any) -> Any:
            roleset = word.model_roleset or getattr(word, "roleset", None)
            return replace(word, model_lemma=new_lemma(roleset, word.model_lemma))

        return Lessons(lesson.with_each(renamed) for lesson in self)

    def describe(self, lemma: str | None = None) -> list[str]:
        """In words, what the lessons on one lemma or on all of them do to sentences other than their near copies."""
        lemmas = sorted(name for name in self.by_lemma if lemma in (None, name))
        return [f"{name}: {text}" for name in lemmas for text in self.by_lemma[name].describe()]

    def save(self, path: Path) -> None:
        write_lesson_file(self, path)

    @classmethod
    def load(cls, path: Path, migrate: LessonMigration) -> "Lessons":
        return cls(read_lesson_file(path, migrate))

    def corrected_predicates(
        self,
        sentences: Sequence[Sentence],
        given: Sequence[Sequence[int] | None],
        found: list[list[Frame]],
        words: BatchWords,
        lexicon: Lexicon,
    ) -> list[list[Frame]]:
        """Adds and removes predicates, but not where the caller gave them."""
        corrected = list(found)
        for number, sentence in enumerate(sentences):
            if given[number] is not None:
                continue
            frames = own = {frame.predicate: frame for frame in found[number]}
            if self._disputed:
                frames = self._like_uses(sentence, own, words, number, lexicon)
            if lesson := self.of(sentence):
                denied = {word.predicate for word in lesson.non_predicates}
                frames = {} if lesson.complete else {at: f for at, f in frames.items() if at not in denied}
                frames |= {word.predicate: own.get(word.predicate) or _frame_of(word, 1.0) for word in lesson.frames}
            corrected[number] = [frames[at] for at in sorted(frames)]
        return corrected

    @cached_property
    def _disputed(self) -> dict[str, LemmaLessons]:
        """The lemmas with a word that the model and a lesson disagree on: a predicate or not."""
        return {lemma: own for lemma, own in self.by_lemma.items() if own.predicates}

    def _like_uses(
        self, sentence: Sentence, found: dict[int, Frame], words: BatchWords, number: int, lexicon: Lexicon
    ) -> dict[int, Frame]:
        frames = dict(found)
        for at, word in enumerate(sentence.words):
            frame = found.get(at)
            lemmas = {lemma_of(frame, sentence)} if frame else self._lemmas_of(word, lexicon)
            if not self._disputed.keys().isdisjoint(lemmas):
                for lemma in sorted(lemmas & self._disputed.keys()):
                    like = self._disputed[lemma].predicates.overruling(
                        words.state(number, at), frame, frame is not None
                    )
                    if like and frame:
                        del frames[at]
                    elif like:
                        frames[at] = replace(_frame_of(like, _BY_LIKENESS), predicate=at)
        return frames

    def _lemmas_of(self, word: str, lexicon: Lexicon) -> frozenset[str]:
        """The lemmas that the model could give this word."""
        if (lemmas := self._lemmas_of_words.get(word)) is None:
            key = lexicon_key(word)
            if len(self._lemmas_of_words) >= _WORDS_LOOKED_UP:
                self._lemmas_of_words.clear()
            rolesets = [*lexicon.rolesets(key), lexicon.new_roleset(key)]
            lemmas = self._lemmas_of_words[word] = frozenset([key, *map(lexicon.lemma, rolesets)])
        return lemmas

    def affected(self, sentences: Iterable[Sentence], earlier: "Lessons", lexicon: Lexicon) -> Iterator[Sentence]:
        """The sentences with a word whose lemma has other lessons here than in `earlier`."""
        lemmas = {
            name for name in self.by_lemma | earlier.by_lemma if self.by_lemma.get(name) != earlier.by_lemma.get(name)
        }
        return (s for s in sentences if any(lemmas & self._lemmas_of(word, lexicon) for word in s.words))

    def corrected_scores(self, scores: RoleScores, training_counts: Counter[str], scheme: TagScheme) -> RoleScores:
        """Moves the tag scores towards lessons of format 1. `training_counts` says how often training saw a lemma."""
        old = {row: own.word_errors for row, lemma in enumerate(scores.lemmas) if (own := self.by_lemma.get(lemma))}
        if not any(old.values()):
            return scores
        bias = torch.zeros_like(scores.logits, dtype=torch.float32)
        for row, errors in old.items():
            if errors is not None:
                bias[row] = errors.bias(scores.inputs[row], training_counts[scores.lemmas[row]], scheme)
        return replace(scores, bias=bias if scores.bias is None else scores.bias + bias)

    def correct_frames(
        self,
        sentences: Sequence[Sentence],
        frames: list[list[Frame]],
        words: BatchWords,
        lexicon: Lexicon,
        style: Style,
    ) -> None:
        """Corrects the senses and arguments of decoded frames, in place."""
        for number, sentence in enumerate(sentences):
            lesson = self.of(sentence)
            dictated = {frame.predicate: frame for frame in lesson.frames} if lesson else {}
            outline: list[str] = []
            for frame in frames[number]:
                taught, own = dictated.get(frame.predicate), self.by_lemma.get(lemma_of(frame, sentence))
                if own and own.senses and not (taught and taught.roleset):
                    like = own.senses.overruling(words.state(number, frame.predicate), frame, frame.roleset)
                    if isinstance(like, TaughtFrame):
                        _give_sense(frame, like, _BY_LIKENESS, lexicon)
                if taught:
                    _dictate(frame, taught, lexicon)
                elif own and own.frames:
                    outline = outline or list(map(outline_entry, sentence.words))
                    _edit_arguments(frame, own, outline, words.sketches(number), style)
                else:
                    continue
                lexicon.describe(frame)


def _merged(earlier: Lesson, later: Lesson) -> Lesson:
    latest = {w.predicate: w for lesson in (earlier, later) for w in [*lesson.frames, *lesson.non_predicates]}
    words = [latest[at] for at in sorted(latest)]
    frames = [word for word in words if isinstance(word, TaughtFrame)]
    non_predicates = [word for word in words if not isinstance(word, TaughtFrame)]
    return replace(
        later,
        complete=earlier.complete,
        frames=frames,
        non_predicates=non_predicates,
        words=later.words or earlier.words,
    )


def _frame_of(word: TaughtWord, score: float) -> Frame:
    """The frame that the model gives a taught word when it is told that this is a predicate."""
    return Frame(word.predicate, word.model_roleset, score=score, lemma=word.model_lemma)


def _give_sense(frame: Frame, taught: TaughtFrame, score: float, lexicon: Lexicon) -> None:
    frame.roleset, frame.roleset_score, frame.guessed = taught.roleset, score, False
    frame.lemma = taught.lemma or lexicon.lemma(taught.roleset or "")


def _dictate(frame: Frame, taught: TaughtFrame, lexicon: Lexicon) -> None:
    frame.score, frame.lemma = 1.0, taught.lemma or frame.lemma or taught.model_lemma
    if taught.roleset:
        _give_sense(frame, taught, 1.0, lexicon)
    frame.arguments = [Argument(role, (first, stop), 1.0) for role, first, stop in taught.arguments]
    frame.predicate_words = taught.predicate_words


def _edit_arguments(
    frame: Frame, lessons: LemmaLessons, outline: list[str], sketches: np.ndarray, style: Style
) -> None:
    """An edited argument keeps the score of the one that it was made from."""
    scores = {RoleSpan(argument.role, *argument.words): argument.score for argument in frame.arguments}
    edited = lessons.edit(
        Proposition(outline, sketches, frame.verb_range, frame.roleset, list(scores), style == "heads")
    )
    frame.arguments = [
        Argument(new.role, new[1:], _BY_LIKENESS if old is None else scores[old])
        for new, old in sorted(edited.items(), key=lambda pair: pair[0].first)
    ]
