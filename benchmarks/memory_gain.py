"""What the default memory gains over its base. It adapts on one half of the development data and scores the other."""

import argparse
from functools import partial
from pathlib import Path

import torch
from accelerate import Accelerator
from documents import halves, only

from dataset_scripts import write_sentences
from dataset_scripts.scoring.bootstrap import paired_bootstrap
from modeling_pnma import PnmaModel, Sentence, load
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.embedding.layout import Layout
from modeling_pnma.labelling import label_batch
from modeling_pnma.memory.arguments import VoteWeights
from modeling_pnma.training import argument_memory
from modeling_pnma.training.cache import RowCache
from modeling_pnma.training.calibration import calibrate
from modeling_pnma.training.features import cache_features, shared_features
from modeling_pnma.training.memory_phase import memory_splits, run_memory_phase
from modeling_pnma.training.recipe import AdaptRecipe
from modeling_pnma.training.run import Job, Run
from modeling_pnma.training.state_memory import cache_states, tagging_phase

RARE = 5
# The vote weights whose evidence each ablation leaves out.
ABLATIONS = {
    "only the lemma's entries vote": ["global_vote", "nearest_distance"],
    "only entries of any lemma vote": ["lemma_vote"],
    "nobody votes": ["lemma_vote", "global_vote", "nearest_distance"],
}


def control(job: Job, base: str) -> PnmaModel:
    """The base with its classifier and CRF trained for as many more epochs as the memory gets, and no memory."""
    start = load(base).requires_grad_(False)

    def work(run: Run) -> None:
        model, sentences = run.model, [s for s in run.splits.train if s.frames]
        states, dev_states = cache_states(run, sentences), cache_states(run, run.splits.dev)
        tagger = model.tagger.requires_grad_()

        def emissions(cached: RowCache, numbers: list[int], layout: Layout) -> torch.Tensor:
            return tagger.classifier(layout.pad(cached(numbers).float()))

        run.learn(
            tagging_phase(run, sentences, tagger, partial(emissions, states), partial(emissions, dev_states), [tagger])
        )
        chosen = calibrate(model, run.splits.dev, shared_features(run, run.splits.dev))
        model.config.temperature, model.config.least_score = chosen
        run.finish(model.record)

    Run(job, AdaptRecipe(learning_rate=4e-4, weight_decay=0), memory_splits(job, start), start).carry_out(work)
    return load(job.output)


@torch.no_grad()
def ablations(model: PnmaModel, both: tuple[list[Sentence], ...], layers: list) -> dict[str, list[Sentence]]:
    memory, results = model.memory, {}
    candidates = [
        list(argument_memory.candidate_spans(model, memory, *half)) for half in zip(both, layers, strict=True)
    ]
    evidence = [argument_memory.gather_evidence(memory, half) for half in candidates]
    for name, left_out in ABLATIONS.items():
        kinds = torch.tensor([VoteWeights._fields.index(weight) for weight in left_out], device=model.device)
        kept = [[part.index_fill(2, kinds, 0) for part in half] for half in evidence]
        memory.vote_weights.copy_(argument_memory.fit_vote_weights(memory, kept[0], candidates[0]))
        results[name] = argument_memory.revised_sentences(
            memory, both[1], candidates[1], kept[1], model.config.least_score
        )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="the base")
    parser.add_argument("--train", nargs="+", required=True)
    parser.add_argument("--extra", nargs="+", default=[])
    parser.add_argument("--dev", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a folder for the adapted models")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--control", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    quiet_libraries()
    both, base = halves(arguments.dev), load(arguments.model)
    arguments.output.mkdir(parents=True, exist_ok=True)
    with (first := arguments.output / "first-half.jsonl").open("w", encoding="utf-8") as stream:
        write_sentences(both[0], "jsonl", stream)

    def job(name: str) -> Job:
        files = {"train": arguments.train, "extra": arguments.extra, "dev": [str(first)]}
        return Job(**files, cache=arguments.cache, output=arguments.output / name, new_memory=True)

    for seed in range(arguments.seeds):
        run_memory_phase(job(f"seed-{seed}"), {"seed": seed}, arguments.model)
    layers, gold = [cache_features(Accelerator(), base.embedder, half, arguments.cache) for half in both], both[1]
    totals = base.vocabulary.lexicon.totals
    rare = [{frame.predicate for frame in s.frames if totals[frame.roleset] <= RARE} for s in gold]

    def labelled(model: PnmaModel, memory: bool) -> list[Sentence]:
        return label_batch(model, [(s, s.predicates) for s in gold], use_memory=memory, layers=layers[1])

    def report(name: str, system: list[Sentence]) -> None:
        print(f"{name}\n  all: {paired_bootstrap(gold, system, without).summary()}")
        print(
            f"  rare: {paired_bootstrap(*(only(side, rare) for side in (gold, system, without))).summary()}", flush=True
        )

    without = labelled(base, False)
    print(f"{sum(len(s.frames) for s in gold)} predicates, {sum(map(len, rare))} with rare rolesets")
    for seed in range(arguments.seeds):
        report(f"seed {seed}", labelled(load(job(f"seed-{seed}").output), True))
    for name, system in ablations(load(job("seed-0").output), both, layers).items():
        report(name, system)
    if arguments.control:
        report("control", labelled(control(job("control"), arguments.model), False))


if __name__ == "__main__":
    main()
