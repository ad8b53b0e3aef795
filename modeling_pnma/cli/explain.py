"""`pnma explain`: the stored examples behind each argument of a text, and why a role is missing."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dataset_scripts import read_sentences

from ..frames import Frame
from ..output.files import open_output
from ..records import Sentence
from ..views.display import printable, whole_text
from ..views.glosses import argument_gloss
from .models import add_memory_argument, add_model_arguments, load_model

if TYPE_CHECKING:
    from ..memory.explanation import Example, Explanation, MissingRole
    from ..memory.lessons.collection import Lessons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help="the text to label and explain")
    add_model_arguments(parser)
    add_memory_argument(parser)
    add("--role", help="explain only this role: why an argument has it, or why a predicate lacks it")
    add("--examples", type=int, default=3, metavar="N", help="nearest examples to show (default: 3)")
    add("--corpus", nargs="+", metavar="FILE", help="your training and taught files, if the model lacks their words")
    add("--json", action="store_true", help="print one JSON object for each sentence")


def run(arguments: argparse.Namespace) -> None:
    corpus = list(read_sentences(arguments.corpus)) if arguments.corpus else []
    model, role = load_model(arguments.model, arguments.device), arguments.role
    sentences = model.label(arguments.text, memory=arguments.memory)
    explained = [
        [found for found in own if role in (None, found.argument.role)]
        for own in model.explain(sentences, corpus, examples=arguments.examples)
    ]
    # Unless a role was asked about, a line for each missing one is enough.
    count = arguments.examples if role or arguments.json else 0
    missed = model.explain_missing(sentences, role, corpus, examples=count, memory=arguments.memory)
    with open_output(None) as stream:
        for sentence, present, missing in zip(sentences, explained, missed, strict=True):
            if arguments.json:
                parts = {"explanations": [one.to_dict() for one in present], "missing": [m.to_dict() for m in missing]}
                stream.write(json.dumps(sentence.to_dict() | parts) + "\n")
            else:
                stream.writelines(printable(line) + "\n" for line in _lines(sentence, present, missing, model.lessons))
    examples = [example for own in explained for found in own for example in found.examples]
    examples += [example for own in missed for found in own for example in found.examples + found.role_examples]
    sources = {example.source for example in examples}
    notes = [f"{name}: {credit}" for name, credit in model.public_texts.credits.items() if name in sources]
    if model.memory is not None and not model.uses_memory(arguments.memory):
        notes.append("pnma: examples not marked as taught had no say in these labels; --memory gives them one")
    if any(example.words is None for example in examples):
        notes.append("pnma: the model lacks the words of some examples; to see them, name their files with --corpus")
    sys.stderr.writelines(printable(note) + "\n" for note in notes)


def _lines(
    sentence: Sentence, present: Sequence["Explanation"], missing: Sequence["MissingRole"], lessons: "Lessons"
) -> Iterator[str]:
    yield whole_text(sentence)
    if not sentence.frames:
        yield f"  {sentence.notice or 'no predicate was found'}"
    for frame in sentence.frames:
        yield f"  {sentence.words[frame.predicate]}" + (f" ({frame.roleset})" if frame.roleset else "")
        yield from (f"    taught for {rule}" for rule in lessons.describe(frame.lemma or ""))
        for explanation in present:
            if explanation.predicate == frame.predicate:
                yield from _argument_lines(explanation)
        for role in missing:
            if role.predicate == frame.predicate:
                yield from _missing_lines(role, frame)
    yield ""


def _argument_lines(explanation: "Explanation") -> Iterator[str]:
    argument = explanation.argument
    line = f'    {_with_meaning(argument.role, argument_gloss(argument))}: "{argument.text}"'
    line += "" if argument.score is None else f", probability {argument.score:.2f}"
    if explanation.changed:
        others = ", ".join(f'{other.role} "{other.text}"' for other in explanation.without_memory)
        line += f", changed by the {'lessons' if explanation.by_lessons else 'memory'} from {others or 'no argument'}"
    yield line
    yield from map(_example_line, explanation.examples)


def _missing_lines(missing: "MissingRole", frame: Frame) -> Iterator[str]:
    meaning = f"not a role of {frame.roleset}" if missing.in_roleset is False else missing.description
    yield f"    no {_with_meaning(missing.role, meaning)}. {missing.reason}"
    if missing.examples and not missing.is_remote:
        yield "      Examples that are like the candidate:"
        yield from map(_example_line, missing.examples)
    if missing.role_examples:
        yield f'      Examples of {missing.role} with "{frame.lemma}":'
        yield from map(_example_line, missing.role_examples)


def _with_meaning(role: str, meaning: str | None) -> str:
    return f"{role} ({meaning})" if meaning else role


def _example_line(example: "Example") -> str:
    """Its share of the vote, its words or else where they are, and its source."""
    place = f"{example.role or 'unlabelled'} at word {example.word} of sentence {example.sentence}"
    source = ", ".join(filter(None, ["taught" * example.taught, example.source]))
    return f"      {example.weight:4.0%}  {example.excerpt or place}" + (f"  ({source})" if source else "")
