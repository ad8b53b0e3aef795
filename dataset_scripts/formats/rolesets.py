"""How the columns spell a predicate's lemma and sense, known or not."""

from collections.abc import Callable

from modeling_pnma.errors import SentenceError
from modeling_pnma.frames import Frame
from modeling_pnma.records import Sentence

# PropBank's own mark for a predicate whose sense nobody has chosen.
UNKNOWN_SENSE = "XX"


def predicate_column(sentence: Sentence, blank: str, cell_of: Callable[[Frame, str], str]) -> list[str]:
    """A column that is blank but for the predicates. `cell_of` takes a frame and its predicate's word."""
    column = [blank] * len(sentence.words)
    for frame in sentence.frames:
        column[frame.predicate] = cell_of(frame, sentence.words[frame.predicate])
    return column


def read_roleset(cell: str) -> str | None:
    return None if cell.endswith(f".{UNKNOWN_SENSE}") else cell


def join_roleset(lemma: str, sense: str) -> str | None:
    return None if sense in ("-", UNKNOWN_SENSE) else f"{lemma}.{sense}"


def lemma_cell(frame: Frame, word: str) -> str:
    """A predicate's lemma. It is never blank or a bracket, since some formats know a predicate only by this cell."""
    lemma = frame.lemma or (frame.roleset or "").rpartition(".")[0] or word.lower()
    return UNKNOWN_SENSE if lemma == "-" or "*" in lemma or lemma.startswith("(") else lemma


def roleset_cell(frame: Frame, word: str) -> str:
    return frame.roleset or f"{lemma_cell(frame, word)}.{UNKNOWN_SENSE}"


def split_roleset(frame: Frame, word: str) -> tuple[str, str]:
    """A roleset's lemma and sense, for the formats that spell it in two columns."""
    lemma, _, sense = roleset_cell(frame, word).rpartition(".")
    if not lemma or sense in ("", "-"):
        raise SentenceError(f"the roleset {frame.roleset!r} does not have the form lemma.sense")
    return lemma, sense
