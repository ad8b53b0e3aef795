"""Reads what people give a model to label: text, web pages, tables of texts and corpora."""

from .reading import INPUT_FORMATS, INPUT_NAME, read_input, read_records
from .records import Record

__all__ = ["INPUT_FORMATS", "INPUT_NAME", "Record", "read_input", "read_records"]
