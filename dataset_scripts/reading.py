"""Streams sentences from corpus files."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from modeling_pnma.errors import PnmaError
from modeling_pnma.records import Sentence

from .formats import READERS, find_format
from .formats.brackets import Brackets
from .formats.checks import MISSING_WORD
from .formats.conll2005 import Conll2005, Words
from .formats.detection import SAMPLE_LINES, detect_format
from .inputs import Inputs, Source, find_sources, has_suffix, read_lines

logger = logging.getLogger(__name__)


def read_sentences(inputs: Inputs, format: str | None = None, language: str = "en") -> Iterator[Sentence]:
    """Reads files, gzip files, folders, globs, or "-" for standard input. Each file's content tells its format.

    `language` matters only for the bracket notation, whose lines may have to be split into words.
    """
    if format is not None:
        find_format(format, READERS)
    return chain.from_iterable(read_source(source, format, language) for source in find_sources(inputs))


def read_source(source: Source, format: str | None, language: str = "en") -> Iterator[Sentence]:
    is_empty = True
    for sentence in _parse(source, format, language):
        is_empty = False
        yield sentence
    if is_empty:
        logger.warning("%s: the file holds no sentence", source.name)


def _parse(source: Source, format: str | None, language: str) -> Iterator[Sentence]:
    lines = read_lines(source)
    if format in (None, Conll2005.name):
        if source.words_path is not None:
            return Conll2005().read_pair(lines, source.name, read_lines(Source(source.words_path)), source.words_path)
        if has_suffix(source.path, "words"):
            return Words().read(lines, source.name)
    sample = [] if format else list(islice(lines, SAMPLE_LINES))
    return parse_lines(chain(sample, lines), source.name, format or detect_format(sample, source.name).name, language)


def parse_lines(lines: Iterable[str], name: str, format: str, language: str) -> Iterator[Sentence]:
    """Reads the lines of the file `name` in a format."""
    return (Brackets(language) if format == Brackets.name else READERS[format]).read(lines, name)


def has_words(sentence: Sentence) -> bool:
    """Whether a sentence has real words. Those of a skeleton or a bare `.props` file all read `[WORD]`."""
    return not sentence.words or any(word != MISSING_WORD for word in sentence.words)


def require_words(sentence: Sentence) -> None:
    """Refuses a sentence that can be scored and converted, but that a model could not read."""
    if has_words(sentence):
        return
    if sentence.origin is not None and sentence.origin.format == Conll2005.name:
        cause = "the propositions have no words; put a .words file of the same name beside the .props file"
    elif sentence.origin is not None and sentence.origin.format.startswith("up2"):
        cause = "a stand-off skeleton without words; merge it with its Universal Dependencies treebank first"
    else:
        cause = f"an unfilled skeleton, with {MISSING_WORD} for every word; fill in the words first"
    raise PnmaError(f"{sentence.place(1)}: {cause}")
