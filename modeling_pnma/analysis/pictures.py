"""The analyses as Matplotlib figures."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_RIGHT, _OTHER, _INK = "#1b7837", "#b0b0b0", "#202020"


def ranks(data: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, (name, counts) in zip(figure.subplots(1, 2), data["first_right_neighbour"].items(), strict=True):
        by_rank, none = counts["by_rank"], counts["none"]
        total, gap = max(sum(by_rank) + none, 1), 1 + len(by_rank) // 12
        axes.bar(range(1, len(by_rank) + 1), [100 * count / total for count in by_rank], color=_RIGHT)
        axes.bar(len(by_rank) + gap, 100 * none / total, color=_OTHER)
        ticks = sorted({1, *range(0, len(by_rank), 10)} - {0})
        axes.set_xticks([*ticks, len(by_rank) + gap], [*map(str, ticks), "none"])
        axes.set(title=f"{name} ({sum(by_rank) + none:,} {data['unit']})", xlabel="rank", ylabel="percent")
    return figure


def confusion(data: dict[str, Any]) -> Figure:
    roles, rows = data["confusion_difference"]["roles"], data["confusion_difference"]["rows"]
    figure = Figure(figsize=(7.5, 6), layout="constrained")
    axes = figure.subplots()
    # Green is better everywhere: more on the diagonal, fewer off it.
    gains = [[count if x == y else -count for x, count in enumerate(row)] for y, row in enumerate(rows)]
    reach = 1.5 * max(abs(gain) for row in gains for gain in row) or 1
    axes.imshow(gains, cmap="PiYG", vmin=-reach, vmax=reach)
    _label_cells(axes, [[f"{count:+}" if count else "" for count in row] for row in rows], roles, roles)
    axes.tick_params("x", labelrotation=90)
    axes.set(xlabel="predicted", ylabel="annotated")
    return figure


def frequency_and_support(data: dict[str, Any]) -> Figure:
    table = data["frequency_and_support"]
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    for axes, (outcome, rows) in zip(figure.subplots(2, 2).flat, table["counts"].items(), strict=True):
        axes.imshow(rows, cmap="Blues", vmin=0, vmax=1.8 * max(map(max, rows)) or 1, origin="lower", aspect="auto")
        _label_cells(axes, [[f"{count:,}" for count in row] for row in rows], table["frequencies"], table["supports"])
        axes.set_title(outcome)
    figure.supxlabel("times that the roleset occurs in training", fontsize="medium")
    figure.supylabel("neighbours with the right tag", fontsize="medium")
    return figure


def views(data: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(10, 8), layout="constrained")
    grid = figure.subplots(2, 2).flatten()
    for axes in grid[len(data["views"]) :]:
        axes.set_visible(False)
    for axes, (outcome, view) in zip(grid, data["views"].items(), strict=False):
        colours = [_RIGHT if tag == view["right"] else _OTHER for tag in view["neighbour_tags"]]
        axes.scatter(*zip(*view["neighbours"], strict=True), c=colours, s=22)
        axes.scatter(*view["before"], marker="X", c=_INK, s=90, label=f"before: {view['without_memory']}")
        axes.scatter(*view["after"], marker="*", c="#d95f02", s=220, label=f"after: {view['with_memory']}")
        axes.annotate("", view["after"], view["before"], arrowprops={"arrowstyle": "->", "shrinkA": 6, "shrinkB": 8})
        word, predicate = view["word"][:20], view["predicate"][:20]
        axes.set(title=f"{outcome}: “{word}” is {view['right']} of “{predicate}”", xticks=[], yticks=[])
        axes.legend(fontsize="small")
    return figure


def _label_cells(axes: Axes, cells: list[list[str]], columns: list[str], rows: list[str]) -> None:
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    for y, row in enumerate(cells):
        for x, text in enumerate(row):
            axes.text(x, y, text, ha="center", va="center", fontsize="small", color=_INK)
