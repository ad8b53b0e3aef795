"""Names what a sentence holds and a format has no place for, so that a conversion can say so."""

from collections.abc import Collection, Iterator

from modeling_pnma.frames import tagged_verb
from modeling_pnma.records import Sentence
from modeling_pnma.text.brackets import comments_of

from .formats import WRITERS, find_format
from .formats.blocks import is_blank
from .formats.brackets import Brackets
from .formats.columns import ColumnFormat, kept_block
from .formats.jsonl import other_fields

# What these columns say is in the record itself.
_IN_RECORD = {"id", "index", "number", "word", "lemma", "pos", "target", "sense", "roleset", "predicate flag"}
_ROLE_LISTS = {"heads": "argument heads", "spans": "argument spans"}


def left_behind(sentence: Sentence, format: str) -> set[str]:
    writer = find_format(format, WRITERS)
    if isinstance(writer, Brackets):
        return {*_lost_from_file(sentence, None), *_lost_in_brackets(sentence), *_lost_from_record(sentence, ())}
    comments = {"comments"} if comments_of(sentence) else set()
    if not isinstance(writer, ColumnFormat):
        return comments.union(_lost_from_file(sentence, None))
    names = writer.names_for(sentence)
    return {
        *comments,
        *_lost_from_file(sentence, writer),
        *_lost_in_columns(sentence, writer),
        *_lost_from_record(sentence, names),
    }


def _lost_from_file(sentence: Sentence, writer: ColumnFormat | None) -> Iterator[str]:
    block = kept_block(sentence)
    if block is None:
        return
    if block.is_damaged:
        yield "the annotation of damaged sentences"
    held = _IN_RECORD.union([_ROLE_LISTS[sentence.style]], writer.names_for(sentence) if writer else ())
    for name, column in block.columns.items():
        if name not in held and not is_blank(column) and list(column) not in (sentence.lemmas, sentence.pos):
            yield name
    if not (writer and writer.asides_for(sentence)):
        for _, line in block.asides:
            yield "comments" if isinstance(line, str) else "multiword ranges and empty nodes"


def _lost_in_brackets(sentence: Sentence) -> Iterator[str]:
    for frame in sentence.frames:
        if frame.verb_range != tagged_verb(frame):
            yield "ranges of V that do not begin at the predicate"
        if frame.lemma and not (frame.roleset or "").startswith(f"{frame.lemma}."):
            yield "lemmas that differ from their roleset's"


def _lost_in_columns(sentence: Sentence, writer: ColumnFormat) -> Iterator[str]:
    names = set(writer.names_for(sentence))
    frames = sentence.frames
    if names.isdisjoint(writer.annotation_names):
        is_lost = {"frames": bool(frames)}
    else:
        is_lost = {
            "rolesets": names.isdisjoint(["roleset", "sense"]) and any(frame.roleset for frame in frames),
            "lemmas that differ from their roleset's": "sense" in names
            and any(f.lemma and f.roleset and not f.roleset.startswith(f"{f.lemma}.") for f in frames),
            "ranges of V": not writer.marks_verb and any(frame.predicate_words for frame in frames),
            "which sentences are not annotated": not writer.has_comments and sentence.coverage == "none" and not frames,
        }
    yield from (name for name, lost in is_lost.items() if lost)


def _lost_from_record(sentence: Sentence, names: Collection[str]) -> Iterator[str]:
    """What only JSON Lines holds, unless the format has a column of that name."""
    frames = sentence.frames
    arguments = [argument for frame in frames for argument in frame.arguments]
    yield from (f"the field {key!r}" for key in other_fields(sentence))
    is_lost = {
        "lemmas": "lemma" not in names and sentence.lemmas is not None,
        "pos": "pos" not in names and sentence.pos is not None,
        "text and offsets": sentence.text is not None or sentence.offsets is not None,
        "scores": any(f.score is not None for f in frames) or any(a.score is not None for a in arguments),
        "head words": any(argument.head is not None for argument in arguments) and sentence.style == "spans",
        "role descriptions": any(argument.description for argument in arguments),
    }
    yield from (name for name, lost in is_lost.items() if lost)
