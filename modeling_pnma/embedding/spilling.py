"""Moving weights that nothing reads for now out of memory, into a temporary file."""

import mmap
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress

import torch
from torch import Tensor

# Fewer bytes are not worth a file.
_LEAST_BYTES_TO_SPILL = 1 << 25
# The file may take this share of the disk's free space.
_SHARE_OF_FREE_SPACE = 0.25


@torch.inference_mode(False)
def spill(weights: Iterable[Tensor]) -> None:
    """Backs the tensors by a nameless file, from which the system reads them when they are next used.

    They keep their identity and values, and can still be changed. Without room for the file, they stay in memory.
    """
    movable = [weight for weight in weights if weight.is_cpu and not (weight.is_inference() or weight.is_shared())]
    size = sum(weight.nbytes for weight in movable)
    with suppress(OSError):
        if not _LEAST_BYTES_TO_SPILL <= size <= _SHARE_OF_FREE_SPACE * shutil.disk_usage(tempfile.gettempdir()).free:
            return
        with tempfile.TemporaryFile() as file:
            offsets = []
            for weight in movable:
                # Aligned, because a product's rounding can depend on that.
                offsets.append(file.seek(file.tell() + -file.tell() % mmap.PAGESIZE))
                file.write(weight.detach().flatten().view(torch.uint8).numpy().data)
            file.flush()
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        for weight, at in zip(movable, offsets, strict=True):
            weight.data = torch.frombuffer(mapped, dtype=weight.dtype, count=weight.numel(), offset=at).view_as(weight)
