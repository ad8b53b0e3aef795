"""`pnma label`: frames for an argument, for files or for standard input."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from dataset_scripts import FORMATS, OUTPUT_FORMATS
from dataset_scripts.inputs import STANDARD_INPUT, Source

from ..documents import INPUT_NAME, Record, read_records
from ..errors import PnmaError, counted
from ..output.files import is_stream
from ..output.progress import with_progress
from ..records import Origin, Sentence
from ..text.markup import PlainText
from ..views.display import printable
from .label_inputs import add_input_arguments, is_earlier_output, is_file_name, splitter_of, without_own_views
from .label_outputs import Output, add_output_arguments
from .label_parts import Tally, label_in_parts, launched_state, reserved_for_parts
from .models import add_labelling_arguments, load_model
from .output import InputsAndOutput

if TYPE_CHECKING:
    from ..model import PnmaModel

_ARGUMENT_NAME = "command line"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="the text to label, or the name of a file")
    source.add_argument("--input", nargs="+", metavar="FILE", help="files, folders or globs (default: standard input)")
    add_labelling_arguments(parser)
    add_input_arguments(parser)
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.text is not None and is_file_name(arguments.text):
        arguments.text, arguments.input = None, [arguments.text]
    if arguments.text is None and not arguments.input and sys.stdin.isatty():
        raise PnmaError('give a text, as in pnma label "She left.", or --input FILE, or pipe text in')
    inputs = [] if arguments.text is not None else arguments.input or [STANDARD_INPUT]
    files, state = InputsAndOutput.of(inputs, arguments.output, is_earlier_output, INPUT_NAME), launched_state()
    files.sources = without_own_views(files.sources, inputs)
    output = Output.of(arguments)
    if output.format not in ("conll", *OUTPUT_FORMATS):
        files.require_no_loss(["its original form"])
    in_parts = not is_stream(arguments.output) and arguments.text is None and output.format == "jsonl"
    if state and not (in_parts and all(Path(path).is_file() for source in files.sources for path in source.paths)):
        raise PnmaError(
            "several processes need --input files and --output FILE.jsonl; pnma convert gives other formats"
        )

    if in_parts:
        path = Path(arguments.output)
        with reserved_for_parts(path, state):
            model = load_model(arguments.model, arguments.device or (state and str(state.device)), arguments.precision)
            settings = [splitter_of(arguments, model), arguments.find_predicates, arguments.memory, files.in_place]
            job, shown = repr([model.config.to_json_string(), *settings]), not state or state.is_main_process
            records = with_progress(_records(arguments, files.sources, model), unit="records", shown=shown)
            label = partial(_label, arguments, files, model)
            tally = label_in_parts(records, label, partial(_accept, files), job, path, state)
    else:
        with output.open() as stream:
            model = load_model(arguments.model, arguments.device, arguments.precision)
            # A bar would run through output that goes to the same screen.
            shown = not stream.isatty()
            records = with_progress(_records(arguments, files.sources, model), unit="records", shown=shown)
            tally = _label(arguments, files, model, records, stream)
            _accept(files, tally)
    if tally.foreign:
        summary = f"{tally.foreign:,} of {counted(tally.foreign + tally.labelled, 'sentence')} got no frames"
        print(f"pnma: {summary} (not in the model's language); --any-language labels such text", file=sys.stderr)
    tally.require_no_refusal()


def _accept(files: InputsAndOutput, tally: Tally) -> None:
    """Raises if a finished run's output must not replace the file of its name."""
    if tally.refused and not tally.labelled:
        outcome = "" if is_stream(files.output) else f", so {files.output} was not written"
        refused = counted(tally.refused, "record was", "records were")
        raise PnmaError(f"{refused} refused and none was labelled{outcome}")
    files.require_no_loss([counted(tally.refused, "refused record")] if tally.refused else [])
    files.require_result(tally.labelled, "sentence in the model's language" if tally.foreign else "sentence")


def _require_kept(arguments: argparse.Namespace, files: InputsAndOutput, record: Record) -> None:
    """Refuses to label a file in place if the output would not hold all that this record of it does."""
    if isinstance(record.content, str) and PlainText(record.content).text != record.content:
        files.require_no_loss(["its tags"])
    if record.origin.format not in FORMATS:
        files.require_no_loss(["its original form"])
    sentence = record.content if isinstance(record.content, Sentence) else Sentence([], text="", offsets=[])
    if any(frame.arguments or arguments.find_predicates for frame in sentence.frames):
        files.require_no_loss(["its annotation"])
    # The file's name and the record's number are no part of it.
    sentence = replace(sentence, origin=replace(record.origin, record=None))
    files.require_room_for(sentence, Output.of(arguments).corpus_format(sentence))


def _records(arguments: argparse.Namespace, sources: list[Source], model: "PnmaModel") -> Iterator[Record]:
    splitter = splitter_of(arguments, model)
    if arguments.text is not None:
        return iter([Record(Origin(_ARGUMENT_NAME, 1, "text", record=0), arguments.text, len(arguments.text))])
    return chain.from_iterable(read_records(source, splitter, arguments.field, arguments.format) for source in sources)


def _label(
    arguments: argparse.Namespace,
    files: InputsAndOutput,
    model: "PnmaModel",
    records: Iterable[Record],
    stream: IO[Any],
) -> Tally:
    """Writes the records with their frames."""
    tally, output, splitter = Tally(), Output.of(arguments), splitter_of(arguments, model)
    holds_empty_texts = output.format == "jsonl" or output.format not in ("conll", *OUTPUT_FORMATS)
    noticed: Origin | None = None

    def given() -> Iterator[Sentence]:
        for record in records:
            if files.in_place:
                _require_kept(arguments, files, record)
            yield from (s for s in record.sentences(splitter, tally.refuse) if s.words or holds_empty_texts)
            if isinstance(record.content, PnmaError) and output.format == "allennlp":
                yield Sentence([], origin=record.origin)  # Its lines must stay in step with the input's.

    def counted(sentence: Sentence) -> Sentence:
        nonlocal noticed
        tally.labelled += bool(sentence.words) and sentence.coverage != "none"
        tally.foreign += bool(sentence.notice)
        # The terminal view shows the notice itself.
        if sentence.notice and sentence.origin != noticed and (output.format != "view" or not is_stream(output.name)):
            noticed = sentence.origin
            print(f"pnma: {sentence.place(1)}: {sentence.notice}: {_opening(sentence)}", file=sys.stderr)
        return sentence

    sentences, originals = tee(given())
    options = {"find_predicates": arguments.find_predicates, "memory": arguments.memory, "on_refusal": tally.refuse}
    labelled = map(_keep_given_senses, model.label_sentences(sentences, **options), originals)
    output.write(map(counted, labelled), stream, model, files.sources, tally.refuse)
    return tally


def _opening(sentence: Sentence) -> str:
    """The first words, for a message."""
    return printable(" ".join(sentence.words[:6]))[:60] + " ..."


def _keep_given_senses(labelled: Sentence, original: Sentence) -> Sentence:
    """What the model does not predict stays as the input had it."""
    given = {frame.predicate: frame for frame in original.frames}
    for frame in labelled.frames:
        if frame.roleset is None and frame.predicate in given:
            frame.roleset, frame.lemma = given[frame.predicate].roleset, given[frame.predicate].lemma or frame.lemma
    return labelled
