"""Servers for the tests, all on loopback and on ports that the system picks."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import httpx2

from modeling_pnma.server.address import listen, url_of
from modeling_pnma.server.app import make_app
from modeling_pnma.server.lesson_folder import LessonFolder
from modeling_pnma.server.running import http_server, serve
from modeling_pnma.server.settings import Settings
from modeling_pnma.server.worker import Worker

LESSON = "[ARG0: Kim] [V: sold] [ARG2: the boat] ."


def client_of(url):
    return httpx2.Client(base_url=url, trust_env=False, timeout=120)


@contextmanager
def serving(model, lessons=None, **settings):
    """A client of a server in this process. Its attributes `worker` and `server` are that server's parts."""
    worker = Worker(model)
    server = http_server(make_app(worker, Settings(**settings), lessons and LessonFolder(model, lessons)))
    with listen("127.0.0.1", 0, has_token=False) as listener, client_of(url_of(listener)) as client:
        thread = Thread(target=serve, args=(server, worker, listener), daemon=True)
        thread.start()
        client.worker, client.server = worker, server
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def server_process(*arguments, **environment):
    """`pnma serve` in a process of its own, once it is ready. Its attribute `url` says where."""
    command = [sys.executable, "-m", "modeling_pnma", "serve", "--device", "cpu", *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PNMA_TOKEN": ""} | environment
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            said = []
            for line in process.stdout:
                if ready := re.match(r"serving on (\S+);", line):
                    break
                said.append(line)
            else:
                raise AssertionError("".join(said))
            process.url = ready[1]
            yield process
        finally:
            process.kill()


def roles_in(sentence):
    return [[argument["role"] for argument in frame["arguments"]] for frame in sentence["frames"]]


def roles_for(client, text):
    return roles_in(client.post("/label", json={"texts": [text]}).json()["results"][0][0])
