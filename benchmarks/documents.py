"""The two halves of a development corpus: one to choose on, and one to report on."""

from collections import defaultdict
from pathlib import Path

from dataset_scripts import read_sentences
from modeling_pnma import Sentence


def halves(path: Path) -> tuple[list[Sentence], list[Sentence]]:
    """The odd and the even documents of a file in the PropBank layout, whose first column names them."""
    lines, documents = path.read_text(encoding="utf-8").split("\n"), defaultdict(list)
    for sentence in read_sentences(path):
        documents[lines[sentence.origin.line - 1].split()[0]].append(sentence)
    first, second = ([s for document in list(documents.values())[start::2] for s in document] for start in (0, 1))
    return first, second


def only(sentences: list[Sentence], kept: list[set[int]]) -> list[Sentence]:
    """Each sentence with only the frames of the given predicates."""
    pairs = zip(sentences, kept, strict=True)
    return [s.with_frames([frame for frame in s.frames if frame.predicate in own], s.style) for s, own in pairs]
