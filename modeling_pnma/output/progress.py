"""The progress bar of all commands."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item], total: int | None = None, unit: str = "sentences", shown: bool = True, **options: Any
) -> Iterator[Item]:
    """Yields the items under a bar, with tqdm's `options`. Short jobs show none, and a log gets a line a minute."""
    seconds = 0.5 if sys.stderr.isatty() else 60
    options |= {"delay": seconds, "mininterval": seconds, "maxinterval": 60, "smoothing": 0}
    yield from tqdm(items, total=total, unit=f" {unit}", disable=not shown, leave=False, **options)
