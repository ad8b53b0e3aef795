"""The time that a call spends outside tensor operations. On a fast GPU this bounds the throughput."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class _Stopwatch(TorchFunctionMode):
    """Adds up the time inside torch's functions."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds, self.calls = 0.0, 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        start = time.perf_counter()
        result = function(*args, **kwargs or {})
        self.seconds += time.perf_counter() - start
        self.calls += 1
        return result


def _outside(call: Callable[[], Any]) -> tuple[float, int, Any]:
    start = time.perf_counter()
    with _Stopwatch() as watch:
        result = call()
    return time.perf_counter() - start - watch.seconds, watch.calls, result


def python_seconds(call: Callable[[], Any]) -> tuple[float, int, Any]:
    """The seconds outside torch less the stopwatch's own, the number of torch's calls, and the call's result."""
    tensor = torch.zeros(1)
    idle_seconds, idle_calls, _ = min(_outside(lambda: [tensor.dim() for _ in range(10_000)]) for _ in range(3))
    seconds, calls, result = _outside(call)
    return seconds - calls * idle_seconds / idle_calls, calls, result
