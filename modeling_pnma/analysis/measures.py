"""What the memory changes, counted over each word under each annotated predicate, as the paper counts."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from dataset_scripts.scoring import score

from ..errors import PnmaError
from ..model import PnmaModel
from ..predicates import sense_of
from ..readings import Reading, read_frames
from ..records import Frame, Sentence
from ..search import MISSING
from ..tags import OUTSIDE

# By whether the base and the memory are right.
OUTCOMES = {(False, True): "mended", (False, False): "both wrong", (True, True): "both right", (True, False): "broken"}
# The largest count in each bin; one more bin holds the rest.
_FREQUENCY_BINS = (0, 5, 20, 100, 500)
_SUPPORT_BINS = (0, 9, 19, 39)
_ROLES_SHOWN = 10


def analyse(model: PnmaModel, corpus: Sequence[Sentence]) -> dict[str, Any]:
    """Plain data, ready for JSON."""
    if model.memory is None:
        raise PnmaError("this model has no memory: give it one with adapt.py")
    gold = [sentence for sentence in corpus if sentence.frames and sentence.coverage != "none"]
    if not gold:
        raise PnmaError("the corpus has no annotated frame")
    tally = _Tally(model, model.memory.tags.cpu(), model.memory.vectors.cpu())
    decoded: dict[str, dict[tuple[int, int], Frame]] = {"without_memory": {}, "with_memory": {}}
    for reading in read_frames(model, gold):
        assert reading.neighbourhood is not None
        tally.add(gold[reading.sentence], reading)
        decoded["without_memory"][reading.sentence, reading.given.predicate] = reading.base
        decoded["with_memory"][reading.sentence, reading.given.predicate] = reading.neighbourhood.frame
    scores = {
        name: score(gold, [s.with_frames([frames[n, p] for p in s.predicates], s.style) for n, s in enumerate(gold)])
        for name, frames in decoded.items()
    }
    return {
        "score": scores["with_memory"].name,
        "f1": {name: result.f1 for name, result in scores.items()},
        **tally.to_dict(),
    }


class _Tally:
    def __init__(self, model: PnmaModel, tags: Tensor, vectors: Tensor) -> None:
        self.model, self.tags, self.vectors = model, tags, vectors
        self.outcomes: Counter[str] = Counter()
        self.ranks: Counter[tuple[bool, int]] = Counter()  # whether the base is right, and the rank; 0 for none
        self.roles: Counter[str] = Counter()
        self.confusion: Counter[tuple[str, str]] = Counter()  # with memory minus without
        self.cells: Counter[tuple[str, int, int]] = Counter()  # outcome, frequency bin, support bin
        self.views: dict[str, dict[str, Any]] = {}

    def add(self, sentence: Sentence, reading: Reading) -> None:
        scheme, found = self.model.scheme, reading.neighbourhood
        assert found is not None
        length = len(sentence.words)
        right = scheme.names_of(reading.given, length)
        base, adapted = (scheme.names_of(frame, length) for frame in (reading.base, found.frame))
        # A tag that the model lacks is never right, and no neighbour has it.
        wanted = torch.tensor([scheme.ids.get(name, -1) for name in right])
        agrees = (self.tags[found.entries] == wanted[:, None]) & (found.entries != MISSING)
        ranks, supports = ((agrees.byte().argmax(1) + 1) * agrees.any(1)).tolist(), agrees.sum(1).tolist()
        frequency = bisect_left(
            _FREQUENCY_BINS, self.model.vocabulary.lexicon.totals[sense_of(reading.given, sentence)]
        )
        for word in range(length):
            if right[word] == "B-V":  # given, not predicted
                continue
            outcome = OUTCOMES[base[word] == right[word], adapted[word] == right[word]]
            self.outcomes[outcome] += 1
            self.ranks[base[word] == right[word], ranks[word]] += 1
            self.cells[outcome, frequency, bisect_left(_SUPPORT_BINS, supports[word])] += 1
            role, before, after = (self._role(names[word]) for names in (right, base, adapted))
            self.roles[role] += 1
            self.confusion[role, after] += 1
            self.confusion[role, before] -= 1
            if outcome not in self.views and role != OUTSIDE and length > 5:
                tags = {"right": right[word], "without_memory": base[word], "with_memory": adapted[word]}
                place = {"word": sentence.words[word], "predicate": sentence.words[reading.given.predicate]}
                self.views[outcome] = place | tags | self._view(reading, word)

    def _role(self, tag: str) -> str:
        return OUTSIDE if tag.startswith("<") else tag[2:] if tag.startswith(("B-", "I-")) else tag

    def _view(self, reading: Reading, word: int) -> dict[str, Any]:
        """The word before and after, and its neighbours, on their first two principal components."""
        assert reading.neighbourhood is not None
        entries = reading.neighbourhood.entries[word]
        entries = entries[entries != MISSING]
        points = torch.cat(
            [reading.states[word, None], reading.neighbourhood.summed[word, None], self.vectors[entries]]
        )
        points = points - points.mean(0)
        before, after, *neighbours = (points @ torch.linalg.svd(points, full_matrices=False).Vh[:2].T).tolist()
        tags = [self.model.scheme.names[tag] for tag in self.tags[entries].tolist()]
        return {"before": before, "after": after, "neighbours": neighbours, "neighbour_tags": tags}

    def to_dict(self) -> dict[str, Any]:
        ranks = range(1, self.model.config.neighbours + 1)
        commonest = [role for role, _ in self.roles.most_common() if role not in (OUTSIDE, "V")]
        shown = [*commonest[:_ROLES_SHOWN], OUTSIDE]
        frequencies, supports = _bin_names(_FREQUENCY_BINS), _bin_names(_SUPPORT_BINS)
        return {
            "outcomes": {outcome: self.outcomes[outcome] for outcome in OUTCOMES.values()},
            "first_right_neighbour": {
                name: {"by_rank": [self.ranks[is_right, rank] for rank in ranks], "none": self.ranks[is_right, 0]}
                for name, is_right in (("base wrong", False), ("base right", True))
            },
            "confusion_difference": {"roles": shown, "rows": [[self.confusion[a, b] for b in shown] for a in shown]},
            "frequency_and_support": {
                "frequencies": frequencies,
                "supports": supports,
                "counts": {
                    outcome: [
                        [self.cells[outcome, f, s] for f in range(len(frequencies))] for s in range(len(supports))
                    ]
                    for outcome in OUTCOMES.values()
                },
            },
            "views": {outcome: self.views[outcome] for outcome in OUTCOMES.values() if outcome in self.views},
        }


def _bin_names(largest: Sequence[int]) -> list[str]:
    smallest = [0, *(count + 1 for count in largest)]
    names = [str(low) if low == high else f"{low}–{high}" for low, high in zip(smallest, largest, strict=False)]
    return [*names, f"{smallest[-1]}+"]
