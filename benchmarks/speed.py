"""Predicates a second through each interface, beside two baselines: python benchmarks/speed.py MODEL CORPUS"""

import argparse
import io
import random
import statistics
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from baselines import PassPerPredicate, PassPerSentence

from dataset_scripts import read_sentences
from modeling_pnma import PnmaModel, SemanticRolePipeline, Sentence, load
from modeling_pnma.cli import main as pnma

Call = Callable[[list[Sentence]], Any]


def text_of(sentences: list[Sentence]) -> str:
    return "\n\n".join(" ".join(sentence.words) for sentence in sentences)


def calls_on_words(model: PnmaModel) -> dict[str, Call]:
    def words(sentences: list[Sentence], given: bool = True, memory: bool = False) -> Any:
        predicates = [sentence.predicates for sentence in sentences] if given else None
        return model.label_words([sentence.words for sentence in sentences], predicates, memory=memory)

    return {
        "a pass per predicate": PassPerPredicate(model),
        "a pass per sentence": PassPerSentence(model),
        "label_words": words,
        "label_words, memory": lambda sentences: words(sentences, memory=True),
        "label_words, finding predicates": lambda sentences: words(sentences, given=False),
    }


def calls_on_text(model: PnmaModel, source: str, scratch: Path) -> dict[str, Call]:
    import spacy

    def command(sentences: list[Sentence]) -> None:
        (scratch / "input.txt").write_text(text_of(sentences), encoding="utf-8")
        # Start-up aside: the model is already loaded.
        with patch("modeling_pnma.cli.label.load_model", return_value=model), redirect_stdout(io.StringIO()):
            pnma(["label", "--input", str(scratch / "input.txt"), "--model", source, "--to", "jsonl", "--no-memory"])

    labeller, nlp = SemanticRolePipeline(model, device=model.device), spacy.blank("en")
    nlp.add_pipe("pnma", config={"model": source, "memory": False, "device": str(model.device)})
    return {
        "label": lambda sentences: model.label(text_of(sentences), memory=False),
        "pipeline": lambda sentences: labeller([text_of([sentence]) for sentence in sentences], memory=False),
        "spaCy": lambda sentences: list(nlp.pipe(text_of([sentence]) for sentence in sentences)),
        "pnma label": command,
    }


def median_seconds(call: Call, sentences: list[Sentence], repeats: int) -> float:
    """Every call ends in Python objects, so a GPU has finished when it returns."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call(sentences)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a span model with a Hub encoder and a memory")
    parser.add_argument("corpus")
    parser.add_argument("--sentences", type=int, default=200, help="size of the random sample")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    model, corpus = load(arguments.model), list(read_sentences(arguments.corpus))
    sample = random.Random(0).sample(corpus, min(arguments.sentences, len(corpus)))
    one = [next(sentence for sentence in corpus if len(sentence.words) == 20 and len(sentence.frames) == 4)]
    predicates = sum(len(sentence.frames) for sentence in sample)
    device = torch.cuda.get_device_name() if model.device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    print(f"{device}; {len(sample)} sentences, {predicates} annotated predicates")
    print(f"{'':32}{'predicates/s':>14}{'one sentence, ms':>18}")
    with TemporaryDirectory() as scratch:
        on_text = calls_on_text(model, arguments.model, Path(scratch)) if find_spec("spacy") else {}
        for name, call in (calls_on_words(model) | on_text).items():
            call(one)
            latency, seconds = median_seconds(call, one, 7), median_seconds(call, sample, arguments.repeats)
            print(f"{name:32}{predicates / seconds:14.0f}{1000 * latency:18.0f}", flush=True)


if __name__ == "__main__":
    main()
