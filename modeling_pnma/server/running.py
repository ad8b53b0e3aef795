"""Running a server: its two threads, and a clean stop."""

import logging
import signal
import socket
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from .settings import STOP_SECONDS
from .worker import Worker


def http_server(app: ASGIApp) -> uvicorn.Server:
    """Uvicorn without its access log, as an address can hold a file's name."""
    config = uvicorn.Config(
        app, ws="none", lifespan="off", access_log=False, log_level="warning", timeout_graceful_shutdown=STOP_SECONDS
    )
    return uvicorn.Server(config)


def serve(server: uvicorn.Server, worker: Worker, listener: socket.socket) -> None:
    """Serves until the server is told to exit and the accepted requests have their answers.

    The model stays on the calling thread, which loaded it: torch would start a second pool of threads for another.
    """

    def answer_requests() -> None:
        try:
            server.run([listener])
        finally:
            worker.stop()

    thread = Thread(target=answer_requests, name="http", daemon=True)
    thread.start()
    worker.run()
    thread.join()


def take_over_process(server: uvicorn.Server) -> None:
    """Lets SIGTERM and Ctrl-C stop the server, and silences the readers' warnings, which quote users' text."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    for name in ("modeling_pnma", "dataset_scripts"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("modeling_pnma.output").setLevel(logging.WARNING)
