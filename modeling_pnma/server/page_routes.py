"""The page's files, and the routes that exist for it: describing the model, reading an upload, drawing sentences."""

from collections.abc import Iterator
from importlib.resources import files
from textwrap import shorten
from typing import Annotated, Any
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from dataset_scripts.inputs import Source

from ..documents import read_input
from ..errors import PnmaError
from ..frames import NUMBERED_ROLE, VERB, Argument
from ..model import PnmaModel
from ..records import Sentence
from ..text.limits import MAX_PREDICATES, MAX_WORDS
from ..views.display import record_heading, role_hue
from ..views.glosses import argument_gloss
from ..views.html import choice_style, sentence_html
from ..views.page import page_style
from . import schemas
from .exchange import Answer, answer, sentences_from_records
from .settings import MAX_UPLOAD_WORDS, Settings
from .worker import Work, Worker, word_count

_PLACE_CHARACTERS = 160
_BINARY_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string"}}}}


def page_routes(worker: Worker, settings: Settings, name: str, is_teachable: bool) -> APIRouter:
    """Makes the routes that the page needs. `name` is what the page calls the model."""
    routes, model = APIRouter(tags=["For the page"]), worker.model

    @routes.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(files(__package__).joinpath("static/index.html").read_bytes())

    @routes.get("/docs", include_in_schema=False)
    async def api_reference() -> HTMLResponse:
        return HTMLResponse(files(__package__).joinpath("static/docs.html").read_bytes())

    @routes.get("/view.css", include_in_schema=False)
    async def view_style() -> Response:
        return Response(page_style() + choice_style(range(MAX_PREDICATES)), media_type="text/css")

    @routes.get("/model", response_model=schemas.ModelInfo)
    async def describe_model() -> Answer:
        """The model's roles in plain words, and what this server allows."""
        config = model.config
        about = {"name": name, "language": config.language, "style": config.style}
        about |= {"roles": await worker.call(lambda: _roles(model))}
        about |= {"finds_predicates": model.predicate_finder is not None, "teachable": is_teachable}
        return Answer(about | {"max_body": settings.max_body, "max_queue": settings.max_queue})

    @routes.post("/read", response_model=schemas.Upload, openapi_extra={"requestBody": _BINARY_BODY})
    async def read_upload(
        request: Request,
        name: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")] = "upload",
        format: Annotated[str | None, Query(description="Left out: recognised from name and content.")] = None,
        field: Annotated[str | None, Query(description="In a table, the column that holds the text.")] = None,
    ) -> Answer:
        """Reads the body as `pnma label` reads a file, and gives its sentences without labelling them."""
        content = await request.body()
        if content.startswith(b"\x1f\x8b"):  # the limit on the body would say nothing about what it unpacks to
            raise HTTPException(415, f"{name} is compressed; unpack it first")
        return await answer(worker, _read(worker, Source(name, content=content), format, field))

    @routes.post("/view", response_model=schemas.Views)
    async def view_sentences(request: schemas.RecordsRequest) -> Answer:
        """Each sentence as a fragment of the HTML view, whose style is at `/view.css`."""
        return await answer(worker, _view(worker, request.sentences))

    return routes


def _roles(model: PnmaModel) -> list[dict[str, Any]]:
    taught = (argument.role for lesson in model.lessons for frame in lesson.frames for argument in frame.arguments)
    return [
        {
            "role": role,
            "gloss": argument_gloss(Argument(role, (0, 0))),
            "hue": role_hue(role),
            "numbered": bool(NUMBERED_ROLE.fullmatch(role)),
        }
        for role in dict.fromkeys([*model.config.roles, *taught])
        if role != VERB
    ]


def _read(worker: Worker, source: Source, format: str | None, field: str | None) -> Work[dict[str, Any]]:
    skipped: list[PnmaError] = []
    sentences = read_input(source, worker.model.splitter(), field=field, format=format, on_refusal=skipped.append)
    results, words = [], 0
    for part in worker.slices(sentences):
        if (words := words + sum(map(word_count, part))) > MAX_UPLOAD_WORDS:
            raise HTTPException(413, f"{source.name} has more than {MAX_UPLOAD_WORDS:,} words; open a part of it")
        results += [{"sentence": sentence.to_dict(), "place": _place(sentence)} for sentence in part if sentence.words]
        yield None
    return {"sentences": results, "skipped": list(map(str, skipped))}


def _place(sentence: Sentence) -> str:
    return shorten(record_heading(sentence)[: 2 * _PLACE_CHARACTERS], _PLACE_CHARACTERS, placeholder=" …")


def _view(worker: Worker, records: list[Any]) -> Work[dict[str, Any]]:
    fragments: list[str] = []
    for part in worker.slices(_within_limits(records)):
        if fragments:
            yield None
        fragments += [sentence_html(sentence, uuid4().hex[:12]) for sentence in part]
    return {"html": fragments}


def _within_limits(records: list[Any]) -> Iterator[Sentence]:
    """Refuses records that are too large to draw. Drawing takes words times frames, like labelling."""
    for index, sentence in enumerate(sentences_from_records(records)):
        if sentence.frames and (len(sentence.words) > MAX_WORDS or len(sentence.frames) > MAX_PREDICATES):
            raise PnmaError(f"sentences[{index}] has more than {MAX_WORDS:,} words or {MAX_PREDICATES:,} frames")
        yield sentence
