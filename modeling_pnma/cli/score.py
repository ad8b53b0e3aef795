"""`pnma score`: one annotated file against another."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dataset_scripts import FORMATS, read_sentences
from dataset_scripts.scoring import score
from dataset_scripts.scoring.bootstrap import paired_bootstrap

from ..errors import PnmaError
from ..records import Sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right annotation: a file, folder or glob")
    parser.add_argument("system", metavar="SYSTEM", help="the annotation to score, of the same sentences")
    parser.add_argument("--against", metavar="OTHER", help="a second system, to compare by paired bootstrap")
    parser.add_argument("--format", choices=FORMATS, help="the format of all inputs (default: recognised from content)")
    parser.add_argument(
        "--senses",
        action=argparse.BooleanOptionalAction,
        help="for heads, whether the main score counts senses, as the official one does (default: if all have senses)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of the table")


def run(arguments: argparse.Namespace) -> None:
    paths = [arguments.gold, arguments.system, *([arguments.against] if arguments.against else [])]
    annotations = [list(read_sentences(path, arguments.format)) for path in paths]
    senses = all(map(has_senses, annotations)) if arguments.senses is None else arguments.senses
    report(*annotations, senses=senses, as_json=arguments.json)


def has_senses(sentences: Sequence[Sentence]) -> bool:
    return any(frame.roleset for sentence in sentences for frame in sentence.frames)


def report(
    gold: Sequence[Sentence],
    system: Sequence[Sentence],
    other: Sequence[Sentence] | None = None,
    *,
    senses: bool,
    as_json: bool,
    extra: dict[str, Any] | None = None,
) -> None:
    """Prints the system's score, how it compares with `other`, and the caller's `extra` facts."""
    result = score(gold, system, senses)
    if not result.sentences:
        raise PnmaError("gold has no annotated sentence to score against")
    record, lines = result.to_dict(), [result.table()]
    if other is not None:
        comparison = paired_bootstrap(gold, system, other, senses=senses)
        record["comparison"] = asdict(comparison)
        lines.append(comparison.summary())
    for name, value in (extra or {}).items():
        record[name] = value
        if value is not None:
            shown = round(value, 2) if isinstance(value, float) else value
            lines.append(f"{name.replace('_', ' ').capitalize()}: {shown}")
    print(json.dumps(record) if as_json else "\n".join(lines))
