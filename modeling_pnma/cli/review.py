"""`pnma review`: a corpus's most doubtful frames, as brackets to edit and teach."""

import argparse
import hashlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dataset_scripts.inputs import Source

from ..documents import INPUT_NAME, read_input
from ..errors import PnmaError, counted
from ..output.files import is_stream, open_output
from ..output.progress import with_progress
from ..records import Sentence
from .label_inputs import add_input_arguments, splitter_of, without_own_views
from .models import add_labelling_arguments, load_model
from .output import InputsAndOutput

if TYPE_CHECKING:
    from ..model import PnmaModel

# The first line ends with a checksum of the rest, which tells an untouched list from one that holds someone's work.
_TITLE = "# Frames to review, the most doubtful first. "
_INSTRUCTIONS = """\
# Each line with brackets is the model's answer for one predicate. Comments such as "perhaps" are only suggestions.
# Correct the lines, DELETE THOSE THAT YOU HAVE NOT CHECKED, and run: pnma teach FILE --output DIR
# A line that stays is taught as right. It says nothing about the sentence's other predicates.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text, tables or corpora, as for pnma label")
    add_labelling_arguments(parser)
    add_input_arguments(parser)
    add("--limit", type=int, metavar="N", help="list only the N most doubtful frames (default: all)")
    add("--output", metavar="FILE", help="where the list goes (default: standard output)")
    add("--overwrite", action="store_true", help="replace the output even if it has been edited")


def run(arguments: argparse.Namespace) -> None:
    if arguments.limit is not None and arguments.limit < 1:
        raise PnmaError(f"--limit must be at least 1, not {arguments.limit}")
    files = InputsAndOutput.of(arguments.files, arguments.output, _is_review, INPUT_NAME)
    files.require_no_loss(["its original form"])
    with open_output(arguments.output) as stream:
        _require_no_edits(arguments)
        model, refused = load_model(arguments.model, arguments.device, arguments.precision), Refusals()
        sentences = corpus_sentences(arguments, without_own_views(files.sources, arguments.files), model, refused)
        options = {"find_predicates": arguments.find_predicates, "memory": arguments.memory, "on_refusal": refused}
        doubts = model.review(sentences, arguments.limit, **options)
        if not doubts:
            raise PnmaError("there is nothing to review: the input has no frames that have not been taught")
        entries = ("".join(f"\n{line}" for line in doubt.lines(model.config.language)) + "\n" for doubt in doubts)
        body = _INSTRUCTIONS + "".join(entries)
        _require_no_edits(arguments)
        stream.write(f"{_TITLE}{_checksum(body.encode())}\n{body}")
    refused.raise_if_any()


class Refusals:
    """Prints each refusal of a record, so that the others can go on."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: PnmaError) -> None:
        self.count += 1
        print(f"pnma: {error}", file=sys.stderr)

    def raise_if_any(self) -> None:
        if self.count:
            raise PnmaError(f"{counted(self.count, 'record was', 'records were')} refused; the others were read")


def corpus_sentences(
    arguments: argparse.Namespace, inputs: Sequence[str | Source], model: "PnmaModel", refused: Refusals
) -> Iterator[Sentence]:
    """The sentences to label, read as the options of `add_input_arguments` say."""
    splitter, foreign = splitter_of(arguments, model), 0
    sentences = read_input(inputs, splitter, field=arguments.field, format=arguments.format, on_refusal=refused)
    for sentence in with_progress(sentences):
        foreign += bool(sentence.notice)
        yield sentence
    if foreign:
        print(f"pnma: left out as not in the model's language: {foreign:,}; see --any-language", file=sys.stderr)


def _checksum(body: bytes) -> str:
    return f"({hashlib.sha256(body).hexdigest()[:8]})"


def _is_review(source: Source) -> bool:
    return _TITLE.encode() in Path(source.path).read_bytes()[: 2 * len(_TITLE)]


def _require_no_edits(arguments: argparse.Namespace) -> None:
    if arguments.overwrite or is_stream(arguments.output) or not (path := Path(arguments.output)).exists():
        return
    title, _, body = path.read_bytes().partition(b"\n")
    if (title or body) and title != f"{_TITLE}{_checksum(body)}".encode():
        raise PnmaError(f"{path} may hold your corrections: choose another --output, or pass --overwrite")
