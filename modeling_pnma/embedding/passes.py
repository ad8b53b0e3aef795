"""One pass of a transformer over several sequences of pieces.

Where the architecture allows it, the sequences lie end to end in one row, and only attention tells them apart. The
linear layers then multiply no padding, and see few distinct shapes. That matters because oneDNN compiles and keeps a
kernel for every new shape, which over a long stream would fill hundreds of megabytes and fragment the heap.
"""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface, AttentionMaskInterface

from .layout import fill_batches, rounded_up, similar_lengths

# Pieces per pass, and how many of them may be padding. On a CPU one more pass costs about as much as 16 pieces.
PASS_PIECES = {"cpu": (512, 16), "cuda": (32768, 8192)}
# A packed pass has one of so many lengths.
_PASS_SIZES = 32
# These take explicit positions, and mix pieces nowhere but in attention.
_PACKABLE = frozenset({"bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"})
_PACKED_ATTENTION = "pnma_packed"
# cuDNN's attention is left out, because it builds a plan for every new shape.
_GPU_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def enable_packing(transformer: Any) -> None:
    """Lets the transformer take packed passes, if its architecture can. Ordinary calls work as before."""
    if transformer.config.model_type in _PACKABLE:
        transformer.set_attn_implementation(_PACKED_ATTENTION)


def _attention(module: nn.Module, *tensors: Tensor, packing: "PackedPass | None" = None, **options: Any) -> Any:
    if packing is None:
        return AttentionInterface()["sdpa"](module, *tensors, **options)
    return packing.attend(*tensors[:3], **options), None


AttentionInterface.register(_PACKED_ATTENTION, _attention)
AttentionMaskInterface.register(_PACKED_ATTENTION, AttentionMaskInterface()["sdpa"])


class PaddedPass:
    """Sequences as rows, padded to the longest. Every architecture takes this."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.device = device
        self.is_real = np.arange(max(lengths)) < np.array(lengths)[:, None]

    def arranged(self, sequences: Sequence[Sequence[int]], padding: int) -> Tensor:
        """A number for each piece, such as its id, in the shape of the transformer's input."""
        values = np.full(self.is_real.shape, padding, dtype=np.int64)
        values[self.is_real] = np.fromiter(chain.from_iterable(sequences), np.int64)
        return self._tensor(values)

    def inputs(self, transformer: Any) -> dict[str, Any]:
        """The transformer's arguments beside the piece ids."""
        return {"attention_mask": self._tensor(self.is_real).long()}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)


class PackedPass(PaddedPass):
    """Sequences end to end in one row, whose length is a multiple of `step`."""

    def __init__(self, lengths: Sequence[int], device: torch.device, step: int) -> None:
        self.device = device
        sizes, total = np.array(lengths), sum(lengths)
        self.is_real = np.arange(-(-total // step) * step)[None] < total
        starts = sizes.cumsum() - sizes
        self.positions = np.zeros(self.is_real.shape, dtype=np.int64)
        self.positions[0, :total] = np.arange(total) - starts.repeat(sizes)
        # For attention, neighbours of similar length form a padded block: its rows' places in the pass, and its mask.
        self.blocks: list[tuple[Tensor, Tensor]] = []
        cells, filled = [], 0
        for width, group in groupby(range(len(lengths)), lambda number: rounded_up(max(lengths[number], 8), 2)):
            members, steps = list(group), np.arange(width)
            mask = steps < sizes[members, None]  # [sequences, width]
            places = starts[members, None] + steps * mask
            self.blocks.append((self._tensor(places.flatten()), self._tensor(mask[:, None, None])))
            cells.append(filled + np.flatnonzero(mask))
            filled += mask.size
        # Each piece's row among those of all blocks. Nobody reads the pass's padding, so any row serves for it.
        self.cells = self._tensor(np.pad(np.concatenate(cells), (0, self.is_real.size - total)))

    def inputs(self, transformer: Any) -> dict[str, Any]:
        # RoBERTa and its kin count positions from just after their padding's.
        first = getattr(transformer.embeddings, "padding_idx", -1) + 1
        # Given a mask of four dimensions, Transformers builds none of its own over the whole row.
        unused_mask = torch.ones(1, 1, 1, 1, dtype=torch.bool, device=self.device)
        return {"position_ids": self._tensor(self.positions + first), "attention_mask": unused_mask, "packing": self}

    def attend(
        self, *projections: Tensor, scaling: float, dropout: float = 0.0, sliding_window: int | None = None, **_: Any
    ) -> Tensor:
        """Attends within each sequence: query, key and value [1, heads, pieces, size] to [1, pieces, heads, size]."""
        rows, outputs = [projection[0].transpose(0, 1) for projection in projections], []
        for places, mask in self.blocks:
            width = mask.shape[3]
            if sliding_window is not None and sliding_window < width:
                steps = torch.arange(width, device=self.device)
                mask = mask & ((steps[:, None] - steps).abs() < sliding_window)
            query, key, value = (row.index_select(0, places).unflatten(0, (-1, width)).transpose(1, 2) for row in rows)
            with sdpa_kernel(_GPU_ATTENTION) if query.is_cuda else nullcontext():
                output = nn.functional.scaled_dot_product_attention(query, key, value, mask, dropout, scale=scaling)
            outputs.append(output.transpose(1, 2).flatten(0, 1))
        return (torch.cat(outputs) if len(outputs) > 1 else outputs[0]).index_select(0, self.cells)[None]


def plan_passes(transformer: Any, lengths: Sequence[int]) -> Iterator[tuple[list[int], PaddedPass]]:
    """Deals sequences of the given lengths into passes. Yields the numbers of each pass's sequences, and the pass."""
    device = transformer.device
    budget, most_padding = PASS_PIECES.get(device.type, PASS_PIECES["cpu"])
    if transformer.config._attn_implementation == _PACKED_ATTENTION:
        for group in fill_batches(sorted(range(len(lengths)), key=lengths.__getitem__), lengths.__getitem__, budget):
            yield group, PackedPass([lengths[number] for number in group], device, budget // _PASS_SIZES)
    else:
        for group in similar_lengths(lengths, budget, most_padding):
            yield group, PaddedPass([lengths[number] for number in group], device)
