"""Tells what kind of file an input is, from its name and its first bytes."""

import codecs
import io
import re
from pathlib import Path

from dataset_scripts import UnknownFormatError
from dataset_scripts.formats.detection import SAMPLE_LINES, detect_format

from ..errors import PnmaError
from ..text.columns import is_named
from .columns import TEXT_COLUMN
from .delimited import table_layout
from .json_rows import json_object

# What is refused: its description, its suffixes, how it begins, and what to do instead.
_REFUSED = [
    ("a PDF file", ".pdf", rb"%PDF-\d", "extract its text first"),
    ("a Word or other word processor's file", ".doc .docx .odt .rtf .pages", rb"\{\\rtf", "save it as plain text"),
    ("an Excel or other spreadsheet file", ".xls .xlsx .xlsm .xlsb .ods .numbers", None, "save it as CSV (UTF-8)"),
    ("a presentation or e-book", ".ppt .pptx .odp .epub .mobi", None, "extract its text first"),
    ("a Word or Excel file, or a zip archive", ".zip", rb"PK\x03\x04|\xd0\xcf\x11\xe0", "save it as text or CSV"),
    ("an archive", ".tar .tgz .7z .rar .bz2 .xz .zst", rb"BZh\d1AY|\xfd7zXZ|\(\xb5/\xfd|.{257}ustar[ \0]", "unpack it"),
    (
        "a picture",
        ".png .jpg .jpeg .gif .tif .tiff .webp",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
        "extract its text first",
    ),
    ("a database or binary table", ".sqlite .db .arrow .feather .dta .sav .pkl", rb"SQLite format 3\0", "export a CSV"),
    ("UTF-16 text", "", rb"\xff\xfe|\xfe\xff", "save it as UTF-8"),
]
_PAGE_OPENING = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*+|<!--.*?-->\s*+){0,9}<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_JSON_OPENING = re.compile(r'[\s\[]*+\{\s*+"|\s*+\[\s*+"(?:[^"\\\n]|\\.)*+"\s*+(?:,\s*+"|\]\s*+$)')
_FORMAT_OF_SUFFIX = {".csv": "csv", ".html": "html", ".htm": "html", ".xhtml": "html"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def suffix_of(name: str) -> str:
    """A file's suffix in lower case, before any .gz."""
    return Path(name.lower().removesuffix(".gz")).suffix


def is_refused_name(name: str) -> bool:
    """Whether a name has the suffix of a kind of file that is not read."""
    return any(suffix_of(name) in kind[1].split() for kind in _REFUSED)


def refuse_binary(head: bytes, name: str) -> None:
    """Refuses, by the name of its kind, a file that holds no text that can be read."""
    by_suffix = [kind for kind in _REFUSED if suffix_of(name) in kind[1].split()]
    by_content = [kind for kind in _REFUSED if kind[2] and re.match(kind[2], head, re.DOTALL)]
    for description, _, _, advice in by_suffix + by_content:
        raise PnmaError(f"{name}: this is {description}, which pnma does not read; {advice}")
    if head.count(0) > max(2, len(head) / 100):
        raise PnmaError(f"{name}: this is a binary file, or text that is not UTF-8, which pnma does not read")


def sample_lines(head: bytes, is_whole: bool) -> list[str]:
    """The first lines of a file. The last is left out if it may have been cut, unless there are few."""
    text = codecs.getincrementaldecoder("utf-8-sig")().decode(head, final=is_whole)
    lines = io.StringIO(text, newline=None).readlines()
    return (lines if is_whole or len(lines) < 10 else lines[:-1])[:SAMPLE_LINES]


def is_parquet(head: bytes, name: str) -> bool:
    """Whether a file begins, or is named, as a Parquet file."""
    return bool(re.match(rb"PAR1[\0-\x1f]", head)) or suffix_of(name) == ".parquet"


def recognise(sample: list[str], name: str, field: str | None) -> str:
    """The format of a file of text. A damaged table or corpus gets its format too, so that it never passes as prose."""
    suffix, opening = suffix_of(name), "".join(sample)
    if suffix in _FORMAT_OF_SUFFIX:
        return _FORMAT_OF_SUFFIX[suffix]
    if suffix in _JSON_SUFFIXES or _JSON_OPENING.match(opening):
        first = next((line.strip() for line in sample if line.strip()), "")
        return (
            "json"
            if first[:1] == "[" or (first[:1] == "{" and first[-1] in "{[" and not json_object(first))
            else "jsonl"
        )
    if _PAGE_OPENING.match(opening):
        return "html"
    if opening.lstrip().startswith("<?xml") or suffix == ".xml":
        raise PnmaError(f"{name}: this is XML, which pnma does not read; extract its text, or give --format html")
    layout = table_layout(sample, field, is_table=False)
    if field or (layout and any(is_named(column, TEXT_COLUMN) for column in layout.names)):
        return "csv" if layout or suffix == ".tsv" else "text"
    try:
        # Prose may open with a bracket.
        if opening.strip() and (format := detect_format(sample, name).name) != "jsonl":
            return format
    except UnknownFormatError:
        if "conll" in suffix:
            raise
    return "csv" if layout or suffix in (".tsv", ".tab") else "text"
