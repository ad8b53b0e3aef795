"""The one path from sentences to frames: checking the input, batching it, and running the model's parts."""

import ctypes
import operator
import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from .embedding.embedder import table_keys
from .embedding.layout import Layout, fill_batches, similar_lengths
from .errors import PnmaError
from .frames import NUMBERED_ROLE, Frame
from .memory.decoding import StateBatch, decode
from .memory.lessons import as_taught, topic_of
from .records import Sentence
from .text.limits import MAX_PREDICATES, MAX_WORD_CHARACTERS, MAX_WORDS

# A sentence, and the positions of its predicates or None to have them found.
Request = tuple[Sentence, Sequence[int] | None]
OnRefusal = Callable[[PnmaError], None]
LayerSource = Callable[[list[int]], Tensor]

# Words that are embedded at once.
_WORDS = {"cpu": 2048, "cuda": 32768}
# Predicate-word pairs that go through the stack at once, and how many of them may be padding.
_PAIRS = {"cpu": (4096, 400), "cuda": (131072, 131072)}
# A stream is read this many embedding batches ahead, to find sentences of similar length.
_LOOK_AHEAD = 4


def check_request(model: Any, sentence: Sentence, predicates: Sequence[int] | None) -> None:
    count = len(sentence.words)
    if count > MAX_WORDS:
        raise PnmaError(f"{count:,} words, and a sentence may have {MAX_WORDS:,}")
    if any(len(word) > MAX_WORD_CHARACTERS for word in sentence.words):
        raise PnmaError(f"a word is longer than the {MAX_WORD_CHARACTERS:,} characters allowed")
    try:
        "".join(sentence.words).encode()
    except UnicodeEncodeError:
        raise PnmaError("a word holds half of a surrogate pair, which is not text") from None
    for table in {"lemma", "pos"}.intersection(model.embedder.tables):
        table_keys(table, sentence)
    if predicates is None:
        if model.predicate_head is None:
            raise PnmaError("this model was trained without predicate detection, so the predicates must be given")
    elif len(predicates) > MAX_PREDICATES:
        raise PnmaError(f"{len(predicates):,} predicates, and a sentence may have {MAX_PREDICATES:,}")
    elif not all(0 <= position < count for position in predicates):
        raise PnmaError(f"the predicates {list(predicates)} are not all among the {count} words, which count from 0")


def check_requests(model: Any, sentences: Sequence[Sentence]) -> None:
    """For sentences that come with their frames."""
    for number, sentence in enumerate(sentences, start=1):
        try:
            if sentence.frames and sentence.style != model.config.style:
                raise PnmaError(f"the roles are on {sentence.style}, and the model labels {model.config.style}")
            check_request(model, sentence, sentence.predicates)
        except PnmaError as error:
            _refuse(sentence.place(number), error, None)


def word_requests(sentences: Iterable[Sequence[str]], predicates: Iterable[Any] | None) -> list[Request]:
    """Never guesses whether a list holds words or sentences."""
    usage = 'label_words([["She", "left", "."]], predicates=[[1]])'
    lists = list(sentences)
    if not all(isinstance(words, Iterable) and not isinstance(words, str) for words in lists):
        raise PnmaError(f"label_words takes a list of sentences, each a list of words: {usage}. For text use label")
    records = [Sentence(list(words)) for words in lists]
    if not all(isinstance(word, str) for record in records for word in record.words):
        raise PnmaError(f"every word must be a string: {usage}")
    if predicates is None:
        return [(record, None) for record in records]
    try:
        positions = [None if given is None else sorted(set(map(operator.index, given))) for given in predicates]
        return list(zip(records, positions, strict=True))
    except (TypeError, ValueError):
        raise PnmaError(f"predicates must hold one list of word positions for each sentence: {usage}") from None


def label_stream(
    model: Any, requests: Iterable[Request], memory: bool | None, on_refusal: OnRefusal | None = None
) -> Iterator[Sentence]:
    """Labels in order and in bounded memory. With `on_refusal`, a refused sentence comes back unannotated."""
    budget = _LOOK_AHEAD * _WORDS.get(model.device.type, _WORDS["cpu"])
    chunks = fill_batches(enumerate(requests, start=1), lambda item: len(item[1][0].words) + 1, budget)
    for earlier, chunk in enumerate(chunks):
        # Batches of ever new sizes leave holes in glibc's heap, which over a long stream would add up to a gigabyte.
        if earlier and model.device.type == "cpu" and platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        accepted: dict[int, Request] = {}
        for number, (sentence, predicates) in chunk:
            try:
                check_request(model, sentence, predicates)
                accepted[number] = (sentence, predicates)
            except PnmaError as error:
                _refuse(sentence.place(number), error, on_refusal)
        results = dict(zip(accepted, label_batch(model, list(accepted.values()), memory), strict=True))
        for number, (sentence, _) in chunk:
            result = results.get(number)
            if isinstance(result, PnmaError):
                _refuse(sentence.place(number), result, on_refusal)
                result = None
            yield result or replace(sentence, frames=[], coverage="none")


def _refuse(place: str, cause: PnmaError, on_refusal: OnRefusal | None) -> None:
    error = PnmaError(f"{place}: {cause}")
    if on_refusal is None:
        raise error from None
    on_refusal(error)


def embedding_batches(
    sentences: Sequence[Sentence], wanted: Iterable[int], device: torch.device
) -> Iterator[list[int]]:
    length = [len(sentence.words) for sentence in sentences].__getitem__
    return fill_batches(sorted(wanted, key=length), length, _WORDS.get(device.type, _WORDS["cpu"]))


@torch.no_grad()
def label_batch(
    model: Any, requests: Sequence[Request], memory: bool | None, layers: LayerSource | None = None
) -> list[Sentence | PnmaError]:
    """For checked requests. `layers` gives the cached encoder output of the requests with the given numbers."""
    sentences = [sentence for sentence, _ in requests]
    results: list[Sentence | PnmaError] = [sentence.with_frames([], model.config.style) for sentence in sentences]
    wanted = [n for n, (sentence, given) in enumerate(requests) if sentence.words and (given is None or len(given))]
    for numbers in embedding_batches(sentences, wanted, model.device):
        batch = [requests[number] for number in numbers]
        for number, result in zip(numbers, _label(model, batch, memory, layers and layers(numbers)), strict=True):
            results[number] = result
    return results


def _label(model: Any, batch: list[Request], memory: bool | None, layers: Tensor | None) -> list[Sentence | PnmaError]:
    sentences = [sentence for sentence, _ in batch]
    words, frames = _embed(model, batch, layers)
    uses_lessons = memory is not False and len(model.lessons) > 0
    for number, (sentence, given) in enumerate(batch if uses_lessons else ()):
        if lesson := model.lessons.of(sentence):
            frames[number] = as_taught(lesson, frames[number], finding=given is None)
    allowed = [found if len(found) <= MAX_PREDICATES else [] for found in frames]
    for part in _states(model, sentences, allowed, words):
        bonus = taught = None
        if uses_lessons:
            asked = [(sentences[number], frame) for number, frame in part.frames]
            bonus, taught = model.lessons.bonus(
                part.inputs, asked, part.topics, len(model.scheme), model.vocabulary.lexicon
            )
        decoded = decode(model, part, model.uses_neighbours(memory), bonus, taught)
        for (_, frame), result in zip(part.frames, decoded, strict=True):
            frame.arguments, frame.predicate_words = result.arguments, result.predicate_words
            _describe(frame, model.vocabulary.lexicon.descriptions)
    return [
        sentence.with_frames(found, model.config.style)
        if len(found) <= MAX_PREDICATES
        else PnmaError(f"{len(found):,} predicates were found, and a sentence may have {MAX_PREDICATES:,}")
        for sentence, found in zip(sentences, frames, strict=True)
    ]


@torch.no_grad()
def _embed(model: Any, batch: list[Request], layers: Tensor | None) -> tuple[Tensor, list[list[Frame]]]:
    """The words' vectors for roles, and each sentence's frames, as yet without arguments."""
    sentences, predicates = [sentence for sentence, _ in batch], [given for _, given in batch]
    for_roles, for_predicates = model.embedder(sentences, layers)
    if model.predicate_head is None:
        return for_roles, [[Frame(position, score=1.0) for position in given or ()] for given in predicates]
    return for_roles, model.predicate_head.frames(for_predicates, sentences, predicates)


@torch.no_grad()
def _states(model: Any, sentences: list[Sentence], frames: list[list[Frame]], words: Tensor) -> Iterator[StateBatch]:
    owned = [(number, frame) for number, found in enumerate(frames) for frame in found]
    lengths, budget = [len(sentence.words) for sentence in sentences], _PAIRS.get(words.device.type, _PAIRS["cpu"])
    prepared = model.conditioning.per_word(words)
    for group in similar_lengths([lengths[number] for number, _ in owned], *budget):
        members = [owned[row] for row in group]
        layout = Layout.of(lengths, [(number, frame.predicate) for number, frame in members], words.device)
        inputs = model.conditioning(prepared, layout, [frame.roleset for _, frame in members])
        topics = [topic_of(frame, sentences[number]) for number, frame in members]
        yield StateBatch(members, topics, layout, words, inputs, model.stack(inputs, layout))


def _describe(frame: Frame, descriptions: dict[str, dict[str, str]]) -> None:
    meanings = descriptions.get(frame.roleset or "", {})
    for argument in frame.arguments:
        role = argument.role.removeprefix("C-").removeprefix("R-")
        # The frame files write ARG0 where some corpora write A0.
        argument.description = meanings.get(f"ARG{role[-1]}" if NUMBERED_ROLE.fullmatch(role) else role)


def proposition_states(
    model: Any, sentences: Sequence[Sentence], layers: LayerSource | None = None
) -> Iterator[StateBatch]:
    """The stack's states for the predicates that the sentences have. The frames hold the model's own senses."""
    for numbers in embedding_batches(sentences, (n for n, s in enumerate(sentences) if s.frames), model.device):
        members = [sentences[number] for number in numbers]
        words, frames = _embed(model, [(member, member.predicates) for member in members], layers and layers(numbers))
        for part in _states(model, members, frames, words):
            yield replace(part, frames=[(numbers[n], frame) for n, frame in part.frames])
