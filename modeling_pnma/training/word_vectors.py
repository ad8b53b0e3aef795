"""Reads word vectors in the text formats of GloVe, word2vec and fastText."""

import codecs
import gzip
import re
import zlib
from collections.abc import Container, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..errors import PnmaError

_DECIMAL = re.compile(rb"[-+]?\d*\.\d+([eE][-+]?\d+)?")


def read_word_vectors(
    path: str | Path, limit: int | None = None, also: Container[str] = ()
) -> tuple[list[str], Tensor]:
    """The file's first `limit` words and those in `also`, with their vectors [words, size].

    A word that occurs twice keeps its first vector. Only the numbers of the words kept are parsed.
    """
    vectors: dict[str, np.ndarray] = {}
    size = 0
    for line_number, word, numbers in _entries(Path(path)):
        size = len(numbers)
        if word not in vectors and (limit is None or len(vectors) < limit or word in also):
            vectors[word] = _vector(numbers, f"{path}, line {line_number}")
    return list(vectors), torch.from_numpy(np.array(list(vectors.values()), np.float32).reshape(-1, size))


def _entries(path: Path) -> Iterator[tuple[int, str, list[bytes]]]:
    """Each line's number, word and unparsed vector."""
    lines = _lines(path)
    opening = list(islice(lines, 1))
    if not opening:
        raise PnmaError(f"{path}: the file has no word vectors")
    first_fields = opening[0][1].removeprefix(codecs.BOM_UTF8).split()
    if len(first_fields) == 2 and all(field.isdigit() for field in first_fields):
        promised, size = map(int, first_fields)
    else:
        promised, size, lines = None, len(first_fields) - 1, chain(opening, lines)
    if size == 0 or promised == 0:
        raise PnmaError(f"{path}, line {opening[0][0]}: expected a word and its numbers, separated by spaces")
    count = 0
    for line_number, line in lines:
        count += 1
        # From the right, and as bytes: words may hold spaces, and may be Unicode spaces.
        word, *numbers = line.rsplit(maxsplit=size)
        found = len(numbers) + _numbers_after_first_field(word)
        if found != size:
            raise PnmaError(
                f"{path}, line {line_number}: expected a word and {size} numbers, as line {opening[0][0]} says, "
                f"but found {found}; the file must be in the text format of GloVe or word2vec"
            )
        try:
            yield line_number, word.decode("utf-8-sig").strip(" \t"), numbers
        except UnicodeDecodeError as error:
            raise PnmaError(f"{path}, line {line_number}: the word is not UTF-8 text") from error
    if promised not in (None, count):
        raise PnmaError(f"{path}, line {opening[0][0]}: the header promises {promised} words, but {count} follow")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The numbered lines that are not blank."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise PnmaError(f"{path}: a damaged gzip file: {error}") from error


def _numbers_after_first_field(word: bytes) -> int:
    """Tells a line with too many numbers from a word with spaces, such as "at name@domain.com" or "Apollo 11"."""
    return sum(bool(_DECIMAL.fullmatch(field)) for field in word.split()[1:])


def _vector(numbers: list[bytes], place: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers, np.float32)
    except ValueError as error:
        raise PnmaError(f"{place}: expected a word and then only numbers: {error}") from error
    if not np.isfinite(vector).all():
        raise PnmaError(f"{place}: the vector holds a number that is not finite")
    return vector
