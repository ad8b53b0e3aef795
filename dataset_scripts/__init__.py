"""Corpus readers and writers. `builders` and the scorers are imported by name, since they load large libraries."""

from .formats import FORMATS, OUTPUT_FORMATS
from .formats.detection import UnknownFormatError
from .reading import has_words, read_sentences, require_words
from .writing import write_sentences

__all__ = [
    "FORMATS",
    "OUTPUT_FORMATS",
    "UnknownFormatError",
    "has_words",
    "read_sentences",
    "require_words",
    "write_sentences",
]
