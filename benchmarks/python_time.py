"""The time from raw text to records that no GPU would take over: python benchmarks/python_time.py CORPUS

It labels with a GPU's batch sizes and exact search wherever it runs, and counts the main thread's processor time.
The garbage collector is set as in the `pnma` command.
Launching kernels would come on top, at some microseconds for each of torch's calls.
"""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from dataset_scripts import read_sentences
from modeling_pnma import labelling, network
from modeling_pnma.cli.models import load_model
from modeling_pnma.cli.process import take_over_process
from modeling_pnma.embedding.layout import fill_batches
from modeling_pnma.embedding.passes import PASS_PIECES
from modeling_pnma.memory import search, store

BUDGETS = (PASS_PIECES, labelling._WORDS, network._PAIRS, search.INDEXED_FROM, store._QUERIES_AT_ONCE)
# These go through Python's lists, on any device.
CONVERSIONS = {torch.tensor, torch.Tensor.new_tensor, torch.Tensor.tolist}
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


class Stopwatch(TorchFunctionMode):
    """Adds up the time inside tensor operations."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds, self.calls = 0.0, 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        start = time.thread_time()
        result = function(*args, **kwargs or {})
        self.seconds += (time.thread_time() - start) * (function not in CONVERSIONS)
        self.calls += 1
        return result


def outside(call: Callable[[], Any]) -> tuple[float, int, Any]:
    start = time.thread_time()
    with Stopwatch() as watch:
        result = call()
    return time.thread_time() - start - watch.seconds, watch.calls, result


def python_seconds(call: Callable[[], Any]) -> tuple[float, int, Any]:
    """The seconds outside torch less the stopwatch's own, the number of torch's calls, and the call's result."""
    tensor = torch.zeros(1)
    idle_seconds, idle_calls, _ = min(outside(lambda: [tensor.dim() for _ in range(10_000)]) for _ in range(3))
    seconds, calls, result = outside(call)
    return seconds - calls * idle_seconds / idle_calls, calls, result


def keep_freed_memory() -> None:
    """Makes glibc keep what is freed, as torch does on a GPU. Unmapping large tensors would count as Python's time."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="with at least twice --words, as its first part only warms up")
    parser.add_argument("--model", help="default: the starter")
    parser.add_argument("--words", type=int, default=labelling._WORDS["cuda"], help="default: one batch of a GPU")
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    take_over_process()
    model = load_model(arguments.model, None)
    for budgets in BUDGETS:
        budgets["cpu"] = budgets["cuda"]
    keep_freed_memory()
    parts = fill_batches(read_sentences(arguments.corpus), lambda sentence: len(sentence.words), arguments.words)
    first, second = ("\n\n".join(s.text or " ".join(s.words) for s in next(parts)) for _ in range(2))
    model.label(first)
    print(f"{'':24}{'predicates':>12}{'µs/predicate':>14}{'torch calls/predicate':>23}")
    for name in ("new text", "the same text again"):  # the second time, all its words are cached
        seconds, calls, result = python_seconds(partial(model.label, second))
        found = sum(len(sentence.frames) for sentence in result)
        print(f"{name:24}{found:12}{1e6 * seconds / found:14.0f}{calls / found:23.1f}", flush=True)


if __name__ == "__main__":
    main()
