"""Nearest neighbours by Euclidean distance: exactly with torch, or through FAISS's inverted lists."""

import sys
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

MISSING = -1
# Below these sizes exact search is as fast as inverted lists.
INDEXED_FROM = {"cpu": 8192, "cuda": 1_000_000}
_PROBED_LISTS = 8
_DISTANCES_AT_ONCE = {"cpu": 1 << 24, "cuda": 1 << 28}


def exact_search(vectors: Tensor, queries: Tensor, count: int, groups: tuple[Tensor, Tensor] | None = None) -> Tensor:
    """[queries, count] rows of `vectors`, nearest first; `MISSING` where too few remain.

    With `groups` (one per vector, one per query), a query never finds a vector of its own group.
    """
    found = torch.full((len(queries), count), MISSING, device=queries.device)
    norms = vectors.square().sum(1)
    step = max(_DISTANCES_AT_ONCE.get(vectors.device.type, 1 << 24) // len(vectors), 1)
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        # The query's own norm does not change the order.
        distances = torch.addmm(norms, queries[rows], vectors.T, alpha=-2)
        if groups is not None:
            distances.masked_fill_(groups[1][rows, None] == groups[0], torch.inf)
        nearest, entries = distances.topk(min(count, len(vectors)), largest=False)
        found[rows, : entries.shape[1]] = entries.where(nearest.isfinite(), MISSING)
    return found


def train_lists(vectors: Tensor, seed: int) -> tuple[Tensor, Tensor]:
    """K-means centroids and each vector's list: all that an index needs. It takes no FAISS to make them."""
    count = max(min(int(2.5 * len(vectors) ** 0.5), len(vectors) // 40), 1)
    order = torch.randperm(len(vectors), generator=torch.Generator().manual_seed(seed))
    sample = vectors[order[: 40 * count]]
    centroids = sample[:count].clone()
    for _ in range(10):
        nearest = exact_search(centroids, sample, 1)[:, 0]
        sizes = nearest.bincount(minlength=count)[:, None]
        sums = torch.zeros_like(centroids).index_add_(0, nearest, sample)
        centroids = torch.where(sizes > 0, sums / sizes, centroids)
    return centroids, exact_search(centroids, vectors, 1)[:, 0]


@cache
def _faiss() -> Any:
    """The library, or None where it cannot be used."""
    # On macOS FAISS and torch each bundle an OpenMP runtime, and a process that starts both is aborted.
    if sys.platform == "darwin":
        return None
    try:
        import faiss
        import faiss.contrib.ivf_tools
    except (ImportError, RuntimeError):  # faiss-gpu raises the second without CUDA's libraries
        return None
    return faiss


def index_is_faster(vectors: Tensor) -> bool:
    if len(vectors) < INDEXED_FROM.get(vectors.device.type, torch.inf) or _faiss() is None:
        return False
    return not vectors.is_cuda or _faiss().get_num_gpus() > 0


class InvertedLists:
    """A FAISS index put together from plain tensors, because FAISS's own files are not safe to read."""

    def __init__(self, vectors: Tensor, centroids: Tensor, lists: Tensor) -> None:
        faiss, size = _faiss(), vectors.shape[1]
        self.quantiser = faiss.IndexFlatL2(size)
        self.quantiser.add(_array(centroids))
        self.index = faiss.IndexIVFFlat(self.quantiser, size, len(centroids))
        faiss.contrib.ivf_tools.add_preassigned(self.index, _array(vectors), lists.long().cpu().numpy())
        self.index.nprobe = _PROBED_LISTS
        if vectors.is_cuda:
            self.resources = faiss.StandardGpuResources()
            self.index = faiss.index_cpu_to_gpu(self.resources, vectors.device.index, self.index)

    def search(self, queries: Tensor, count: int) -> Tensor:
        return torch.from_numpy(self.index.search(_array(queries), count)[1]).to(queries.device)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.float().contiguous().cpu().numpy()
