"""Starting Accelerate, and work that is shared among its processes."""

import atexit
import os
import sys
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import broadcast_object_list, gather_object
from tqdm import tqdm

from dataset_scripts.scoring import Score

from ..embedding.onednn import has_bf16
from ..errors import PnmaError

Result = TypeVar("Result")

# Enough for all layers of one training step to share their kernels.
_CACHED_KERNELS = 64


def mixed_precision(wanted: str, on_gpu: bool) -> str:
    if wanted == "bf16" and not on_gpu and not has_bf16(torch.device("cpu")):
        raise PnmaError("this processor has no bf16, which the LSTM would need: leave --precision out")
    if wanted != "auto":
        return "no" if wanted == "fp32" else wanted
    # The launcher says "no" unless it was told otherwise, so only a positive choice of its counts.
    if (launched := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")) != "no":
        return launched
    if has_bf16(torch.device("cuda" if on_gpu else "cpu")):
        return "bf16"
    return "fp16" if on_gpu else "no"


def uses_gpu() -> bool:
    # Not on Apple's GPUs, which lack the float64 that the CRF sums in.
    return torch.cuda.is_available() and os.environ.get("ACCELERATE_USE_CPU", "").lower() not in ("1", "true")


def start_accelerator(precision: str, trackers: list[str], logs: Path) -> Accelerator:
    on_gpu = uses_gpu()
    if not on_gpu:
        # oneDNN compiles a kernel for each new shape and keeps the last 1,024, half a megabyte each. Every step brings
        # new shapes, and the kernels then lie scattered among freed activations, which makes the heap grow.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(_CACHED_KERNELS))
    group = InitProcessGroupKwargs(timeout=timedelta(hours=2))
    # A batch without predicates leaves the stack unused.
    parallel = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    wanted = mixed_precision(precision, on_gpu)
    # Accelerate keeps one precision for the whole program, and has no public way to let a second run choose another.
    if AcceleratorState._shared_state and AcceleratorState().mixed_precision != wanted:
        AcceleratorState._reset_state()
    atexit.register(_part_processes)
    return Accelerator(
        cpu=not on_gpu,
        mixed_precision=wanted,
        log_with=trackers or None,
        project_dir=logs,
        kwargs_handlers=[group, parallel],
    )


def _part_processes() -> None:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def say(accelerator: Accelerator, message: str) -> None:
    if accelerator.is_main_process:
        tqdm.write(message, file=sys.stderr)


def on_main(accelerator: Accelerator, work: Callable[[], Result]) -> Result:
    """Runs `work` on the main process. Every process gets its result, or its refusal."""
    outcome: list[Any] = [None]
    if accelerator.is_main_process:
        try:
            outcome = [work()]
        except PnmaError as error:
            outcome = [error]
    (result,) = broadcast_object_list(outcome)
    if isinstance(result, PnmaError):
        raise result
    return result


def own_share(accelerator: Accelerator, count: int) -> range:
    return range(accelerator.process_index, count, accelerator.num_processes)


def total_score(share: Score) -> Score:
    return sum(gather_object([share]), Score())
