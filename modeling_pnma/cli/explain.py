"""`pnma explain`: the stored examples behind each argument of a text."""

import argparse
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dataset_scripts import read_sentences

from ..output.files import open_output
from ..records import Sentence
from ..views.display import printable
from .models import add_memory_argument, add_model_arguments, load_model

if TYPE_CHECKING:
    from ..memory.explanation import Example, Explanation

_CONTEXT_WORDS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help="the text to label and explain")
    add_model_arguments(parser)
    add_memory_argument(parser)
    add("--corpus", nargs="+", metavar="FILE", help="your copy of the training and taught files, for their words")
    add("--role", help="explain only arguments with this role")
    add("--examples", type=int, default=3, metavar="N", help="nearest examples to show (default: 3)")
    add("--json", action="store_true", help="print one JSON object for each sentence")


def run(arguments: argparse.Namespace) -> None:
    corpus = read_sentences(arguments.corpus) if arguments.corpus else ()
    model = load_model(arguments.model, arguments.device)
    sentences = model.label(arguments.text, memory=arguments.memory)
    explained = model.explain(sentences, corpus, examples=arguments.examples)
    with open_output(None) as stream:
        for sentence, explanations in zip(sentences, explained, strict=True):
            wanted = [found for found in explanations if arguments.role in (None, found.argument.role)]
            if arguments.json:
                record = sentence.to_dict() | {"explanations": [found.to_dict() for found in wanted]}
                stream.write(json.dumps(record) + "\n")
            else:
                stream.writelines(printable(line) + "\n" for line in _lines(sentence, wanted))
    if model.memory is not None and not model.uses_memory(arguments.memory):
        print(
            "pnma: examples not marked as taught had no say in these labels; --memory gives them one", file=sys.stderr
        )
    if any(example.words is None for found in explained for one in found for example in one.examples):
        print("pnma: the checkpoint holds no text; to see it, name the examples' files with --corpus", file=sys.stderr)


def _lines(sentence: Sentence, explanations: list["Explanation"]) -> Iterator[str]:
    yield sentence.text_of(0, len(sentence.words))
    for explanation in explanations:
        argument, verdict = explanation.argument, "the same without memory"
        if explanation.changed:
            others = ", ".join(f'{other.role} "{other.text}"' for other in explanation.without_memory)
            verdict = f"changed by the memory, from {others or 'no argument'}"
        yield f'  {sentence.words[explanation.predicate]}: {argument.role} "{argument.text}" ({verdict})'
        for example in explanation.examples:
            figures = f"distance {example.distance:5.2f}  weight {example.weight:.3f}"
            yield f"    {example.tag or 'unlabelled':<12}{figures}  {'taught: ' * example.taught}{_excerpt(example)}"
    yield ""


def _excerpt(example: "Example") -> str:
    """The stored words in square brackets and its predicate between stars, each with some context."""
    if example.words is None:
        return f"sentence {example.sentence}, word {example.word}, predicate {example.predicate}"
    shown: list[str] = []
    for at, word in enumerate(example.words):
        if min(abs(at - place) for place in (example.word, example.stop - 1, example.predicate)) <= _CONTEXT_WORDS:
            word = f"*{word}*" if at == example.predicate else word
            shown.append("[" * (at == example.word) + word + "]" * (at == example.stop - 1))
        elif shown[-1:] != ["…"]:
            shown.append("…")
    return " ".join(shown)
