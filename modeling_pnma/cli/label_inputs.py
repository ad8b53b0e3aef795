"""The options that say how a command reads its input, and the files that `pnma label` must not take for input."""

import argparse
import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from dataset_scripts.inputs import STANDARD_INPUT, Source, has_suffix, open_bytes, read_lines

from ..documents import INPUT_FORMATS, INPUT_NAME
from ..documents.recognition import is_refused_name
from ..errors import PnmaError
from ..text.splitting import Splitter

if TYPE_CHECKING:
    from ..model import PnmaModel

logger = logging.getLogger(__name__)

_LINES_OF_EVIDENCE = 100
_LONGEST_RECORD = 2**22  # bytes; a whole JSON array may lie on one line
_OWN_COLUMNS = {"sentence", "predicate", "roleset", "score", "source", "record"}
_OWN_PAGE = "<title>Semantic roles</title>"


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    summary = "the format of the input (default: recognised from name and content)"
    parser.add_argument("--format", choices=INPUT_FORMATS, help=summary)
    add_text_arguments(parser)


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--field", metavar="NAME", help="in a table or in JSON, the column that holds the text (default: text)")
    add(
        "--lines",
        action=argparse.BooleanOptionalAction,
        help="whether each line end ends a sentence (default: the text decides)",
    )
    add("--any-language", action="store_true", help="also label text that is clearly not in the model's language")


def splitter_of(arguments: argparse.Namespace, model: "PnmaModel") -> Splitter:
    """The model's splitter, as the options of `add_input_arguments` change it."""
    splitter = model.splitter(arguments.lines)
    return replace(splitter, check_language=False) if arguments.any_language else splitter


def is_file_name(text: str) -> bool:
    """Whether a command's text argument is meant as an input: it names one, or is one word with a file's suffix."""
    if text == STANDARD_INPUT or (len(text.split()) == 1 and (INPUT_NAME.fullmatch(text) or is_refused_name(text))):
        return True
    with suppress(OSError, ValueError):  # A long text is no valid path.
        return any(map(str.isalnum, text)) and Path(text).exists()
    return False


def is_earlier_output(source: Source) -> bool:
    """Whether a file is one that `pnma label` wrote."""
    return _is_own_view(source) or _is_own_json(source)


def without_own_views(sources: Sequence[Source], named: Sequence[str]) -> list[Source]:
    """Leaves out what `pnma label` wrote, where a folder or a glob brought it in.

    Its JSON can be labelled again, so that goes only if the file from which it was made is an input too.
    """
    kept, own_names = [], {str(Path(name)) for name in named}
    paths = {Path(source.path).resolve() for source in sources}
    for source in sources:
        if source.path not in own_names and (_is_own_view(source) or _was_made_from(source, paths)):
            logger.warning("%s is left out, because it is an earlier output", source.name)
        else:
            kept.append(source)
    return kept


def _was_made_from(source: Source, paths: set[Path]) -> bool:
    """Whether a file is this command's JSON, and its first record came from another of these files."""
    if not any(has_suffix(source.path, suffix) for suffix in ("json", "jsonl", "ndjson")):
        return False
    with suppress(ValueError, LookupError, TypeError, OSError):
        with open_bytes(source) as file:
            first = file.readline(_LONGEST_RECORD).strip(b"[\r\n") or file.readline(_LONGEST_RECORD)
        origin, own = json.loads(first.strip().rstrip(b","))["source"], Path(source.path).resolve()
        # The name is relative to where the earlier run was started.
        places = {(folder / origin).resolve() for folder in (Path.cwd(), *own.parents)} - {own}
        return not places.isdisjoint(paths) and _is_own_json(source)
    return False


def _is_own_view(source: Source) -> bool:
    with suppress(PnmaError, ValueError):
        if has_suffix(source.path, "parquet"):
            import pyarrow.parquet

            with open_bytes(source) as file:
                return set(pyarrow.parquet.read_schema(file).names) >= _OWN_COLUMNS
        if any(has_suffix(source.path, suffix) for suffix in ("csv", "tsv", "html", "htm")):
            header, *rest = [*islice(read_lines(source), 5), ""]
            return set(re.findall(r"\w+", header)) >= _OWN_COLUMNS or _OWN_PAGE in "".join(rest)
    return False


def _is_own_json(source: Source) -> bool:
    """Whether the first records are this command's: events, split text, or frames that have scores."""
    try:
        lines = (line.strip().rstrip(",") for line in islice(read_lines(source), _LINES_OF_EVIDENCE))
        records = [json.loads(line) for line in lines if line not in ("[", "]")]
        if records[0].keys() >= _OWN_COLUMNS or records[0].keys() >= {"verbs", "words", "source", "record"}:
            return True
        scores = [part["score"] for r in records for frame in r["frames"] for part in (frame, *frame["arguments"])]
        return any(score is not None for score in scores) or (not scores and "record" in records[0])
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
