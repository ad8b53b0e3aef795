"""`pnma pseudo-label`: labels text with several models together, as extra data for `pnma train`."""

import argparse
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

from dataset_scripts import write_sentences

from ..documents import INPUT_NAME, Record, read_records
from ..errors import PnmaError, counted
from ..output.files import is_stream
from ..output.progress import with_progress
from .label_inputs import add_input_arguments, is_earlier_output, splitter_of, without_own_views
from .label_parts import Tally, label_in_parts, launched_state, reserved_for_parts
from .models import add_precision_argument, load_model
from .output import InputsAndOutput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text or tables, as for pnma label")
    add("--models", nargs="+", required=True, metavar="MODEL", help="the first also finds predicates and senses")
    add("--output", required=True, metavar="FILE", help="JSON Lines; the same command resumes a run that was killed")
    add("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    add_precision_argument(parser)
    add_input_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..training.ensemble import check_ensemble, pseudo_labels

    if is_stream(arguments.output):
        raise PnmaError("--output must be a file")
    files = InputsAndOutput.of(arguments.files, arguments.output, is_earlier_output, INPUT_NAME)
    files.require_no_loss(["its original form"])
    sources, state = without_own_views(files.sources, arguments.files), launched_state()
    with reserved_for_parts(Path(arguments.output), state):
        device = arguments.device or (state and str(state.device))
        models = [load_model(source, device, arguments.precision) for source in arguments.models]
        check_ensemble(models)
        splitter = splitter_of(arguments, models[0])

        def label(records: Iterable[Record], stream: TextIO) -> Tally:
            tally = Tally()
            sentences = [sentence for record in records for sentence in record.sentences(splitter, tally.refuse)]
            labelled = pseudo_labels(models, sentences, tally.refuse)
            write_sentences(labelled, "jsonl", stream)
            return Tally(len(labelled), tally.refused, sum(bool(sentence.notice) for sentence in sentences))

        records = chain.from_iterable(read_records(s, splitter, arguments.field, arguments.format) for s in sources)
        shown, job = not state or state.is_main_process, repr([splitter, *(m.config.to_json_string() for m in models)])
        tally = label_in_parts(
            with_progress(records, unit="records", shown=shown),
            label,
            lambda tally: files.require_result(tally.labelled),
            job,
            Path(arguments.output),
            state,
        )
    if shown:
        left_out = f"; {tally.foreign:,} in another language left out" * bool(tally.foreign)
        print(f"pnma: {counted(tally.labelled, 'sentence')} labelled{left_out}", file=sys.stderr)
    tally.require_no_refusal()
