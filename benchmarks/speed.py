"""Speed and F1 through each interface, beside two baselines: python benchmarks/speed.py CORPUS"""

import argparse
import copy
import math
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import spacy
import torch
from baselines import PassPerPredicate, PassPerSentence

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from modeling_pnma import PnmaModel, SemanticRolePipeline, Sentence, load
from modeling_pnma.cli import main as pnma
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.configuration import Precision
from modeling_pnma.embedding.fast_encoder import chosen_precision
from modeling_pnma.embedding.onednn import has_bf16
from modeling_pnma.embedding.pretrained import pretrained_encoder
from modeling_pnma.labelling import label_batch
from modeling_pnma.memory import search
from modeling_pnma.memory.store import Store

Call = Callable[[list[Sentence]], Any]


def text_of(sentences: list[Sentence]) -> str:
    return "\n\n".join(" ".join(sentence.words) for sentence in sentences)


def on_words(model: PnmaModel, given: bool = True, memory: bool | None = None) -> Call:
    def call(sentences: list[Sentence]) -> list[Sentence]:
        predicates = [sentence.predicates for sentence in sentences] if given else None
        return model.label_words([sentence.words for sentence in sentences], predicates, memory=memory)

    return call


def with_larger_memory(model: PnmaModel, times: int) -> PnmaModel:
    """Each entry is repeated with some noise, so only the time means anything."""
    tensors = {name: t.repeat_interleave(times, 0) for name, t in model.memory.store.named_buffers()}
    tensors["vectors"] = torch.nn.functional.normalize(tensors["vectors"] + 0.02 * torch.randn_like(tensors["vectors"]))
    tensors["centroids"], tensors["lists"] = search.train_lists(tensors["vectors"], seed=0)
    larger = copy.copy(model)
    memory = copy.copy(model.memory)
    memory._modules = memory._modules | {"store": Store(**tensors)}
    larger._modules = model._modules | {"memory": memory}
    return larger


def baselines(model: PnmaModel, precision: Precision) -> dict[str, Call]:
    """Each design in plain fp32, and in our precision: with our fast linear layers, and for A also without them."""
    whole = pretrained_encoder(model.config.encoder_name, depth=1)[0].to(model.device)
    designs = {
        "A: a pass per predicate": (PassPerPredicate, whole),
        "B: a pass per sentence": (PassPerSentence, whole),
        "B on only our layers": (PassPerSentence, model.embedder.encoder.transformer),
    }
    calls: dict[str, Call] = {
        f"{name}, {own or 'plain fp32'}": design(model, transformer, own)
        for name, (design, transformer) in designs.items()
        for own in (None, precision)
    }
    if precision == "bf16":
        stock = PassPerPredicate(model, copy.deepcopy(whole).bfloat16(), None)
        calls["A: a pass per predicate, plain bf16"] = stock
    return calls


def without_encoder(model: PnmaModel, sentences: list[Sentence]) -> Call:
    """Labels from the encoder's stored output, which shows the most that a smaller encoder could gain."""
    with torch.no_grad():
        stored = {id(s): model.embedder.layers([s]) for s in sentences}

    def call(some: list[Sentence]) -> Any:
        def layers(numbers: list[int]) -> torch.Tensor:
            return torch.cat([stored[id(some[number])] for number in numbers])

        return label_batch(model, [(s, s.predicates) for s in some], use_memory=model.uses_memory(), layers=layers)

    return call


def on_text(model: PnmaModel, scratch: Path) -> dict[str, Call]:
    """Start-up aside: every interface gets the model that is already loaded."""

    def command(output: str, format: str, sentences: list[Sentence]) -> None:
        (scratch / "input.txt").write_text(text_of(sentences), encoding="utf-8")
        with patch("modeling_pnma.cli.label.load_model", return_value=model):
            pnma(["label", "--input", str(scratch / "input.txt"), "--to", format, "--output", str(scratch / output)])

    labeller, nlp = SemanticRolePipeline(model, device=model.device), spacy.blank("en")
    nlp.add_pipe("pnma").labeller = model
    return {
        "label": lambda sentences: model.label(text_of(sentences)),
        "events": lambda sentences: model.events([text_of([sentence]) for sentence in sentences]),
        "pipeline": lambda sentences: labeller([text_of([sentence]) for sentence in sentences]),
        "spaCy": lambda sentences: list(nlp.pipe(text_of([sentence]) for sentence in sentences)),
        "pnma label": partial(command, "output.jsonl", "jsonl"),
        "pnma label --to events": partial(command, "output.parquet", "events"),
    }


def timed(call: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The median seconds, and the result. A call must end in Python objects, so that a GPU has finished."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def floor_seconds(model: PnmaModel, sentences: list[Sentence]) -> tuple[float, float]:
    """What the matrix products alone would take at the speed of one large product, and that speed in GFLOP/s."""

    def products(*modules: torch.nn.Module) -> int:
        return 2 * sum(w.numel() for m in modules for n, w in m.named_parameters() if w.dim() == 2 and "embed" not in n)

    encoder, sentences = model.embedder.encoder, [sentence for sentence in sentences if sentence.frames]
    pieces = encoder.pieces([s.words for s in sentences])
    specials = len(encoder.pieces.opening + encoder.pieces.closing)
    operations = sum(
        products(encoder) * (specials + sum(map(len, own)))
        + products(model.conditioning.hidden, model.conditioning.word) * len(s.words)
        + products(model.stack, model.tagger.classifier) * len(s.words) * len(s.frames)
        for s, own in zip(sentences, pieces, strict=True)
    )
    dtype = torch.bfloat16 if has_bf16(model.device) else torch.float32
    square = torch.ones(2 * [8192 if model.device.type == "cuda" else 2048], dtype=dtype, device=model.device)
    rate = 2 * len(square) ** 3 / timed(lambda: (square @ square)[0, 0].item(), 7)[0]
    return operations / rate, rate / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", help="a span model with a Hub encoder and a memory (default: the starter)")
    parser.add_argument("--sentences", type=int, default=300, help="size of the random sample")
    parser.add_argument("--repeats", type=int, default=3, help="rounds, of which each call's best counts")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    quiet_libraries()
    model, corpus = load(arguments.model), list(read_sentences(arguments.corpus))
    plain = load(arguments.model)
    plain.embedder.encoder.precision = None
    sample = random.Random(arguments.seed).sample(corpus, min(arguments.sentences, len(corpus)))
    one = [next(sentence for sentence in corpus if len(sentence.words) == 20 and len(sentence.frames) == 4)]
    predicates = sum(len(sentence.frames) for sentence in sample)
    device = torch.cuda.get_device_name() if model.device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    floor, rate = floor_seconds(model, sample)
    print(f"{device}, {rate:.0f} GFLOP/s; {len(sample)} sentences, {predicates} annotated predicates")
    print(f"{'':40}{'predicates/s':>14}{'one sentence, ms':>18}{'F1':>8}")
    print(f"{'arithmetic floor':40}{predicates / floor:14.1f}{1000 * floor_seconds(model, one)[0]:18.0f}")
    scored = {
        "label_words": on_words(model),
        "label_words, no memory": on_words(model, memory=False),
        "label_words, ten times the memory": on_words(with_larger_memory(model, 10)),
        "label_words, plain fp32, exact search": patch.dict(search.INDEXED_FROM, cpu=math.inf)(on_words(plain)),
        "label_words, finding predicates": on_words(model, given=False),
        "label_words, encoder's output given": without_encoder(model, sample + one),
    }
    precision = chosen_precision(model.config.precision, model.device, model.embedder.encoder.size)
    others = baselines(model, precision)
    with TemporaryDirectory() as scratch:
        calls = others | scored | on_text(model, Path(scratch))
        rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in calls}
        results = {}
        # The calls take turns, so that a machine whose speed drifts treats them alike.
        for _ in range(arguments.repeats):
            for name, call in calls.items():
                seconds, results[name] = timed(partial(call, sample), 1)
                rounds[name].append((seconds, timed(partial(call, one), 5)[0]))
    times = {name: tuple(map(min, zip(*own, strict=True))) for name, own in rounds.items()}
    for name, (seconds, latency) in times.items():
        f1 = f"{score(sample, results[name]).f1:.2f}" if name in scored else ""
        print(f"{name:40}{predicates / seconds:14.1f}{1000 * latency:18.0f}{f1:>8}")
    print(f"\nlabel_words in {precision} is so many times as fast as:")
    for name in others:
        print(f"{name:40}{times[name][0] / times['label_words'][0]:14.1f}")


if __name__ == "__main__":
    main()
