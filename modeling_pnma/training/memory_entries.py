"""Adding annotated sentences to a trained memory, which keeps its entries and its weights."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from dataset_scripts.corpora.catalogue import credits_of

from ..errors import PnmaError
from ..frames import Frame
from ..labelling import LayerSource
from ..memory.store import Store, sentence_digest, sentence_id
from ..model import PnmaModel
from ..records import Sentence
from .memory_kinds import MEMORY_KINDS
from .splits import file_names

# A frame, as the digest of its sentence and the position of its predicate.
FrameKey = tuple[int, int]


@torch.no_grad()
def add_entries(model: PnmaModel, sentences: Sequence[Sentence], layers: LayerSource | None = None) -> tuple[int, int]:
    """Adds the frames that the memory lacks or has with other roles. Returns how many entries came and went.

    The encoder reads only the sentences with such a frame.
    """
    memory, kind = model.memory, MEMORY_KINDS[model.config.memory_kind]
    assert memory is not None
    stored, annotated = memory.store.entries_by_frame(), _frames_by_key(sentences)
    rows = list(zip(*(c.tolist() for c in (memory.store.tags, memory.store.words, memory.store.stops)), strict=True))
    replaced = torch.zeros(len(memory), dtype=torch.bool)
    lacking: dict[int, list[Frame]] = defaultdict(list)
    for key, versions in annotated.items():
        held = {rows[entry] for entry in stored.get(key, ())}
        if not kind.holds(model, held, [(sentences[number], frame) for number, frame in versions]):
            replaced[stored.get(key, [])] = True
            for number, frame in versions:
                lacking[number].append(frame)
    numbers, wanted = list(lacking), [replace(sentences[number], frames=frames) for number, frames in lacking.items()]
    own_layers = layers and (lambda batch: layers([numbers[n] for n in batch]))
    parts = list(kind.entries(model, memory, wanted, own_layers))
    if parts or replaced.any():
        memory.store = memory.store.with_entries(replaced, **_joined(parts, memory.store))
    return sum(len(part["tags"]) for part in parts), int(replaced.sum())


def _frames_by_key(sentences: Sequence[Sentence]) -> dict[FrameKey, list[tuple[int, Frame]]]:
    """The different annotations of each frame, each with its sentence's number. Corpora do repeat sentences."""
    frames: dict[FrameKey, dict[frozenset[tuple[str, tuple[int, int]]], tuple[int, Frame]]] = defaultdict(dict)
    for number, sentence in enumerate(sentences):
        digest = sentence_digest(sentence.words)
        for frame in sentence.frames:
            arguments = frozenset((argument.role, argument.words) for argument in frame.arguments)
            frames[digest, frame.predicate].setdefault(arguments, (number, frame))
    return {key: list(versions.values()) for key, versions in frames.items()}


def _joined(parts: list[dict[str, Tensor]], store: Store) -> dict[str, Tensor]:
    names = ("vectors", "tags", "lemmas", "sentences", "predicates", "words", "stops")
    return {name: torch.cat([getattr(store, name)[:0].cpu(), *(part[name] for part in parts)]) for name in names}


def keep_texts(model: PnmaModel, sentences: Sequence[Sentence], public: bool, credit: str | None) -> None:
    """Stores the words of those sentences that have entries: as private text, or as public text with its credit."""
    in_memory = set(model.memory.store.sentences.tolist()) if model.memory is not None else set()
    stored = [sentence for sentence in sentences if sentence_digest(sentence.words) in in_memory]
    if not public:
        model.texts = model.texts | {sentence_id(sentence.words): sentence.words for sentence in stored}
        return
    for (name, own_credit), members in public_corpora(stored, credit).items():
        model.public_texts = model.public_texts.with_corpus(name, own_credit, (s.words for s in members))


def public_corpora(sentences: Sequence[Sentence], credit: str | None) -> dict[tuple[str, str], list[Sentence]]:
    """The sentences under the name and the credit of their corpus. `credit` is for files that PNMA does not offer."""
    by_file: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        by_file[file_names([sentence.origin.path if sentence.origin else sentence])[0]].append(sentence)
    corpora: dict[tuple[str, str], list[Sentence]] = defaultdict(list)
    for file, members in by_file.items():
        name, found = next(iter(credits_of([file]).items()), (file, credit))
        if not found:
            raise PnmaError(f"public text needs its credit: say with --credit who made {file}, and under what licence")
        corpora[name, found] += members
    return corpora
