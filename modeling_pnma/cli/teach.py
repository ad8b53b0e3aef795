"""`pnma teach`: corrections without retraining."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from dataset_scripts.inputs import find_sources, read_lines

from ..errors import PnmaError
from ..text.splitting import split_lines
from ..views.display import printable
from .models import add_corpus_arguments, add_model_arguments, load_model, read_corpus
from .output import require_room


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_corpus_arguments(parser, "*")
    add_model_arguments(parser)
    add("--output", type=Path, metavar="DIR", help="the new checkpoint")
    add("--overwrite", action="store_true", help="replace a model in the output folder")
    add("--store-text", action="store_true", help="keep the sentences' words in the checkpoint")
    add("--unlabelled", nargs="+", metavar="FILE", help="plain text to add to a memory of states, for good")
    add("--remove", nargs="+", default=[], metavar="ID", help="taught sentences to take out, or 'all'")
    add("--list", action="store_true", help="print each taught sentence's id, predicates and, if stored, words")


def run(arguments: argparse.Namespace) -> None:
    changes, output = bool(arguments.files or arguments.remove or arguments.unlabelled), arguments.output
    if changes != (output is not None) or not (changes or arguments.list):
        raise PnmaError("give files to teach, --unlabelled or --remove, together with --output; or --list alone")
    if changes:
        require_room(output, arguments.overwrite)
    sentences = read_corpus(arguments) if arguments.files else []
    annotated = [sentence for sentence in sentences if sentence.coverage != "none"]
    if arguments.files and not annotated:
        raise PnmaError(f"{', '.join(arguments.files)}: no sentence is annotated")
    model = load_model(arguments.model, arguments.device)
    if changes:
        model.forget([lesson.id for lesson in model.lessons] if arguments.remove == ["all"] else arguments.remove)
        model.teach(annotated, store_text=arguments.store_text)
        if arguments.unlabelled:
            texts = (
                split_lines(read_lines(source), model.config.language) for source in find_sources(arguments.unlabelled)
            )
            print(
                f"entries from unlabelled text: {model.add_unlabelled(chain.from_iterable(texts)):,}", file=sys.stderr
            )
        model.save_pretrained(output)
        left_out = f"; left out as not annotated: {len(sentences) - len(annotated):,}" * (sentences != annotated)
        print(f"saved {output}; taught sentences in all: {len(model.lessons):,}{left_out}", file=sys.stderr)
    for lesson in model.lessons if arguments.list else ():
        predicates = " ".join(f"{frame.roleset or frame.model_lemma}@{frame.predicate}" for frame in lesson.frames)
        print(lesson.id, printable(predicates), printable(" ".join(lesson.words or ())), sep="\t")
