"""`pnma serve`: labels over HTTP, and a page on which to correct them."""

import argparse
import os
import signal
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import PnmaError
from ..output.drafts import reserved
from ..server.settings import LOOPBACK_NAMES, Settings
from .models import add_model_arguments, add_precision_argument, load_model

if TYPE_CHECKING:
    from ..model import PnmaModel
    from ..server.lesson_folder import LessonFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_model_arguments(parser)
    add_precision_argument(parser)
    add("--lessons", type=Path, metavar="DIR", help="where lessons are kept; without it the server cannot be taught")
    add("--host", default="127.0.0.1", help="the address; any but loopback needs a token (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 takes any free port (default: %(default)s)")
    add("--token", help="what clients must send; the variable PNMA_TOKEN sets it without showing it to other users")
    add("--allow-host", nargs="+", default=[], metavar="NAME", help="other names by which clients reach the server")
    add("--max-body", type=int, default=Settings.max_body, metavar="BYTES", help="of a request (default: %(default)s)")
    add("--max-queue", type=int, default=Settings.max_queue, metavar="N", help="of requests (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    token = arguments.token or os.environ.get("PNMA_TOKEN", "").strip() or None
    _check_arguments(arguments, token)
    from ..server.address import is_loopback, listen, url_of

    # Until the server takes the signal over, this lets a stop during loading release the folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        listener = stack.enter_context(listen(arguments.host, arguments.port, has_token=token is not None))
        if arguments.lessons:
            stack.enter_context(reserved(arguments.lessons, is_folder=True))
        model, folder = _load(arguments)

        from ..server.app import make_app
        from ..server.running import http_server, serve, take_over_process
        from ..server.worker import Worker

        # On a network, the server cannot know all of its names, and the token does the work of checking them.
        names = LOOPBACK_NAMES | {name.lower() for name in [arguments.host, *arguments.allow_host]}
        hosts = names | {listener.getsockname()[0]} if is_loopback(listener) or arguments.allow_host else None
        settings, worker = Settings(hosts, token, arguments.max_body, arguments.max_queue), Worker(model)
        name = Path(arguments.lessons or arguments.model or "starter").resolve().name
        server = http_server(make_app(worker, settings, folder, name))
        worker.warm_up()
        take_over_process(server)
        kept = f"lessons are kept in {arguments.lessons}" if folder else "to teach it, start it with --lessons DIR"
        print(f"serving on {url_of(listener)}; {kept}", file=sys.stderr, flush=True)
        serve(server, worker, listener)


def _check_arguments(arguments: argparse.Namespace, token: str | None) -> None:
    if not all(map(find_spec, ("fastapi", "fastapi_offline", "uvicorn"))):
        raise PnmaError("the server needs the extra serve: pip install fastapi fastapi-offline httptools uvicorn")
    if token is not None and not all("!" <= character <= "~" for character in token):
        raise PnmaError("a token may hold only ASCII letters, digits and punctuation")
    if not 0 <= arguments.port < 65536:
        raise PnmaError(f"--port must be between 0 and 65535, not {arguments.port}")
    if min(arguments.max_body, arguments.max_queue) < 1:
        raise PnmaError("--max-body and --max-queue must be at least 1")


def _load(arguments: argparse.Namespace) -> tuple["PnmaModel", "LessonFolder | None"]:
    """The model to serve. If the folder for lessons holds one, that is continued; otherwise it gets a copy."""
    from ..hub.ownership import folder_destination
    from ..hub.saving import require_saveable
    from ..server.lesson_folder import LessonFolder, require_same_weights

    path, named = arguments.lessons, arguments.model
    if path is None:
        return load_model(named, arguments.device, arguments.precision), None
    require_saveable(path)
    is_continued = folder_destination(path).config is not None
    model = load_model(str(path) if is_continued else named, arguments.device)
    folder = LessonFolder(model, path)
    if not is_continued:
        folder.save()
    elif named is not None and Path(named).resolve() != path.resolve():
        require_same_weights(model, load_model(named, "cpu"), path, named)
    if arguments.precision:
        model.set_precision(arguments.precision)
    return model, folder
