"""The routes that label: texts, words, records and events."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from fastapi import APIRouter

from ..errors import PnmaError
from ..frames import Frame
from ..labelling import word_requests
from ..records import Sentence
from ..views.events import event_columns, event_rows
from . import schemas
from .exchange import Answer, answer, sentences_from_records
from .worker import Slice, Work, Worker

# What a sentence adds to the result of its text, given its number within that text.
Render = Callable[[Sentence, int], Iterable[dict[str, Any]]]


def label_routes(worker: Worker) -> APIRouter:
    """The routes whose sentences share batches with those of other requests."""
    routes = APIRouter(tags=["Labelling"])

    @routes.post("/label", response_model=schemas.LabelledTexts)
    async def label_texts(request: schemas.TextsRequest) -> Answer:
        """Splits each text into sentences and finds their frames. A bad text fails alone, under `errors`."""
        return await answer(worker, _label_texts(worker, request, _as_record))

    @routes.post("/label/words", response_model=schemas.LabelledSentences)
    async def label_words(request: schemas.WordsRequest) -> Answer:
        """Finds the frames of sentences given as words, for the given predicates or for the model's own."""
        return await answer(worker, _label_each(worker, _from_words(request), request.memory))

    @routes.post("/label/sentences", response_model=schemas.LabelledSentences)
    async def label_sentences(request: schemas.SentencesRequest) -> Answer:
        """Labels records, which may have lemmas and parts of speech. Those that have frames keep their predicates."""
        return await answer(worker, _label_each(worker, sentences_from_records(request.sentences), request.memory))

    @routes.post("/events", response_model=schemas.Events)
    async def list_events(request: schemas.TextsRequest) -> Answer:
        """For each text, one row for each event, with the columns of `pnma label --to events`."""
        empty = dict.fromkeys(event_columns(worker.model.config.roles))

        def as_rows(sentence: Sentence, number: int) -> Iterator[dict[str, Any]]:
            return (empty | row for row in event_rows(sentence, number))

        return await answer(worker, _label_texts(worker, request, as_rows))

    return routes


def _as_record(sentence: Sentence, _: int) -> list[dict[str, Any]]:
    return [sentence.to_dict()]


def _from_words(request: schemas.WordsRequest) -> Iterator[Sentence]:
    if request.predicates is not None and len(request.predicates) != len(request.sentences):
        raise PnmaError('"predicates" must hold one list of word positions, or null, for each sentence')
    for sentence, given in word_requests(request.sentences, request.predicates):
        yield replace(sentence, coverage="none") if given is None else replace(sentence, frames=list(map(Frame, given)))


def _label_texts(worker: Worker, request: schemas.TextsRequest, render: Render) -> Work[dict[str, Any]]:
    splitter, texts = worker.model.splitter(request.lines), request.texts
    groups = (splitter.stream([text] if isinstance(text, str) else []) for text in texts)
    errors = [(index, "a text must be a string") for index, text in enumerate(texts) if not isinstance(text, str)]
    results: list[list[dict[str, Any]]] = [[] for _ in texts]
    errors += yield from _label_into(results, worker, groups, request.memory, render)
    return _outcome(results, errors)


def _label_each(worker: Worker, sentences: Iterable[Sentence], memory: bool | None) -> Work[dict[str, Any]]:
    results: list[list[dict[str, Any]]] = []

    def groups() -> Iterator[list[Sentence]]:
        for sentence in sentences:
            results.append([])
            yield [sentence]

    errors = yield from _label_into(results, worker, groups(), memory, _as_record)
    return _outcome([own for (own,) in results], errors)


def _label_into(
    results: list[list[dict[str, Any]]],
    worker: Worker,
    groups: Iterable[Iterable[Sentence]],
    memory: bool | None,
    render: Render,
) -> Work[list[tuple[int, str]]]:
    """Adds each group's labelled sentences to its list, and returns the group and cause of each that got no frames."""
    errors = []
    places, stream = tee((index, *item) for index, group in enumerate(groups) for item in enumerate(group))
    for part in worker.slices(sentence for _, _, sentence in stream):
        for labelled, (index, number, given) in zip((yield Slice(part, memory)), places, strict=False):
            if isinstance(labelled, PnmaError):
                labelled = replace(given, frames=[], coverage="none", non_predicates=[], notice=str(labelled))
            if labelled.notice:
                errors.append((index, labelled.notice))
            results[index] += render(labelled, number)
    return errors


def _outcome(results: list[Any], errors: list[tuple[int, str]]) -> dict[str, Any]:
    failures = [{"index": index, "message": message} for index, message in sorted(set(errors))]
    return {"results": results} | ({"errors": failures} if failures else {})
