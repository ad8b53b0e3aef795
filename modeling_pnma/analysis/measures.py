"""What the memory changes, counted over what it holds: annotated arguments, or as in the paper all words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch

from dataset_scripts.scoring import score

from ..errors import PnmaError
from ..frames import OUTSIDE, Frame
from ..memory.comparison import Comparison
from ..memory.search import MISSING
from ..memory.store import UNLABELLED
from ..memory.trained import Neighbourhood, TrainedMemory
from ..model import PnmaModel
from ..predicates.finder import sense_of
from ..records import Sentence

# By whether the base and the memory are right.
OUTCOMES = {(False, True): "mended", (False, False): "both wrong", (True, True): "both right", (True, False): "broken"}
# The largest count in each bin; one more bin holds the rest.
_FREQUENCY_BINS = (0, 5, 20, 100, 500)
_SUPPORT_BINS = (0, 9, 19, 39)
_ROLES_SHOWN = 10


def analyse(model: PnmaModel, corpus: Sequence[Sentence]) -> dict[str, Any]:
    """Counts what the memory mends and breaks on an annotated corpus, as plain data for JSON."""
    if model.memory is None:
        raise PnmaError("this model has no memory: give it one with adapt.py")
    gold = [sentence for sentence in corpus if sentence.frames and sentence.coverage != "none"]
    if not gold:
        raise PnmaError("the corpus has no annotated frame")
    tally = _Tally(model, model.memory)
    decoded: dict[str, dict[tuple[int, int], Frame]] = {"without_memory": {}, "with_memory": {}}
    for compared in model.compare(gold):
        tally.add(gold[compared.sentence], compared)
        decoded["without_memory"][compared.sentence, compared.given.predicate] = compared.base
        decoded["with_memory"][compared.sentence, compared.given.predicate] = compared.adapted
    scores = {
        name: score(gold, [s.with_frames([frames[n, p] for p in s.predicates], s.style) for n, s in enumerate(gold)])
        for name, frames in decoded.items()
    }
    return {
        "score": scores["with_memory"].name,
        "unit": model.memory.unit,
        "f1": {name: result.f1 for name, result in scores.items()},
        **tally.to_dict(),
    }


class _Tally:
    def __init__(self, model: PnmaModel, memory: TrainedMemory) -> None:
        self.model, self.memory = model, memory
        self.tags, self.vectors = memory.store.tags.cpu(), memory.store.vectors.cpu()
        self.outcomes: Counter[str] = Counter()
        self.ranks: Counter[tuple[bool, int]] = Counter()  # whether the base is right, and the rank; 0 for none
        self.roles: Counter[str] = Counter()
        self.confusion: Counter[tuple[str, str]] = Counter()  # with memory minus without
        self.cells: Counter[tuple[str, int, int]] = Counter()  # outcome, frequency bin, support bin
        self.views: dict[str, dict[str, Any]] = {}

    def add(self, sentence: Sentence, compared: Comparison) -> None:
        scheme, found = self.model.scheme, compared.neighbourhood
        assert found is not None
        length = len(sentence.words)
        right, base, adapted = (
            self.memory.row_tags(frame, length, found.places)
            for frame in (compared.given, compared.base, compared.adapted)
        )
        # A tag that the model lacks is never right, and no neighbour has it.
        wanted = torch.tensor([scheme.ids.get(name, len(scheme)) for name in right], dtype=torch.long)
        agrees = (self.tags[found.entries] == wanted[:, None]) & (found.entries != MISSING)
        ranks, supports = ((agrees.byte().argmax(1) + 1) * agrees.any(1)).tolist(), agrees.sum(1).tolist()
        frequency = bisect_left(
            _FREQUENCY_BINS, self.model.vocabulary.lexicon.totals[sense_of(compared.given, sentence)]
        )
        for row, (first, stop) in enumerate(found.places):
            if right[row] == "B-V":  # given, not predicted
                continue
            outcome = OUTCOMES[base[row] == right[row], adapted[row] == right[row]]
            self.outcomes[outcome] += 1
            self.ranks[base[row] == right[row], ranks[row]] += 1
            self.cells[outcome, frequency, bisect_left(_SUPPORT_BINS, supports[row])] += 1
            role, before, after = (self._role(names[row]) for names in (right, base, adapted))
            self.roles[role] += 1
            self.confusion[role, after] += 1
            self.confusion[role, before] -= 1
            if outcome not in self.views and role != OUTSIDE and length > 5:
                tags = {"right": right[row], "without_memory": base[row], "with_memory": adapted[row]}
                place = {"word": sentence.text_of(first, stop), "predicate": sentence.words[compared.given.predicate]}
                self.views[outcome] = place | tags | self._view(found, row)

    def _role(self, tag: str) -> str:
        return OUTSIDE if tag.startswith("<") else tag[2:] if tag.startswith(("B-", "I-")) else tag

    def _view(self, found: Neighbourhood, row: int) -> dict[str, Any]:
        """The query, its neighbours and their weighted sum, on their first two principal components."""
        present = found.entries[row] != MISSING
        entries = found.entries[row, present]
        vectors = self.vectors[entries]
        points = torch.cat([found.queries[row, None], found.weights[row, None, present] @ vectors, vectors])
        points = points - points.mean(0)
        before, after, *neighbours = (points @ torch.linalg.svd(points, full_matrices=False).Vh[:2].T).tolist()
        tags = [None if tag == UNLABELLED else self.model.scheme.names[tag] for tag in self.tags[entries].tolist()]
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
