"""The routes that list, download, add and remove lessons."""

import io
from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response

from dataset_scripts import write_sentences

from ..correcting.teaching import read_lesson_inputs, taught_sentence
from ..memory.lessons.taught import Lesson
from ..model import PnmaModel
from ..records import Sentence
from . import schemas
from .exchange import Answer, answer, ignore_refusal, in_turns, sentences_from_records
from .lesson_folder import LessonFolder
from .settings import MAX_TAUGHT_WORDS
from .worker import Work, Worker

_FILE_NAMES = {"brackets": "lessons.txt", "jsonl": "lessons.jsonl"}
_READ_ONLY = "this server cannot be taught, because it has nowhere to keep lessons; start it with --lessons DIR"
_TEACHING_PROBLEMS: dict[int | str, dict[str, Any]] = {
    403: {"model": schemas.Problem, "description": "The server was started without --lessons."},
    404: {"model": schemas.Problem, "description": "No lesson has that id."},
    507: {"model": schemas.Problem, "description": "The folder could not be written, and nothing has changed."},
}


def lesson_routes(worker: Worker, folder: LessonFolder | None) -> APIRouter:
    """Makes the routes that list, teach and remove lessons.

    Without a folder, the model's own lessons can still be read.
    """
    routes, model = APIRouter(tags=["Teaching"]), worker.model

    @routes.get("/lessons", response_model=schemas.Lessons)
    async def list_lessons() -> Answer:
        """The taught sentences, the latest last, and what carries over from them."""
        return Answer(await worker.call(lambda: _listing(model)))

    @routes.get("/lessons/download", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def download_lessons(format: Literal["brackets", "jsonl"] = "brackets") -> Response:
        """The lessons whose words are stored, as a file that `pnma teach` and `pnma train` read."""
        stream = io.StringIO()
        await worker.call(lambda: write_sentences(_stored_sentences(model), format, stream))
        headers = {"Content-Disposition": f'attachment; filename="{_FILE_NAMES[format]}"'}
        return Response(stream.getvalue(), headers=headers, media_type="text/plain")

    @routes.post("/lessons", response_model=schemas.Taught, responses=_TEACHING_PROBLEMS)
    async def teach(request: schemas.TeachRequest) -> Answer:
        """Teaches lines in the bracket notation or records, all or none. They are on disk before the answer."""
        return await answer(worker, _change(worker, folder, request))

    @routes.delete("/lessons/{id}", response_model=schemas.Taught, responses=_TEACHING_PROBLEMS)
    async def forget(id: str) -> Answer:
        """Takes one taught sentence out again."""
        return await answer(
            worker, _change(worker, folder, schemas.TeachRequest(lessons=[], forget=[id], sentences=[]))
        )

    return routes


def _change(worker: Worker, folder: LessonFolder | None, request: schemas.TeachRequest) -> Work[dict[str, Any]]:
    if folder is None:
        raise HTTPException(403, _READ_ONLY)
    if not request.lessons and not request.forget:
        raise HTTPException(422, 'give "lessons" to teach, or the ids of lessons to "forget"')
    # These are read first, so that no error in them can follow a lesson that was kept.
    compared = yield from in_turns(worker, sentences_from_records(request.sentences))
    model, given = worker.model, request.lessons
    records = read_lesson_inputs(model, given)  # type: ignore[arg-type]
    if (words := sum(len(record.words) for record in records)) > MAX_TAUGHT_WORDS:
        raise HTTPException(413, f"the lessons have {words:,} words, and one request may teach {MAX_TAUGHT_WORDS:,}")
    if unknown := set(request.forget) - {lesson.id for lesson in model.lessons}:
        raise HTTPException(404, f"no lesson has the id {min(unknown)}")
    earlier, changes = model.lessons, []
    try:
        ids = folder.change(request.forget, records)
    except OSError as error:
        raise HTTPException(507, f"nothing was changed, because saving failed: {error}") from None
    for part in worker.slices(model.lessons.affected(compared, earlier, model.vocabulary.lexicon)):
        yield None
        changes += [change.to_dict() for change in model.changes_since(earlier, part, on_refusal=ignore_refusal)]
    return {"ids": ids, "changes": changes}


def _listing(model: PnmaModel) -> dict[str, Any]:
    lessons = [
        {
            "id": lesson.id,
            "predicates": [frame.roleset or frame.model_lemma for frame in lesson.frames],
            "sentence": _sentence_of(model, lesson).to_dict() if lesson.words else None,
        }
        for lesson in model.lessons
    ]
    return {"lessons": lessons, "rules": model.lessons.describe()}


def _stored_sentences(model: PnmaModel) -> Iterator[Sentence]:
    return (_sentence_of(model, lesson) for lesson in model.lessons if lesson.words)


def _sentence_of(model: PnmaModel, lesson: Lesson) -> Sentence:
    sentence = taught_sentence(lesson, Sentence(lesson.words or [], style=model.config.style))
    for frame in sentence.frames:
        model.vocabulary.lexicon.describe(frame)
    return sentence
