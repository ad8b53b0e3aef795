"""The PNMA paper's memory: a word is classified from a weighted sum of its nearest stored states."""

import copy
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor, nn

from ..configuration import PnmaConfig
from ..embedding.layout import Layout
from ..frames import Frame
from ..records import Sentence
from ..roles.scores import RoleScores
from ..roles.spans import Spans
from ..roles.tagger import Tagger
from ..roles.tags import TagScheme
from .search import MISSING
from .store import UNLABELLED, sentence_digest
from .trained import Neighbourhood, TrainedMemory

# Bounds the [words, neighbours, size] differences: to a CPU's cache, or to a small part of a GPU's memory.
_WORDS_AT_ONCE = {"cpu": 64, "cuda": 8192}


def state_entries(
    sentence: list[str], states: Tensor, tags: Tensor, predicates: Tensor, words: Tensor
) -> dict[str, Tensor]:
    """The store's columns for some states of one sentence. States are not filed by lemma."""
    known = {"vectors": states, "tags": tags, "predicates": predicates, "words": words, "stops": words + 1}
    return known | {"sentences": torch.full_like(words, sentence_digest(sentence)), "lemmas": torch.zeros_like(words)}


class StateMemory(TrainedMemory):
    """Stored states of the stack, and a tagger of its own that reads their weighted sums."""

    unit = "words"
    filed_by_lemma = False
    reads_stack = True

    def __init__(self, config: PnmaConfig, word_size: int, base: Tagger) -> None:
        """Makes an empty memory, whose classifier and decoder are copies of the base's."""
        super().__init__(base.classifier.in_features)
        self.fraction = config.memory_fraction
        self.tagger = copy.deepcopy(base).requires_grad_()
        self.rank_vectors = nn.Parameter(torch.zeros(config.neighbours, self.key_size))

    def widen(self, scheme: TagScheme, widened: Callable[[Tagger], Tagger]) -> None:
        self.tagger = widened(self.tagger)

    def neighbours(self, states: Tensor) -> Tensor:
        """[words, K] the nearest entries to each state."""
        return self.store.neighbours(states, len(self.rank_vectors))

    def weights(self, states: Tensor, neighbours: Tensor) -> Tensor:
        """[words, K] softmax over i of n_i . |m_i - h|. A missing neighbour gets no weight."""
        step = _WORDS_AT_ONCE.get(states.device.type, 64)
        scores = []
        for state, found in zip(states.split(step), neighbours.split(step), strict=True):
            # [K, size, words], so that each rank is one product.
            vectors = nn.functional.embedding(found.T.clamp(min=0), self.store.vectors)
            separation = vectors.sub_(state.detach()).abs_().mT
            scores.append((self.rank_vectors[:, None].to(separation.dtype) @ separation)[:, 0].T)
        present = neighbours != MISSING
        return torch.cat(scores).float().masked_fill(~present, -1e30).softmax(1) * present

    def adapted_states(self, states: Tensor, neighbours: Tensor) -> Tensor:
        """[words, size] the weighted sum of each word's neighbours. A word without any keeps its own state."""
        vectors = self.store.vectors
        weights = self.weights(states, neighbours).to(vectors.dtype)
        summed = nn.functional.embedding_bag(neighbours.clamp(min=0), vectors, per_sample_weights=weights, mode="sum")
        return summed.to(states.dtype).where(neighbours[:, :1] != MISSING, states)

    def emissions(self, states: Tensor, neighbours: Tensor, layout: Layout, bias: Tensor | None) -> Tensor:
        """[propositions, width, tags] tag scores from `states` and `neighbours`, which have a row for each word."""
        logits = self.tagger.classifier(layout.pad(self.adapted_states(states, neighbours)))
        return logits if bias is None else logits + bias

    def tag_scores(self, scores: RoleScores, base: Tagger) -> tuple[Tagger, Tensor]:
        states = scores.layout.unpad(scores.states)
        return self.tagger, self.emissions(states, self.neighbours(states), scores.layout, scores.bias)

    def spans(self, scores: RoleScores, base: Tagger, temperature: float) -> Spans:
        tagger, emissions = self.tag_scores(scores, base)
        return tagger.decoder.spans(emissions, scores.layout, temperature)

    def neighbourhoods(self, scores: RoleScores, frames: Sequence[Frame]) -> list[Neighbourhood]:
        places = [[(word, word + 1) for word in range(length)] for length in scores.layout.lengths.tolist()]
        states = scores.layout.unpad(scores.states)
        entries = self.neighbours(states)
        return self._by_frame(places, states, entries, self.weights(states, entries))

    def row_tags(self, frame: Frame, length: int, places: Sequence[tuple[int, int]]) -> list[str]:
        return self.tagger.scheme.names_of(frame, length)

    def add_unlabelled(self, batches: Iterable[tuple[Sequence[Sentence], RoleScores]]) -> int:
        """Keeps as large a share of the states as it did of the training corpus's, and returns how many."""
        generator, parts = torch.Generator().manual_seed(len(self)), []
        for sentences, scores in batches:
            for (number, frame), states in zip(scores.frames, scores.layout.rows(scores.states), strict=True):
                words = (torch.rand(len(states), generator=generator) < self.fraction).nonzero()[:, 0]
                tags, predicates = torch.full_like(words, UNLABELLED), torch.full_like(words, frame.predicate)
                parts.append(state_entries(sentences[number].words, states[words], tags, predicates, words))
        if parts:
            self.store = self.store.with_entries(**{name: torch.cat([p[name] for p in parts]) for name in parts[0]})
        return sum(len(part["tags"]) for part in parts)
