"""`pnma label`: frames for an argument, for files or for standard input."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from dataset_scripts import FORMATS, OUTPUT_FORMATS
from dataset_scripts.inputs import STANDARD_INPUT, Source, read_lines

from ..errors import PnmaError
from ..output.files import is_stream
from ..output.progress import with_progress
from ..records import Sentence
from ..text.splitting import split_text
from .label_inputs import Record, read_input
from .label_outputs import Output, add_output_arguments
from .label_parts import Tally, label_in_parts, launched_state, reserved_for_parts
from .models import add_labelling_arguments, load_model
from .output import InputsAndOutput

if TYPE_CHECKING:
    from ..model import PnmaModel

_LINES_OF_EVIDENCE = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, source = parser.add_argument, parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="the text to label")
    source.add_argument("--input", nargs="+", metavar="FILE", help="files, folders or globs (default: standard input)")
    add_labelling_arguments(parser)
    add("--format", choices=["text", *FORMATS], help="the format of the input (default: recognised from the content)")
    add("--field", metavar="NAME", help="in JSON Lines, the field that holds the text (default: text)")
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.text is None and not arguments.input and sys.stdin.isatty():
        raise PnmaError('give a text, as in pnma label "She left.", or --input FILE, or pipe text in')
    inputs = [] if arguments.text is not None else arguments.input or [STANDARD_INPUT]
    files, state = InputsAndOutput.of(inputs, arguments.output, _is_earlier_output), launched_state()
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
            settings = [arguments.field, arguments.find_predicates, arguments.memory, files.in_place]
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
    if tally.refused:
        raise PnmaError(f"{tally.refused:,} records were refused; the others are labelled")


def _accept(files: InputsAndOutput, tally: Tally) -> None:
    """Raises if a finished run's output must not replace the file of its name."""
    if tally.refused and not tally.labelled:
        outcome = "" if is_stream(files.output) else f", so {files.output} was not written"
        raise PnmaError(f"{tally.refused:,} records were refused and none was labelled{outcome}")
    files.require_no_loss([f"{tally.refused:,} records that were refused"] if tally.refused else [])
    files.require_result(tally.labelled)


def _is_earlier_output(source: Source) -> bool:
    """Whether a file begins as this command's JSON Lines do: with split text, or with frames that have scores."""
    try:
        records = [json.loads(line) for line in islice(read_lines(source), _LINES_OF_EVIDENCE)]
        scores = [part["score"] for r in records for frame in r["frames"] for part in (frame, *frame["arguments"])]
        return any(score is not None for score in scores) or (not scores and records[0]["offsets"] is not None)
    except (ValueError, LookupError, TypeError):
        return False


def _require_kept(arguments: argparse.Namespace, files: InputsAndOutput, sentence: Sentence) -> Sentence:
    """Refuses to label a file in place if the output would not hold all that this sentence of it does."""
    if sentence.origin is None:
        files.require_no_loss(["the text as it was written"])
    if any(frame.arguments or arguments.find_predicates for frame in sentence.frames):
        files.require_no_loss(["its annotation"])
    files.require_room_for(sentence, Output.of(arguments).corpus_format(sentence))
    return sentence


def _records(arguments: argparse.Namespace, sources: list[Source], model: "PnmaModel") -> Iterator[Record]:
    language = model.config.language
    if arguments.text is not None:
        return map(Record.of, split_text(arguments.text, language))
    return chain.from_iterable(read_input(source, arguments.format, arguments.field, language) for source in sources)


def _label(
    arguments: argparse.Namespace,
    files: InputsAndOutput,
    model: "PnmaModel",
    records: Iterable[Record],
    stream: IO[Any],
) -> Tally:
    """Writes the records with their frames."""
    tally = Tally()

    def report(error: PnmaError) -> None:
        tally.refused += 1
        print(f"pnma: {error}", file=sys.stderr)

    def counted(sentence: Sentence) -> Sentence:
        tally.labelled += bool(sentence.words) and sentence.coverage != "none"
        return sentence

    given: Iterator[Sentence] = (sentence for record in records for sentence in record.sentences(report))
    sentences, originals = tee(map(partial(_require_kept, arguments, files), given) if files.in_place else given)
    options = {"find_predicates": arguments.find_predicates, "memory": arguments.memory, "on_refusal": report}
    labelled = map(_keep_given_senses, model.label_sentences(sentences, **options), originals)
    Output.of(arguments).write(map(counted, labelled), stream, model, files.sources, report)
    return tally


def _keep_given_senses(labelled: Sentence, original: Sentence) -> Sentence:
    """What the model does not predict stays as the input had it."""
    given = {frame.predicate: frame for frame in original.frames}
    for frame in labelled.frames:
        if frame.roleset is None and frame.predicate in given:
            frame.roleset, frame.lemma = given[frame.predicate].roleset, given[frame.predicate].lemma or frame.lemma
    return labelled
