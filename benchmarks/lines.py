"""Measures the decision between one sentence a line and hard-wrapped prose, on public sentences.

    python benchmarks/lines.py data/up/en_ewt-up-dev.conllu sentences.jsonl.gz

Inputs are CoNLL-U files with `# text` lines, or JSON Lines with a `text` field. Lines: sentences lose their final
punctuation and stand one to a line, and a line is right if no sentence crosses either of its ends. Prose: sentences
are joined and wrapped, and of those that the splitter finds with `lines=False`, the share that it still finds counts.
"""

import argparse
import json
import random
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

from dataset_scripts.inputs import Source, has_suffix, read_lines
from modeling_pnma.text.lines import line_features
from modeling_pnma.text.splitting import Splitter

Layout = Callable[[list[str], random.Random], str]


def read_texts(path: str) -> list[str]:
    lines = read_lines(Source(path))
    if has_suffix(path, "jsonl"):
        return [" ".join(json.loads(line)["text"].split()) for line in lines]
    return [line.removeprefix("# text = ").strip() for line in lines if line.startswith("# text = ")]


def as_lines(change: Callable[[str], str], stops_kept: float = 0) -> Layout:
    def layout(sentences: list[str], chance: random.Random) -> str:
        bare = (s if chance.random() < stops_kept else s.rstrip(".!?…\"'”’),;: ") or s for s in sentences)
        return "\n".join(map(change, bare))

    return layout


def wrapped(least: int, most: int, ragged: float = 0, change: Callable[[str], str] = str) -> Layout:
    """With `ragged`, the width varies from line to line, as in text that was set in a proportional font."""

    def layout(sentences: list[str], chance: random.Random) -> str:
        rest, width, lines = change(" ".join(sentences)), chance.randint(least, most), []
        while rest:
            room = round(width * (1 - ragged * chance.random()))
            lines.append(textwrap.wrap(rest[: 9 * most], room, break_long_words=False, break_on_hyphens=False)[0])
            rest = rest[len(lines[-1]) :].lstrip()
        return "\n".join(lines)

    return layout


LINES = {
    "as written": as_lines(str),
    "lower case": as_lines(str.lower),
    "a third keep their stop": as_lines(str, 1 / 3),
}
PROSE = {
    "60 to 100 columns": wrapped(60, 100),
    "100 to 125 columns": wrapped(100, 125),
    "30 to 60 columns": wrapped(30, 60),
    "ragged by a fifth": wrapped(50, 100, 0.2),
    "ragged by two fifths": wrapped(40, 100, 0.4),
    "lower case": wrapped(60, 100, change=str.lower),
    "no punctuation": wrapped(60, 100, change=lambda text: re.sub(r"[^\w\s']", "", text).strip() or text),
}


def samples(texts: list[str], size: int, layout: Layout, most: int) -> Iterator[str]:
    """Paragraphs of `size` neighbouring sentences, from all over the input."""
    chance, starts = random.Random(size), range(0, len(texts) - size + 1, size)
    for start in chance.sample(starts, min(len(starts), most // size)):
        yield layout(texts[start : start + size], chance)


def extents(pieces: list[str]) -> list[tuple[int, int]]:
    """Counted in characters other than white space."""
    return list(pairwise(accumulate((len("".join(piece.split())) for piece in pieces), initial=0)))


def lines_alone(text: str) -> list[bool]:
    ends = {0, *(end for _, end in extents([s.text or "" for s in Splitter().split(text)]))}
    return [start in ends and end in ends for start, end in extents(text.split("\n"))]


def sentences_kept(text: str) -> list[bool]:
    found = set(extents([s.text or "" for s in Splitter().split(text)]))
    return [extent in found for extent in extents([s.text or "" for s in Splitter(lines=False).split(text)])]


def conditions(texts: list[str]) -> list[tuple[str, list[str], dict[str, Layout], tuple[int, ...]]]:
    """Each table's title, sentences, layouts and paragraph sizes."""
    short = [text for text in texts if len(text.split()) <= 8]
    return [
        ("lines that stand alone", texts, LINES, (2, 4, 10, 200)),
        ("the same, up to 8 words", short, LINES, (2, 4, 10, 200)),
        ("the same, all of 35 to 50 characters", [t for t in texts if 35 <= len(t) <= 50], LINES, (2, 4, 10, 200)),
        ("wrapped sentences kept", texts, PROSE, (1, 2, 4, 200)),
    ]


def report(path: str, most: int) -> None:
    for title, source, layouts, sizes in conditions(read_texts(path)):
        measure = lines_alone if layouts is LINES else sentences_kept
        print(f"\n{path}: {title}, by the sentences in a paragraph\n{'':26}" + "".join(f"{n:8}" for n in sizes))
        for name, layout in layouts.items():
            results = [[r for text in samples(source, size, layout, most) for r in measure(text)] for size in sizes]
            print(f"{name:26}" + "".join(f"{sum(rights) / max(len(rights), 1):8.1%}" for rights in results))


def fit(paths: list[str], most: int) -> None:
    """Prints the weights of a logistic regression on whole paragraphs. Prose counts five times."""
    import torch

    paragraphs = [
        (Counter(name for names in line_features(text.split("\n"), "en") for name in names), layouts is LINES)
        for path in paths
        for _, source, layouts, sizes in conditions(read_texts(path))
        for layout in layouts.values()
        for size in (*sizes[:-1], 20)
        for text in samples(source, size, layout, most)
        if "\n" in text
    ]
    names = sorted({name for counts, _ in paragraphs for name in counts})
    features = torch.tensor([[float(counts[name]) for name in names] for counts, _ in paragraphs])
    labels = torch.tensor([float(is_lines) for _, is_lines in paragraphs])
    weights = torch.zeros(len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(features @ weights, labels, 5 - 4 * labels)
        value.backward()
        return value

    optimiser.step(loss)
    for name, weight in zip(names, weights.tolist(), strict=True):
        print(f'    "{name}": {weight:.1f},')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--sentences", type=int, default=2000, help="the most for each figure")
    parser.add_argument("--fit", action="store_true", help="fit the weights on the files, and print them")
    arguments = parser.parse_args()
    if arguments.fit:
        fit(arguments.files, arguments.sentences)
    else:
        for path in arguments.files:
            report(path, arguments.sentences)


if __name__ == "__main__":
    main()
