"""Lays counts out as text, in the columns of srl-eval.pl."""

from collections.abc import Mapping, Sequence

from .counts import Counts

_COLUMNS = ("correct", "excess", "missed", "precision", "recall", "F1")


def format_table(blocks: Sequence[Mapping[str, Counts]], accuracies: Mapping[str, Counts]) -> str:
    """One row for each name, a rule between blocks, and the accuracies underneath."""
    width = max(len(name) for block in blocks for name in block)
    header = _row("", _COLUMNS, width)
    rule = "-" * len(header)
    lines = [header, rule]
    for block in filter(None, blocks):
        lines += [*(_row(_label(name), _cells(counts), width) for name, counts in block.items()), rule]
    lines += [f"{_label(name)}: {c.recall:.2f}% ({c.correct} of {c.gold})" for name, c in accuracies.items()]
    return "\n".join(lines)


def _label(name: str) -> str:
    """A row's label. Our own names are in lower case. A role is shown as the corpus spells it."""
    return name.replace("_", " ").capitalize() if name.islower() else name


def _cells(counts: Counts) -> list[str]:
    numbers = (counts.correct, counts.predicted - counts.correct, counts.gold - counts.correct)
    return [*map(str, numbers), *(f"{share:.2f}" for share in (counts.precision, counts.recall, counts.f1))]


def _row(name: str, cells: Sequence[str], width: int) -> str:
    return name.ljust(width) + "".join(cell.rjust(10) for cell in cells)
