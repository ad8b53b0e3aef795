"""The memory's entries, their file, and finding neighbours among them. An entry is an argument, or one word."""

import hashlib
import json
import zlib
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..errors import PnmaError
from .search import MISSING, InvertedLists, exact_search, index_is_faster

MEMORY_FILE = "memory.safetensors"
TEXTS_FILE = "texts.json"
_STORED_AS = {
    "vectors": torch.float16,  # [entries, size]
    "tags": torch.int16,  # [entries] the annotated tag of the first word, or `UNLABELLED`
    "lemmas": torch.int32,  # [entries] the digest of the predicate's lemma; arguments are sorted by it
    "sentences": torch.int64,  # [entries] the digest of the sentence; its text is not stored
    "predicates": torch.int16,  # [entries] positions in that sentence
    "words": torch.int16,
    "stops": torch.int16,
    "added": torch.bool,  # [entries] whether it joined after the memory was trained; these come first in their lemma
    "centroids": torch.float32,  # [lists, size]
    "lists": torch.int32,  # [entries] the nearest centroid
}
# Asked of the index beyond K, so that K usually remain once a word's own sentence is taken out.
_SPARE_NEIGHBOURS = 32
# Of a frequent lemma's entries from training, only so many are searched. Those added later are all searched.
_ENTRIES_OF_A_LEMMA = 512
# Each query gathers the vectors of all those entries. On a CPU they should fit the cache.
_QUERIES_AT_ONCE = {"cpu": 16, "cuda": 16384}
UNLABELLED = -1


def sentence_digest(words: list[str]) -> int:
    """What an entry holds in place of its sentence."""
    return int.from_bytes(hashlib.sha256(json.dumps(words).encode()).digest()[:8], signed=True)


def lemma_digest(lemma: str) -> int:
    """What an entry holds in place of its predicate's lemma."""
    return zlib.crc32(lemma.encode()) >> 1


def digest_id(digest: int) -> str:
    """The id of the sentence that has this digest."""
    return digest.to_bytes(8, signed=True).hex()


def sentence_id(words: list[str]) -> str:
    """The id by which users name a stored or taught sentence."""
    return digest_id(sentence_digest(words))


class Store(nn.Module):
    """A memory's entries. As a module it moves with the model, but its tensors are saved apart from the weights."""

    vectors: Tensor
    tags: Tensor
    lemmas: Tensor
    sentences: Tensor
    predicates: Tensor
    words: Tensor
    stops: Tensor
    added: Tensor
    centroids: Tensor
    lists: Tensor

    def __init__(self, **tensors: Tensor) -> None:
        super().__init__()
        tensors.setdefault("added", torch.zeros_like(tensors["tags"]))
        for name, dtype in _STORED_AS.items():
            # Rounded as the file rounds them, so that saving changes no result.
            stored = tensors[name].to(dtype)
            self.register_buffer(name, stored.float() if stored.is_floating_point() else stored, persistent=False)
        self._indexes: dict[torch.device, InvertedLists] = {}

    @classmethod
    def empty(cls, size: int) -> "Store":
        return cls(
            **{
                name: torch.empty(0, size) if name in ("vectors", "centroids") else torch.empty(0)
                for name in _STORED_AS
            }
        )

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def later_tags(self) -> list[int]:
        """The tags that only added entries have."""
        return sorted(set(self.tags[self.added].unique().tolist()) - set(self.tags[~self.added].unique().tolist()))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"_indexes": {}}
        return {name: value for name, value in state.items() if name != "later_tags"}

    def save(self, path: Path) -> None:
        save_file({name: getattr(self, name).to(dtype).contiguous() for name, dtype in _STORED_AS.items()}, path)

    @classmethod
    def load(cls, path: Path, size: int) -> "Store":
        """Reads the file, and checks shapes and list numbers, because FAISS trusts what it is given."""
        tensors = load_file(path, backend="pread")
        entries, lists = (len(tensors.get(name, ())) for name in ("vectors", "centroids"))
        shapes = dict.fromkeys(_STORED_AS, (entries,)) | {"vectors": (entries, size), "centroids": (lists, size)}
        # Format 1 has no column for added entries.
        if {"added": (entries,)} | {name: tensor.shape for name, tensor in tensors.items()} != shapes or not entries:
            raise PnmaError(f"{path} does not hold a memory of vectors of size {size}, as this model needs")
        memory = cls(**tensors)
        if memory.lists.min() < 0 or memory.lists.max() >= lists:
            raise PnmaError(f"{path} is damaged: an entry names a list that does not exist")
        return memory

    def with_entries(self, replacing: Tensor | None = None, **new: Tensor) -> "Store":
        """A store with new entries, and without those in the mask `replacing`. They join the nearest present list."""
        new = {name: tensor.to(self.vectors.device) for name, tensor in new.items()}
        new["lists"] = exact_search(self.centroids, new["vectors"].float(), 1)[:, 0]
        new["added"] = torch.ones_like(new["tags"], dtype=torch.bool)
        kept = slice(None) if replacing is None else ~replacing.to(self.vectors.device)
        return self._sorted({name: torch.cat([getattr(self, name)[kept], tensor]) for name, tensor in new.items()})

    def with_lemmas(self, lemmas: Tensor) -> "Store":
        """A store of the same entries under other lemmas."""
        columns = {name: getattr(self, name) for name in _STORED_AS if name != "centroids"}
        return self._sorted(columns | {"lemmas": lemmas.to(self.lemmas.device)})

    def _sorted(self, columns: dict[str, Tensor]) -> "Store":
        order = (2 * columns["lemmas"].long() - columns["added"].long()).argsort(stable=True)
        return Store(centroids=self.centroids, **{name: column[order] for name, column in columns.items()})

    def entries_by_frame(self) -> dict[tuple[int, int], list[int]]:
        """The entries under each sentence digest and predicate position."""
        frames = defaultdict(list)
        for entry, frame in enumerate(zip(self.sentences.tolist(), self.predicates.tolist(), strict=True)):
            frames[frame].append(entry)
        return dict(frames)

    def neighbours_of_lemma(self, queries: Tensor, lemmas: Tensor, count: int) -> Tensor:
        """[queries, count] for vectors of length 1: the nearest entries with the query's lemma, then `MISSING`."""
        firsts, stops = (torch.searchsorted(self.lemmas, lemmas.int(), side=side) for side in ("left", "right"))
        width = max(_ENTRIES_OF_A_LEMMA, count)
        entries = firsts[:, None] + torch.arange(width, device=firsts.device)
        entries = entries.where(entries < stops[:, None], MISSING)
        step = _QUERIES_AT_ONCE.get(queries.device.type, _QUERIES_AT_ONCE["cpu"])
        parts = zip(entries.clamp(min=0).split(step), queries[:, None].split(step), strict=True)
        products = [own @ nn.functional.embedding(at, self.vectors).float().mT for at, own in parts]
        similarities = torch.cat(products)[:, 0]
        found = entries.gather(1, similarities.masked_fill(entries == MISSING, -torch.inf).topk(count).indices)
        # The few frequent lemmas with added entries have more to search, and each of them gets a product of its own.
        is_wider = (stops - firsts > width) & self.added[firsts.clamp(max=len(self) - 1)]
        for first, stop in set(zip(firsts[is_wider].tolist(), stops[is_wider].tolist(), strict=True)):
            searched = self.vectors[first : min(first + int(self.added[first:stop].sum()) + width, stop)]
            rows = is_wider & (firsts == first)
            found[rows] = first + (queries[rows] @ searched.float().T).topk(count).indices
        return found

    @torch.no_grad()
    def neighbours(self, queries: Tensor, count: int, sentences: Tensor | None = None) -> Tensor:
        """[queries, count] entries, nearest first, then `MISSING`. None is from the query's own of `sentences`."""
        with torch.autocast(queries.device.type, enabled=False):
            queries = queries.float()
            found = torch.full((len(queries), count), MISSING, device=queries.device)
            if index_is_faster(self.vectors):
                found = self._indexed_neighbours(queries, count, sentences)
            short = found[:, -1] == MISSING
            if short.any():
                groups = None if sentences is None else (self.sentences, sentences[short])
                found[short] = exact_search(self.vectors.float(), queries[short], count, groups)
            return found

    def _indexed_neighbours(self, queries: Tensor, count: int, sentences: Tensor | None) -> Tensor:
        if queries.device not in self._indexes:
            self._indexes = {queries.device: InvertedLists(self.vectors, self.centroids, self.lists)}
        index = self._indexes[queries.device]
        if sentences is None:
            return index.search(queries, count)
        found = index.search(queries, count + _SPARE_NEIGHBOURS)
        found = found.masked_fill(self.sentences[found] == sentences[:, None], MISSING)
        return found.gather(1, (found == MISSING).byte().argsort(dim=1, stable=True)[:, :count])
