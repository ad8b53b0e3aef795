"""Turning annotated sentences into lessons: checking them, and noting what the model says of the same words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from ..errors import PnmaError
from ..frames import NUMBERED_ROLE, VERB, Argument, Frame, expressible
from ..labelling import check_requests, embedding_batches
from ..memory.lessons.batch_words import BatchWords
from ..memory.lessons.collection import Lessons
from ..memory.lessons.rules.outlines import outline_entry
from ..memory.lessons.taught import Beliefs, Chances, Lesson, RoleSpan, TaughtFrame, TaughtWord
from ..memory.lessons.uses import use_states
from ..memory.store import lemma_digest, sentence_id
from ..network import PnmaNetwork
from ..predicates.finder import lemma_of
from ..records import Sentence
from ..roles.slips import counterpart, meant_role
from ..text.brackets import read_bracket_lines

# A line in the bracket notation, a record as a dict, or the record itself.
LessonInput = str | Mapping[str, Any] | Sentence


def read_lesson_inputs(model: PnmaNetwork, given: Iterable[LessonInput] | LessonInput) -> list[Sentence]:
    """The sentences that `teach` was given, in their order. Bracket lines with the same words make one sentence."""
    is_one = isinstance(given, str | Mapping) or hasattr(given, "words") or not isinstance(given, Iterable)
    items: list[Any] = [given] if is_one else list(given)  # type: ignore[arg-type]
    # Every item keeps its number of lines, so that a message names the right one.
    lines = [item if isinstance(item, str) else "#" for item in items]
    written = read_bracket_lines(lines, "lessons", model.config.language, model.config.style)
    places = {sentence.origin.line: sentence for sentence in written if sentence.origin}
    sentences: list[Sentence] = []
    line = 1
    for number, item in enumerate(items, start=1):
        count = len(item.splitlines()) or 1 if isinstance(item, str) else 1
        if isinstance(item, str):
            sentences += [places.pop(at) for at in range(line, line + count) if at in places]
        else:
            sentences.append(_record(item, number))
        line += count
    return [_in_the_models_style(model, sentence) for sentence in [*sentences, *places.values()]]


def _record(item: Any, number: int) -> Sentence:
    # Not isinstance: remote code has its own copy of the class. Reading the dict also checks edits made in Python.
    fields = item.to_dict() if hasattr(item, "words") and hasattr(item, "to_dict") else item
    if not isinstance(fields, Mapping):
        raise PnmaError(
            f'lesson {number} is of the type {type(item).__name__}; give strings such as "[ARG0: She] [V: left] .", '
            "dicts or Sentence records"
        )
    origin = getattr(item, "origin", None)
    try:
        return Sentence.from_dict(fields, origin)
    except PnmaError as error:
        raise PnmaError(str(error) if origin else f"sentence {number}: {error}") from None


def _in_the_models_style(model: PnmaNetwork, sentence: Sentence) -> Sentence:
    """Spans of one word each are as good as heads."""
    ranges = (argument.words for frame in sentence.frames for argument in frame.arguments)
    if model.config.style == "heads" and all(stop - first == 1 for first, stop in ranges):
        return replace(sentence, style="heads")
    return sentence


def obstacle(sentence: Sentence, roles: Iterable[str]) -> str | None:
    """Why a well-formed sentence cannot be taught to a model that has these roles."""
    if sentence.coverage == "none":
        return "the sentence is not annotated"
    if not sentence.words:
        return "the sentence has no words"
    known = {VERB, *roles}
    for frame in sentence.frames:
        for role in (argument.role for argument in frame.arguments if argument.role not in known):
            if meant := meant_role(role, known) or counterpart(role, known):
                return f"the model has no role {role}; write {meant}"
            known.add(role)
        word = sentence.words[frame.predicate]
        if len(expressible(frame, sentence.style)) < len(frame.arguments):
            return f'arguments of "{word}" overlap each other or the predicate'
        once = [argument.role for argument in frame.arguments if NUMBERED_ROLE.fullmatch(argument.role)]
        if sentence.style == "spans" and (twice := [role for role in once if once.count(role) > 1]):
            return f'"{word}" has a numbered role twice; call the later part of {twice[0]} C-{twice[0]}'
    return None


def taught_lessons(model: PnmaNetwork, sentences: Sequence[Sentence], store_text: bool = False) -> Lessons:
    """The model's lessons with these sentences added. If one is refused, nothing is."""
    roles = {*model.config.roles, *model.lessons.roles()}
    for number, sentence in enumerate(sentences, start=1):
        if cause := obstacle(sentence, roles):
            raise PnmaError(f"{sentence.place(number)}: {cause}")
        roles.update(argument.role for frame in sentence.frames for argument in frame.arguments)
    check_requests(model, sentences)
    lessons = model.lessons.with_added(_lessons_of(model, sentences, store_text))
    # Describing induces the rules, which the first labelling would else have to wait for.
    lessons.describe()
    return lessons


def refresh_lessons(model: PnmaNetwork, corpus: Iterable[Sentence] = ()) -> None:
    """After training, compares anew each lesson whose words are stored or in the corpus with what the model says.

    A convention that the weights have learnt meanwhile is then not applied a second time.
    """
    known = {lesson.id: Sentence(lesson.words) for lesson in model.lessons if lesson.words}
    known |= {lesson.id: sentence for sentence in corpus if (lesson := model.lessons.of(sentence))}
    stale = [lesson for lesson in model.lessons if lesson.id in known]
    sentences = [taught_sentence(lesson, replace(known[lesson.id], style=model.config.style)) for lesson in stale]
    pairs = zip(stale, _lessons_of(model, sentences, store_text=False), strict=True)
    fresh = {old.id: replace(new, words=old.words) for old, new in pairs}

    def with_new_state(word: Any) -> Any:
        if word.vector is None:
            return word
        return replace(word, state=use_states(model.predicate_finder, torch.from_numpy(word.vector)))

    model.lessons = Lessons(fresh.get(lesson.id) or lesson.with_each(with_new_state) for lesson in model.lessons)


def taught_sentence(lesson: Lesson, words: Sentence) -> Sentence:
    """The sentence whose words are given, annotated as the lesson has it."""
    frames = [
        Frame(f.predicate, f.roleset, [Argument(a.role, a[1:]) for a in f.arguments], None, f.lemma, f.predicate_words)
        for f in lesson.frames
    ]
    denied = [word.predicate for word in lesson.non_predicates]
    return replace(words, frames=frames, coverage="full" if lesson.complete else "partial", non_predicates=denied)


@torch.no_grad()
def _lessons_of(model: PnmaNetwork, sentences: Sequence[Sentence], store_text: bool) -> list[Lesson]:
    """Makes lessons by comparing the sentences with what the model says.

    The model is asked without its lessons, and in batches that do not depend on the order of the sentences.
    """
    ids = [sentence_id(sentence.words) for sentence in sentences]
    lessons = {}
    model.eval()
    for numbers in embedding_batches(sentences, sorted(range(len(ids)), key=ids.__getitem__), model.device):
        for number, lesson in zip(numbers, _compare_batch(model, [sentences[n] for n in numbers]), strict=True):
            lessons[number] = replace(lesson, words=list(sentences[number].words) if store_text else None)
    return [lessons[number] for number in range(len(ids))]


def _compare_batch(model: PnmaNetwork, sentences: Sequence[Sentence]) -> Iterator[Lesson]:
    asked = [sorted([*sentence.predicates, *sentence.non_predicates]) for sentence in sentences]
    output = model(sentences, asked, use_memory=model.memory is not None and model.config.use_memory)
    found = [sentence.frames for sentence in sentences]
    if model.predicate_finder is not None:
        found = model.predicate_finder.frames(output.for_predicates, sentences, [None] * len(sentences))
    marginals: dict[tuple[int, int], Tensor] = {}
    for scores in output.scores:
        rows = scores.layout.rows(
            model.tagger.decoder.marginals(scores.emissions, scores.layout, model.config.temperature)
        )
        marginals |= {(number, frame.predicate): row for (number, frame), row in zip(scores.frames, rows, strict=True)}
    batch = BatchWords(sentences, output.for_roles, output.for_predicates, model.predicate_finder)
    for number, sentence in enumerate(sentences):
        complete, own = sentence.coverage == "full", {frame.predicate: frame for frame in found[number]}
        said = (own if complete else {}) | {frame.predicate: frame for frame in output.frames[number]}
        words = {
            at: TaughtWord(
                at,
                lemma_of(frame, sentence),
                frame.roleset,
                at in own,
                batch.vector(number, at),
                batch.state(number, at).copy(),
            )
            for at, frame in sorted(said.items())
        }
        frames = [
            _taught_frame(words.pop(f.predicate), f, said[f.predicate], marginals[number, f.predicate], model)
            for f in sentence.frames
        ]
        outline, sketches = list(map(outline_entry, sentence.words)), batch.sketches(number).copy()
        yield Lesson(sentence_id(sentence.words), complete, frames, None, list(words.values()), outline, sketches)


def _taught_frame(word: TaughtWord, taught: Frame, said: Frame, marginals: Tensor, model: PnmaNetwork) -> TaughtFrame:
    """Records one taught frame beside the model's own.

    `marginals` [words, tags] are the model's probabilities for this predicate.
    """
    scheme, openings = model.scheme, sorted(model.scheme.openings)
    opens = marginals[:, openings].sum(1)
    goes_on = marginals[:, [tag for opening in openings if (tag := scheme.continuation[opening])]].sum(1)
    closes = opens + goes_on - torch.nn.functional.pad(goes_on[1:], (0, 1))

    def chance_of(role: str | None, first: int, stop: int) -> Tensor:
        return marginals[first:stop, [tag for tag, own in enumerate(scheme.roles) if own == role]].sum(1).mean()

    frame = TaughtFrame(
        **vars(word), roleset=taught.roleset, lemma=taught.lemma, predicate_words=taught.predicate_words
    )
    frame.known_sense = taught.roleset in model.vocabulary.lexicon.lemmas
    for argument in sorted(taught.arguments, key=lambda argument: argument.words):
        frame.arguments.append(span := RoleSpan(argument.role, *argument.words))
        frame.chances.append(Chances(*map(_rounded, (chance_of(*span), opens[span.first], closes[span.stop - 1]))))
    for argument in said.arguments:
        frame.model_arguments.append(span := RoleSpan(argument.role, *argument.words))
        against = (chance_of(None, *argument.words), 1 - opens[span.first], 1 - closes[span.stop - 1])
        frame.beliefs.append(Beliefs(argument.score or 0, *map(_rounded, (*against, *_usualness(model, word, span)))))
    return frame


def _usualness(model: PnmaNetwork, word: TaughtWord, span: RoleSpan) -> list[Tensor]:
    """The two shares of `Beliefs`. Where the memory has few arguments like this one, or none at all, they are high."""
    alike = torch.zeros(2, 0)
    if model.memory is not None and model.memory.filed_by_lemma:
        store = model.memory.store
        ends = store.lemmas.new_tensor([digest := lemma_digest(word.model_lemma), digest + 1])
        own = slice(*torch.searchsorted(store.lemmas, ends).tolist())
        same_side = (store.words[own] < store.predicates[own]) == (span.first < word.predicate)
        same_length = (store.stops[own] - store.words[own] == 1) == (span.stop - span.first == 1)
        alike = torch.stack([same_side, same_length])[:, store.tags[own] == model.scheme.opening(span.role)]
    return list((alike.sum(1) + 2) / (alike.shape[1] + 2))


def _rounded(probability: Tensor) -> float:
    return float(f"{max(float(probability), 0):.2g}")
