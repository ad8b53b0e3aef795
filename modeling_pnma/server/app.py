"""The ASGI application: the routes, the page and the API's reference, behind the guard."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ..errors import PnmaError
from . import schemas
from .exchange import Answer
from .guard import Guard
from .inspect_routes import inspect_routes
from .label_routes import label_routes
from .lesson_folder import LessonFolder
from .lesson_routes import lesson_routes
from .page_routes import page_routes
from .settings import Settings
from .worker import Worker

_PROBLEMS = {
    401: "The token is missing or wrong.",
    413: "The request is past a limit.",
    422: "The request is malformed.",
    429: "The queue is full.",
}
_FAULTS_NAMED = 3


def make_app(worker: Worker, settings: Settings, folder: LessonFolder | None = None, name: str = "model") -> FastAPI:
    """Builds the application with all its routes.

    Some thread must run the worker. Without a folder for its lessons, the server cannot be taught.
    """
    app = FastAPI(
        title="PNMA",
        version=version("pnma"),
        summary="Semantic role labelling over HTTP.",
        docs_url=None,
        redoc_url=None,
        # FastAPI would hand the details of failed requests to any OpenTelemetry exporter in the process.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(Guard, settings=settings)
    for kind in (PnmaError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refusal)

    @app.get("/health", response_model=schemas.Health, tags=["Labelling"])
    async def health() -> Answer:
        """Answers once the model is loaded, however busy it is. It needs no token."""
        return Answer({"status": "ok"})

    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": schemas.Problem, "description": text} for status, text in _PROBLEMS.items()
    }
    # The guard checks the token. This dependency only puts it into the reference.
    security = [Depends(HTTPBearer(auto_error=False))] if settings.token else []
    routers: list[APIRouter] = [label_routes(worker), inspect_routes(worker), lesson_routes(worker, folder)]
    for router in [*routers, page_routes(worker, settings, name, is_teachable=folder is not None)]:
        app.include_router(router, responses=problems, dependencies=security)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    return app


async def _refusal(_: Request, error: Exception) -> Answer:
    """Every refusal is a `Problem`. It goes to the client alone, and never to the log."""
    if isinstance(error, HTTPException):
        return Answer({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = error.errors()
        status = 413 if any(fault["type"] == "too_long" for fault in faults) else 422
        return Answer({"detail": "; ".join(map(_described, faults[:_FAULTS_NAMED]))}, status)
    return Answer({"detail": str(error)}, 422)


def _described(fault: dict[str, Any]) -> str:
    """A fault of the request's shape, without the input that FastAPI would quote."""
    if fault["type"] == "json_invalid":
        return f"the body is not JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}"
    if tuple(fault["loc"]) == ("body",):
        return 'the body must be a JSON object, sent with the header "Content-Type: application/json"'
    return f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}"
