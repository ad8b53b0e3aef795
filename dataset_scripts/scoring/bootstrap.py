"""The paired bootstrap: could the gap between two systems come from the choice of test sentences?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling_pnma.errors import PnmaError
from modeling_pnma.records import Sentence

from .scorer import score_each_sentence


@dataclass(frozen=True)
class BootstrapResult:
    """How two systems compare.

    `difference` is the system's F1 minus the other's, in points, and `interval` its 95% interval.
    """

    f1: float
    other_f1: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    samples: int
    seed: int

    def summary(self) -> str:
        low, high = self.interval
        return (
            f"F1 {self.f1:.2f} against {self.other_f1:.2f}: difference {self.difference:+.2f}, "
            f"95% interval {low:+.2f} to {high:+.2f}, p = {self.p_value:.4f} "
            f"(paired bootstrap, {self.samples} samples)"
        )


def paired_bootstrap(
    gold: Sequence[Sentence],
    system: Sequence[Sentence],
    other: Sequence[Sentence],
    *,
    senses: bool = False,
    samples: int = 10_000,
    seed: int = 0,
) -> BootstrapResult:
    """Compares two systems. Draws sentences with replacement, the same for both systems. The p-value is two-sided."""
    first, second = (_f1_terms(gold, annotation, senses) for annotation in (system, other))
    if not first:
        raise PnmaError("there are no annotated gold sentences to compare the two systems on")
    terms = np.hstack([first, second]).astype(float)  # (sentences, 4)
    count, generator = len(terms), np.random.default_rng(seed)
    # One draw at a time, because all of them together would take samples x sentences of memory.
    draws = (np.bincount(generator.integers(count, size=count), minlength=count) for _ in range(samples))
    resampled = _f1_pairs(np.array([times_drawn @ terms for times_drawn in draws]))
    gaps = resampled[:, 0] - resampled[:, 1]
    f1, other_f1 = _f1_pairs(terms.sum(axis=0)).tolist()
    gap = f1 - other_f1
    # Centred on the observed gap, the resampled ones stand for two equally good systems. Ties count despite rounding.
    as_extreme = int(np.sum(np.abs(gaps - gap) >= abs(gap) - 1e-9))
    low, high = np.percentile(gaps, [2.5, 97.5]).tolist()
    return BootstrapResult(f1, other_f1, gap, (low, high), (as_extreme + 1) / (samples + 1), samples, seed)


def _f1_terms(gold: Sequence[Sentence], system: Sequence[Sentence], senses: bool) -> list[tuple[int, int]]:
    """The numerator and denominator of F1 that each scored sentence contributes."""
    headlines = (score.headline for score in score_each_sentence(gold, system, senses) if score.sentences)
    return [(2 * counts.correct, counts.gold + counts.predicted) for counts in headlines]


def _f1_pairs(terms: np.ndarray) -> np.ndarray:
    return 100 * terms[..., 0::2] / np.maximum(terms[..., 1::2], 1)
