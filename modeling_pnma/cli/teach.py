"""`pnma teach`: corrections without retraining."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..documents import read_input
from ..errors import PnmaError
from ..views.display import printable
from .models import add_corpus_arguments, add_model_arguments, load_model, read_corpus
from .taught_folder import taught_folder

if TYPE_CHECKING:
    from ..model import PnmaModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_corpus_arguments(parser, "*")
    add_model_arguments(parser)
    add("--output", type=Path, metavar="DIR", help="the taught model; lessons that are there stay")
    add("--overwrite", action="store_true", help="replace an untaught model in the output folder")
    add("--store-text", action="store_true", help="keep the sentences' words in the checkpoint")
    add("--unlabelled", nargs="+", metavar="FILE", help="plain text to add to a memory of states, for good")
    add("--remove", nargs="+", default=[], metavar="ID", help="taught sentences to take out, or 'all'")
    add("--list", action="store_true", help="print each taught sentence's id, predicates and, if stored, words")


def run(arguments: argparse.Namespace) -> None:
    changes, output = bool(arguments.files or arguments.remove or arguments.unlabelled), arguments.output
    if changes != (output is not None) or not (changes or arguments.list):
        raise PnmaError("give files to teach, --unlabelled or --remove, together with --output; or --list alone")
    model = _change(arguments) if changes else load_model(arguments.model, arguments.device)
    for lesson in model.lessons if arguments.list else ():
        predicates = " ".join(f"{frame.roleset or frame.model_lemma}@{frame.predicate}" for frame in lesson.frames)
        print(lesson.id, printable(predicates), printable(" ".join(lesson.words or ())), sep="\t")


def _change(arguments: argparse.Namespace) -> "PnmaModel":
    """Teaches and forgets as asked, and saves the model."""
    sentences = read_corpus(arguments) if arguments.files else []
    annotated = [sentence for sentence in sentences if sentence.coverage != "none"]
    if arguments.files and not annotated:
        raise PnmaError(f"{', '.join(arguments.files)}: no sentence is annotated")
    with taught_folder(arguments.output, arguments.model, arguments.overwrite) as folder:
        model = load_model(folder.source, arguments.device)
        model.forget([lesson.id for lesson in model.lessons] if arguments.remove == ["all"] else arguments.remove)
        model.teach(annotated, store_text=arguments.store_text)
        folder.require_lessons_kept(model)
        if arguments.unlabelled:
            texts = read_input(arguments.unlabelled, model.splitter())
            print(f"entries from unlabelled text: {model.add_unlabelled(texts):,}", file=sys.stderr)
            model.save_pretrained(folder.path, packed="auto")
        else:
            model.save_lessons(folder.path)
    left_out = f"; left out as not annotated: {len(sentences) - len(annotated):,}" * (sentences != annotated)
    print(f"saved {folder.path}; taught sentences in all: {len(model.lessons):,}{left_out}", file=sys.stderr)
    return model
