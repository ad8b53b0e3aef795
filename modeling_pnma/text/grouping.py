"""Labels the sentences of many texts as one stream, so that short texts share their batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..records import Sentence


def label_groups(
    groups: Iterable[Sequence[Sentence]], label: Callable[[Iterable[Sentence]], Iterable[Sentence]]
) -> Iterator[list[Sentence]]:
    """Yields each group's labelled sentences, lazily and in order. An empty group gives an empty list.

    `label` returns one sentence for each that it is given, and may read ahead.
    """
    counts: deque[int] = deque()

    def sentences() -> Iterator[Sentence]:
        for group in groups:
            counts.append(len(group))
            yield from group

    labelled: list[Sentence] = []
    for sentence in label(sentences()):
        while counts[0] == 0:
            counts.popleft()
            yield []
        labelled.append(sentence)
        if len(labelled) == counts[0]:
            counts.popleft()
            yield labelled
            labelled = []
    yield from ([] for _ in counts)
