"""What is computed once per sentence and read in every epoch, kept on disk and mapped into memory."""

import hashlib
import json
import math
import shutil
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from ..errors import PnmaError
from ..output.files import replacing
from ..output.progress import with_progress
from .processes import on_main, own_share

_SENTENCES_PER_FILE = 1024


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def weights_digest(module: nn.Module) -> str:
    hasher = hashlib.sha256()
    for tensor in module.state_dict().values():
        hasher.update(tensor.cpu().flatten().view(torch.uint8).numpy())
    return hasher.hexdigest()


class RowCache:
    """Some rows of a tensor for each sentence. The processes share the work; a finished file is never redone."""

    def __init__(
        self,
        accelerator: Accelerator,
        folder: Path,
        name: str,
        keys: Sequence[Any],
        counts: Sequence[int],
        row: Tensor,
        compute: Callable[[range], Iterable[tuple[int, Tensor]]],
    ) -> None:
        """For each sentence, `keys` holds all that its rows depend on, and `counts` how many there are.

        `row` has one row's shape and type. `compute` yields the number and rows of each of the given sentences.
        """
        self.device = accelerator.device
        parts = [range(len(keys))[at : at + _SENTENCES_PER_FILE] for at in range(0, len(keys), _SENTENCES_PER_FILE)]
        paths = [folder / f"{name}-{digest(keys[part.start : part.stop])}.bin" for part in parts]
        starts = [0, *accumulate(counts)]
        shapes = [(starts[part.stop] - starts[part.start], *row.shape) for part in parts]
        sizes = [math.prod(shape) * row.element_size() for shape in shapes]
        absent = on_main(accelerator, lambda: _absent_files(folder, name, paths, sizes))
        shares = own_share(accelerator, len(absent))
        for share in with_progress(shares, unit="parts", shown=accelerator.is_main_process, desc=f"caching {name}"):
            file = absent[share]
            rows = row.new_empty(shapes[file])
            for number, computed in compute(parts[file]):
                at = starts[number] - starts[parts[file].start]
                rows[at : at + counts[number]] = computed
            # Another run that shares the cache may be writing the same file.
            with replacing(paths[file], wait=True) as draft:
                draft.write_bytes(rows.view(torch.uint8).numpy().data)
        accelerator.wait_for_everyone()
        self.rows: list[Tensor] = []
        for part, path, shape in zip(parts, paths, shapes, strict=True):
            mapped = torch.from_file(str(path), shared=False, size=math.prod(shape), dtype=row.dtype)
            self.rows += mapped.view(shape).split(list(counts[part.start : part.stop]))

    def __call__(self, numbers: Iterable[int]) -> Tensor:
        """The rows of these sentences, one after another, on the training device."""
        return joined_rows([self.rows[number] for number in numbers], self.device)


def joined_rows(rows: list[Tensor], device: torch.device) -> Tensor:
    """Concatenates cached rows. Autocast would refuse those of the half-precision type that is not its own."""
    with torch.autocast("cpu", enabled=False):
        return torch.cat(rows).to(device)


def _absent_files(folder: Path, name: str, paths: list[Path], sizes: list[int]) -> list[int]:
    folder.mkdir(parents=True, exist_ok=True)
    absent = [n for n, path in enumerate(paths) if not path.exists() or path.stat().st_size != sizes[n]]
    needed, free = sum(sizes[n] for n in absent), shutil.disk_usage(folder).free
    if needed > free:
        raise PnmaError(
            f"caching {name} takes {needed / 1e9:.1f} GB and {folder} has {free / 1e9:.1f} GB free: "
            "name a larger disk with --cache" + (", or pass --no-cache-features" if name == "features" else "")
        )
    return absent
