"""The server on loopback, against calls in Python: python benchmarks/serving.py CORPUS

The server is a process of its own, and the clients share this one. They are asyncio streams, because a full HTTP
library would take much of a small machine's time from the server.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from statistics import median

import numpy as np

from dataset_scripts import read_sentences
from modeling_pnma import PnmaModel
from modeling_pnma.cli.models import add_model_arguments, add_precision_argument, load_model

HOST = "127.0.0.1"
PATIENCE = 120  # seconds for one part of a round


@contextmanager
def server_port(arguments: argparse.Namespace) -> Iterator[int]:
    options = [f"--{name}={value}" for name in ("model", "device", "precision") if (value := getattr(arguments, name))]
    command = [sys.executable, "-m", "modeling_pnma", "serve", "--host", HOST, "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"PNMA_TOKEN": ""}) as server:
        try:
            for line in server.stderr:
                if ready := re.match(r"serving on \S+:(\d+);", line):
                    yield int(ready[1])
                    return
                print(line, end="", file=sys.stderr)
            sys.exit("the server did not start")
        finally:
            server.terminate()


@asynccontextmanager
async def client(port: int) -> AsyncIterator[Callable[[str], Awaitable[float]]]:
    """One connection, as a function that has a text labelled and returns the seconds until it has read the answer."""
    reader, writer = await asyncio.open_connection(HOST, port)

    async def label(text: str) -> float:
        began, body = time.perf_counter(), json.dumps({"texts": [text]})
        headers = f"Host: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        writer.write(f"POST /label HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        answer = json.loads(await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1])))
        assert "results" in answer, answer
        return time.perf_counter() - began

    try:
        yield label
    finally:
        writer.close()


async def crowd(port: int, texts: list[str], clients: int) -> list[float]:
    """The waits of clients that each send their next sentence as soon as they have an answer."""
    remaining = iter(texts)

    async def one() -> list[float]:
        async with client(port) as label:
            return [await label(text) for text in remaining]

    return [wait for waits in await asyncio.gather(*(one() for _ in range(clients))) for wait in waits]


async def alone(port: int, model: PnmaModel, texts: list[str]) -> tuple[list[float], list[float]]:
    """The waits of one client, and of direct calls. They alternate in blocks, so that neither disturbs the other."""
    served, direct = [], []
    for first in range(0, len(texts), 25):
        served += await crowd(port, texts[first : first + 25], clients=1)
        direct += [seconds_of(model.label, text) for text in texts[first : first + 25]]
    return served, direct


def seconds_of(function: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def percentiles(waits: list[float]) -> str:
    return " | ".join(f"{1000 * value:.1f}" for value in np.percentile(waits, [50, 99]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    add_model_arguments(parser)
    add_precision_argument(parser)
    parser.add_argument("--sentences", type=int, default=1500, help="how many of the corpus's, drawn at random")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    texts = [" ".join(sentence.words) for sentence in read_sentences(arguments.corpus)]
    texts = random.Random(0).sample(texts, min(arguments.sentences, len(texts)))
    model = load_model(arguments.model, arguments.device, arguments.precision)

    with server_port(arguments) as port, asyncio.Runner() as runner:

        def bounded(part: Awaitable) -> object:
            return runner.run(asyncio.wait_for(part, PATIENCE))

        corpus_seconds, crowd_seconds, waits = [], [], []
        for _ in range(arguments.rounds + 1):  # the first fills caches, and is left out
            corpus_seconds.append(seconds_of(model.label, "\n\n".join(texts)))
            crowd_seconds.append(seconds_of(lambda: waits.extend(bounded(crowd(port, texts, arguments.clients)))))
        bounded(alone(port, model, texts[:100]))
        served, direct = bounded(alone(port, model, texts[:300]))

    corpus_rate, crowd_rate = (len(texts) / median(seconds[1:]) for seconds in (corpus_seconds, crowd_seconds))
    share = f"{crowd_rate:.0f} ({crowd_rate / corpus_rate:.0%})"
    print("| | Sentences a second | p50, ms | p99, ms |\n|---|---|---|---|")
    print(f"| `label`, the whole corpus | {corpus_rate:.0f} | | |")
    print(f"| {arguments.clients} clients, one sentence a request | {share} | {percentiles(waits[len(texts) :])} |")
    print(f"| `label`, one sentence a call | {len(direct) / sum(direct):.0f} | {percentiles(direct)} |")
    print(f"| One client | {len(served) / sum(served):.0f} | {percentiles(served)} |")
    print(f"| What the server adds to the same sentence | | {percentiles(np.subtract(served, direct))} |")


if __name__ == "__main__":
    main()
