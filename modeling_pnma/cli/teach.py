"""`pnma teach`: corrections without retraining."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..documents import read_input
from ..errors import PnmaError, counted
from ..output.files import open_output
from ..records import Sentence
from ..views.display import printable
from .label_inputs import add_text_arguments
from .models import add_corpus_arguments, add_model_arguments, load_model, read_corpus
from .review import Refusals, corpus_sentences
from .taught_folder import TaughtFolder, taught_folder

if TYPE_CHECKING:
    from ..memory.lessons.collection import Lessons
    from ..model import PnmaModel

_RULES_SHOWN = 20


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
    add("--rules", action="store_true", help="print what the lessons do to other sentences")
    add("--preview", action="append", metavar="CORPUS", help="print the other frames of this text that would change")
    add_text_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    changes, output = bool(arguments.files or arguments.remove or arguments.unlabelled), arguments.output
    if not changes and output:
        raise PnmaError("there is nothing to save: give files to teach, or --remove")
    if not (changes or arguments.preview or arguments.list or arguments.rules):
        raise PnmaError("give files to teach, or one of --remove, --list, --rules and --preview")
    if not output and (arguments.unlabelled or (arguments.remove and not arguments.preview)):
        option = "--unlabelled" if arguments.unlabelled else "--remove"
        raise PnmaError(f"{option} needs --output DIR, which may be the model's own folder")
    sentences, refused = _annotated_sentences(arguments), Refusals()
    with taught_folder(output, arguments.model, arguments.overwrite) if output else nullcontext() as folder:
        model = load_model(folder.source if folder else arguments.model, arguments.device)
        earlier = model.lessons
        model.forget([lesson.id for lesson in earlier] if arguments.remove == ["all"] else arguments.remove)
        model.teach(sentences, store_text=arguments.store_text)
        if changes:
            _summarise(model, earlier, sentences)
        if arguments.preview:
            _preview(arguments, model, earlier if changes else type(earlier)(), refused)
        if folder:
            _save(arguments, model, folder)
        elif changes and not arguments.preview:
            print("nothing was saved; --output DIR saves the taught model", file=sys.stderr)
    with open_output(None) as stream:
        for lesson in model.lessons if arguments.list else ():
            predicates = [f"{frame.roleset or frame.model_lemma}@{frame.predicate}" for frame in lesson.frames]
            columns = (lesson.id, " ".join(predicates), " ".join(lesson.words or ()))
            print(*map(printable, columns), sep="\t", file=stream)
        stream.writelines(f"{printable(rule)}\n" for rule in (model.lessons.describe() if arguments.rules else ()))
    refused.raise_if_any()


def _annotated_sentences(arguments: argparse.Namespace) -> list[Sentence]:
    sentences = read_corpus(arguments) if arguments.files else []
    annotated = [sentence for sentence in sentences if sentence.coverage != "none"]
    if arguments.files and not annotated:
        raise PnmaError(f"{', '.join(arguments.files)}: no sentence is annotated")
    if len(annotated) < len(sentences):
        print(f"left out as not annotated: {len(sentences) - len(annotated):,}", file=sys.stderr)
    return annotated


def _summarise(model: "PnmaModel", earlier: "Lessons", sentences: list[Sentence]) -> None:
    """Says how many frames were corrections, and which roles and rules are new."""
    lessons = model.lessons
    frames = [
        frame
        for sentence in sentences
        if (lesson := lessons.of(sentence))
        for frame in lesson.frames
        if frame.predicate in sentence.predicates
    ]
    lines = []
    if agreeing := sum(not frame.is_correction for frame in frames):
        lines.append(f"the model already had {agreeing:,} of {counted(len(frames), 'frame')}, now taught as right")
    if roles := lessons.roles().keys() - {*earlier.roles(), *model.config.roles}:
        lines.append(f"new roles: {', '.join(sorted(roles))}")
    known = set(earlier.describe())
    rules = [rule for rule in lessons.describe() if rule not in known]
    lines += rules[:_RULES_SHOWN]
    if len(rules) > _RULES_SHOWN:
        lines.append(f"and {counted(len(rules) - _RULES_SHOWN, 'more rule')}, which --rules prints")
    sys.stderr.writelines(f"{printable(line)}\n" for line in lines)


def _preview(arguments: argparse.Namespace, model: "PnmaModel", earlier: "Lessons", refused: Refusals) -> None:
    # --format is that of the lessons.
    sentences = corpus_sentences(
        argparse.Namespace(**vars(arguments) | {"format": None}), arguments.preview, model, refused
    )
    changes = list(model.changes_since(earlier, sentences, on_refusal=refused))
    with open_output(None) as stream:
        stream.writelines("\n".join(change.lines(model.config.language)) + "\n\n" for change in changes)
        stream.flush()
    print(
        f"other frames that change: {len(changes):,}" + "; nothing was saved" * (not arguments.output), file=sys.stderr
    )


def _save(arguments: argparse.Namespace, model: "PnmaModel", folder: TaughtFolder) -> None:
    folder.require_lessons_kept(model)
    if arguments.unlabelled:
        texts = read_input(arguments.unlabelled, model.splitter())
        print(f"entries from unlabelled text: {model.add_unlabelled(texts):,}", file=sys.stderr)
        model.save_pretrained(folder.path, packed="auto")
    else:
        model.save_lessons(folder.path)
    print(f"saved {folder.path}; taught sentences in all: {len(model.lessons):,}", file=sys.stderr)
