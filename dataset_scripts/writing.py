"""Streams sentences into a corpus file."""

from collections.abc import Iterable
from typing import TextIO

from modeling_pnma.records import Sentence

from .formats import WRITERS, find_format


def write_sentences(sentences: Iterable[Sentence], format: str, stream: TextIO) -> None:
    """Writes sentences in a format.

    A sentence that was read from the same format keeps its other columns, comments and fields.
    """
    find_format(format, WRITERS).write(sentences, stream)
