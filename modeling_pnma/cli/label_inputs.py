"""What `pnma label` reads: plain text, JSON Lines with a text field, or a corpus."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from dataset_scripts import UnknownFormatError
from dataset_scripts.formats import READERS
from dataset_scripts.formats.detection import SAMPLE_LINES, detect_format
from dataset_scripts.formats.jsonl import other_fields
from dataset_scripts.inputs import Source, read_lines
from dataset_scripts.reading import read_source
from modeling_pnma.schema.fields import SENTENCE_KEYS

from ..errors import PnmaError
from ..records import Origin, Sentence
from ..text.splitting import split_lines, split_text
from .models import with_words

OnRefusal = Callable[[PnmaError], None]

_JSON_OPENING = re.compile(r'[\s\[]*\{\s*"')


class Record(NamedTuple):
    """A sentence, or a text that is split only by the process that labels it."""

    content: Any  # all that its output depends on
    characters: int
    sentences: Callable[[OnRefusal], Iterable[Sentence]]

    @classmethod
    def of(cls, sentence: Sentence) -> "Record":
        return cls((sentence, other_fields(sentence)), len(" ".join(sentence.words)) + 1, lambda _: [sentence])


def read_input(source: Source, format: str | None, field: str | None, language: str) -> Iterator[Record]:
    if source.words_path is not None:
        return map(Record.of, with_words(read_source(source, format)))
    rest = read_lines(source)
    sample = list(islice(rest, SAMPLE_LINES))
    lines = chain(sample, rest)
    first = _as_object(next((line for line in sample if line.strip()), ""))
    if field or (format in (None, "jsonl") and first is not None and "words" not in first):
        split = partial(_split_record, source.name, field or "text", language)
        return (Record(line, len(line), partial(split, n, line)) for n, line in enumerate(lines, 1) if line.strip())
    format = format or ("jsonl" if first is not None else _recognise(sample, source.name))
    if format == "text":
        return map(Record.of, split_lines(lines, language))
    return map(Record.of, with_words(READERS[format].read(lines, source.name)))


def _recognise(sample: list[str], name: str) -> str:
    """For input whose first line is no JSON object. A damaged corpus must be refused, not pass as text."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl") or _JSON_OPENING.match("".join(sample)):
        return "jsonl"
    try:
        format = detect_format(sample, name).name
    except UnknownFormatError:
        if "conll" in suffix:
            raise
        return "text"
    # Prose may open with a bracket.
    return "text" if format == "jsonl" else format


def _as_object(line: str) -> dict[str, object] | None:
    try:
        value = json.loads(line)
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair could never be written again.
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _split_record(
    name: str, field: str, language: str, number: int, line: str, refuse: OnRefusal
) -> Iterator[Sentence]:
    record = _as_object(line)
    if record is None:
        refuse(PnmaError(f"{name}:{number}: not one JSON object of Unicode text on one line"))
    elif not isinstance(text := record.pop(field, None), str):
        refuse(PnmaError(f"{name}:{number}: no string under {field!r}; name the text's field with --field"))
    else:
        others = {f"input_{key}" if key in SENTENCE_KEYS else key: value for key, value in record.items()}
        # A record with an empty text still gets a line, so that its other fields are not lost.
        for sentence in split_text(text, language) or [Sentence([])]:
            sentence.origin = Origin(name, number, "jsonl", others)
            yield sentence
