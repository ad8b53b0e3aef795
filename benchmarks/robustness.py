"""F1 on a corpus in other casing, and the share of hard sentences that come out right."""

import argparse
from dataclasses import replace
from pathlib import Path

import yaml

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from modeling_pnma import PnmaModel, Sentence, load
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.text.brackets import read_bracket_lines

CASINGS = {"as written": str, "lower case": str.lower, "capitals": str.upper, "title case": str.capitalize}


def arguments_of(sentence: Sentence, predicate: int) -> set[tuple[str, tuple[str, ...]]]:
    """A frame's roles and their words, without the marks of continuation and direct speech, and without punctuation."""
    return {
        (a.role.removeprefix("C-").removesuffix("-DSP"), tuple(filter(str.isalnum, sentence.words[slice(*a.words)])))
        for frame in sentence.frames
        if frame.predicate == predicate
        for a in frame.arguments
    }


def is_right(model: PnmaModel, line: str) -> bool:
    """Whether the model finds the predicate by itself, and gives it all the bracketed arguments."""
    (gold,) = read_bracket_lines([line], "hard_sentences.yaml")
    (found,), predicate = model.label_words([gold.words]), gold.predicates[0]
    return arguments_of(gold, predicate) <= arguments_of(found, predicate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", help="left out, only the hard sentences are tried")
    parser.add_argument("--model", help="default: the starter")
    arguments = parser.parse_args()
    quiet_libraries()
    model = load(arguments.model)
    for kind, lines in yaml.safe_load(Path(__file__).with_name("hard_sentences.yaml").read_bytes()).items():
        print(f"{kind}: {sum(is_right(model, line) for line in lines)} of {len(lines)}", flush=True)
    corpus = list(read_sentences(arguments.corpus)) if arguments.corpus else []
    for name, change in CASINGS.items() if corpus else ():
        gold = [replace(sentence, words=list(map(change, sentence.words))) for sentence in corpus]
        print(f"{name}: F1 {score(gold, list(model.label_sentences(gold))).f1:.2f}", flush=True)


if __name__ == "__main__":
    main()
