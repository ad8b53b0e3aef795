"""What a model gains from a little annotated text of other genres, and what it loses on its own corpus.

MASC's documents are divided three ways: to learn from, to choose settings on, and to report on. The tasks:
  genres       fine-tuning on 500 sentences
  conventions  fine-tuning on 30 sentences with a new role, a changed role and a new roleset
  memory       adding 32 sentences to the memory, with the same 32 as development data
"""

import argparse
import gzip
import random
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import yaml
from accelerate import Accelerator

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from dataset_scripts.scoring.bootstrap import paired_bootstrap
from modeling_pnma import Frame, PnmaModel, Sentence, load
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.labelling import label_batch
from modeling_pnma.training import adapt, train
from modeling_pnma.training.features import cache_features

Labeller = Callable[[PnmaModel, list[Sentence], bool], list[Sentence]]
TO_LEARN = ("telephone/sw2071", "interview/Rindner", "travel", "news", "email")
TO_CHOOSE = ("journal", "interview")


def masc_parts(path: Path) -> dict[str, list[Sentence]]:
    """Whole documents: every other letter and five short genres to learn from, and the rest in two parts."""
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")
    sentences = [(lines[s.origin.line - 1].split()[0].partition("masc/")[2], s) for s in read_sentences(path)]
    letters = sorted({name for name, _ in sentences if name.startswith("letters")})[::2]
    parts: dict[str, list[Sentence]] = {"learn": [], "choose": [], "report": []}
    for name, sentence in sentences:
        learns = name in letters or name.startswith(TO_LEARN)
        parts["learn" if learns else "choose" if name.startswith(TO_CHOOSE) else "report"].append(sentence)
    return parts


def with_conventions(sentence: Sentence) -> Sentence:
    """Makes "can" and "could" the new role ARGM-ABL, and gives "think" a new roleset whose ARG1 is ARG2."""

    def changed(frame: Frame) -> Frame:
        thinks = frame.roleset == "think.01"
        arguments = [
            replace(a, role="ARGM-ABL") if a.role == "ARGM-MOD" and a.text.lower() in ("can", "could")
            else replace(a, role="ARG2") if a.role == "ARG1" and thinks
            else a
            for a in frame.arguments
        ]  # fmt: skip
        return replace(frame, arguments=arguments, roleset="think.77" if thinks else frame.roleset)

    return replace(sentence, frames=list(map(changed, sentence.frames)))


def conventions_of(sentence: Sentence) -> set[tuple[str, int, tuple[int, int] | None]]:
    found = set()
    for frame in sentence.frames:
        found |= {("new role", frame.predicate, a.words) for a in frame.arguments if a.role == "ARGM-ABL"}
        if (frame.roleset or "").startswith("think."):
            found |= {("changed role", frame.predicate, a.words) for a in frame.arguments if a.role == "ARG2"}
        if frame.roleset == "think.77":
            found.add(("new roleset", frame.predicate, None))
    return found


def conventions_sample(sentences: list[Sentence], seed: int) -> list[Sentence]:
    """Fifteen sentences with the new role, and fifteen with the new roleset."""
    changed, chosen = list(map(with_conventions, sentences)), []
    for kind in ("new role", "new roleset"):
        having = [s for s in changed if s not in chosen and any(one[0] == kind for one in conventions_of(s))]
        chosen += random.Random(seed).sample(having, 15)
    return chosen


def report_conventions(gold: list[Sentence], system: list[Sentence]) -> None:
    wanted, found = ({(n, *one) for n, s in enumerate(side) for one in conventions_of(s)} for side in (gold, system))
    for kind in ("new role", "changed role", "new roleset"):
        right, asked, given = (sum(one[1] == kind for one in side) for side in (wanted & found, wanted, found))
        print(f"{kind}: {right} of {asked} found, and {given - right} more that are not annotated")


def cached_labeller(cache: Path) -> Labeller:
    accelerator = Accelerator()

    def label(model: PnmaModel, sentences: list[Sentence], find: bool) -> list[Sentence]:
        layers = cache_features(accelerator, model.embedder, sentences, cache)
        requests = [(sentence, None if find else sentence.predicates) for sentence in sentences]
        return label_batch(model, requests, use_memory=model.uses_memory(), layers=layers)

    return label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["genres", "conventions", "memory"])
    parser.add_argument("--model", default="starter")
    parser.add_argument("--masc", type=Path, required=True, help="masc-dev.gold_conll.gz")
    parser.add_argument("--ewt", type=Path, required=True, help="ewt-dev.gold_conll")
    parser.add_argument("--cache", type=Path, required=True, help="for features; use an empty folder when timing")
    parser.add_argument("--part", choices=["choose", "report"], default="report")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="settings of the run")
    arguments = parser.parse_args()
    quiet_libraries()
    parts, ewt, seed = masc_parts(arguments.masc), list(read_sentences(arguments.ewt)), arguments.seed
    settings = {name: yaml.safe_load(value) for name, _, value in (pair.partition("=") for pair in arguments.set)}
    settings |= {"cache": arguments.cache, "seed": seed}
    others, began = parts[arguments.part], time.monotonic()
    if arguments.task == "memory":
        sample = random.Random(seed).sample([sentence for sentence in parts["learn"] if sentence.frames], 32)
        model = adapt(arguments.model, sample, sample, **settings)
    elif arguments.task == "genres":
        model = train(random.Random(seed).sample(parts["learn"], 500), start_from=arguments.model, **settings)
    else:
        # The first part alone has too few such sentences.
        pool = [sentence for name, part in parts.items() if name != arguments.part for sentence in part]
        model = train(conventions_sample(pool, seed), start_from=arguments.model, **settings)
    print(f"took {time.monotonic() - began:.0f} s")

    start, label = load(arguments.model), cached_labeller(arguments.cache)
    if arguments.task == "conventions":
        changed = [with_conventions(sentence) for sentence in others]
        print("the starting model, if a rule rewrote its answers:")
        report_conventions(changed, [with_conventions(sentence) for sentence in label(start, others, False)])
        print("the fine-tuned model:")
        report_conventions(changed, label(model, others, False))
    for name, gold in {f"MASC, to {arguments.part} on": others, "EWT": ewt}.items():
        after, before = label(model, gold, False), label(start, gold, False)
        # Where the conventions apply, the corpus's own annotation is no longer the right answer.
        kept = [n for n, s in enumerate(gold) if arguments.task != "conventions" or with_conventions(s) == s]
        print(f"{name}: {paired_bootstrap(*([side[n] for n in kept] for side in (gold, after, before))).summary()}")
    found = [score(ewt, label(one, ewt, True)).measures["predicates"].f1 for one in (start, model)]
    print("F1 of finding EWT's predicates: {:.2f} before, {:.2f} after".format(*found))


if __name__ == "__main__":
    main()
