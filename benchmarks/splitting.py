"""Measures how well raw text is split into the words and sentences of a CoNLL-U file with `# text` lines.

Each document's `# text` lines are joined by spaces, so only punctuation shows where a sentence ends. A word or a
sentence is right when both of its ends are, as in the CoNLL 2018 shared task.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from modeling_pnma.text.splitting import split_text

Ranges = set[tuple[int, int]]


def read_documents(path: Path) -> Iterator[list[tuple[str, list[str]]]]:
    """Each document as its sentences' text and written words."""
    document: list[tuple[str, list[str]]] = []
    covered = 0
    for line in path.read_text(encoding="utf-8").split("\n"):
        index, *columns = line.split("\t")
        if line.startswith("# newdoc") and document:
            yield document
            document = []
        elif line.startswith("# text = "):
            document.append((line.removeprefix("# text = "), []))
            covered = 0
        elif columns and document and index.replace("-", "").isdigit() and int(index.split("-")[-1]) > covered:
            document[-1][1].append(columns[0])
            covered = int(index.split("-")[-1])
    if document:
        yield document


def ranges(pieces: Iterable[str]) -> Ranges:
    """Counted in characters other than white space, so that two splittings of one text can be compared."""
    return set(pairwise(accumulate((len("".join(piece.split())) for piece in pieces), initial=0)))


def units(sentences: list[list[str]]) -> dict[str, Ranges]:
    whole = ranges("".join(words) for words in sentences)
    return {
        "words": ranges(word for words in sentences for word in words),
        "sentences": whole,
        "boundaries": {(start, start) for start, _ in whole if start},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--language", default="en")
    arguments = parser.parse_args()
    documents = list(read_documents(arguments.file))
    if not documents:
        parser.error(f"{arguments.file} has no '# text' lines")
    split_text("Load the libraries.", arguments.language)
    correct, gold, predicted = Counter[str](), Counter[str](), Counter[str]()
    seconds = 0.0
    for document in documents:
        started = time.process_time()
        sentences = split_text(" ".join(text for text, _ in document), arguments.language)
        seconds += time.process_time() - started
        found = units([sentence.words for sentence in sentences])
        for unit, expected in units([words for _, words in document]).items():
            correct[unit] += len(expected & found[unit])
            gold[unit] += len(expected)
            predicted[unit] += len(found[unit])
    print(f"{'':12}{'gold':>8}{'precision':>11}{'recall':>9}{'F1':>9}")
    for unit, count in gold.items():
        precision, recall = correct[unit] / max(predicted[unit], 1), correct[unit] / max(count, 1)
        f1 = 2 * correct[unit] / max(predicted[unit] + count, 1)
        print(f"{unit:12}{count:8}{precision:11.2%}{recall:9.2%}{f1:9.2%}")
    print(f"{gold['words'] / seconds:,.0f} words a second")


if __name__ == "__main__":
    main()
