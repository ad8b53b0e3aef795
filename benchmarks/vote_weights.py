"""How much development data the memory's vote weights need: fitted to samples of one half, scored on the other."""

import argparse
import random
from pathlib import Path
from statistics import mean

import torch
from documents import halves

from dataset_scripts.scoring import score
from modeling_pnma import load
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.memory.arguments import VoteWeights
from modeling_pnma.training.argument_memory import candidate_spans, fit_vote_weights, gather_evidence, revised_sentences
from modeling_pnma.training.splits import argument_count


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--dev", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=8)
    arguments = parser.parse_args()
    quiet_libraries()
    model, (first, second) = load(arguments.model), halves(arguments.dev)
    memory = model.memory
    candidates = [list(candidate_spans(model, memory, half)) for half in (first, second)]
    evidence = [gather_evidence(memory, half) for half in candidates]

    def f1(weights: torch.Tensor) -> float:
        memory.vote_weights.copy_(weights)
        return score(second, revised_sentences(memory, second, candidates[1], evidence[1], model.config.least_score)).f1

    print(f"the model's weights: {f1(memory.vote_weights):.2f}; no votes: {f1(torch.tensor(VoteWeights())):.2f}")
    print("sentences  arguments  worst   mean")
    for size in (8, 32, 100, 200, 400, 800):
        samples = [random.Random(seed).sample(range(len(first)), size) for seed in range(arguments.samples)]
        masks = [torch.isin(torch.arange(len(first)), torch.tensor(sample)) for sample in samples]
        scores = [f1(fit_vote_weights(memory, evidence[0], candidates[0], mask)) for mask in masks]
        count = mean(argument_count([first[n] for n in sample]) for sample in samples)
        print(f"{size:9}  {count:9.0f}  {min(scores):.2f}  {mean(scores):.2f}", flush=True)


if __name__ == "__main__":
    main()
