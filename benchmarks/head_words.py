"""How often a model's head word agrees with the dependencies on gold spans, and what share of the time it takes."""

import argparse
import copy
import time

import torch

import modeling_pnma
from dataset_scripts import read_sentences
from dataset_scripts.scoring.counts import percent
from dataset_scripts.trees import read_trees
from modeling_pnma.labelling import embedding_batches
from modeling_pnma.roles.head_words import mark_head_words


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spans", help="a corpus with roles on spans")
    parser.add_argument("dependencies", help="its sentences in CoNLL-U or CoNLL-2009")
    parser.add_argument("--model", default="starter")
    arguments = parser.parse_args()
    model, trees = modeling_pnma.load(arguments.model, device="cpu"), read_trees([arguments.dependencies])
    gold = [s for s in read_sentences([arguments.spans]) if s.frames and tuple(s.words) in trees]

    outcomes: dict[str, list[bool]] = {"all spans": [], "several words": [], "several roots": []}
    spent = 0.0
    for numbers in embedding_batches(gold, range(len(gold)), model.device):
        sentences = [copy.deepcopy(gold[number]) for number in numbers]
        words, _ = model.embedder(sentences)
        began = time.process_time()
        mark_head_words(model.head_word_scorer, words, sentences, [sentence.frames for sentence in sentences])
        spent += time.process_time() - began
        for sentence in sentences:
            tree = trees[tuple(sentence.words)]
            for argument in (argument for frame in sentence.frames for argument in frame.arguments):
                span = range(*argument.words)
                roots = sum(tree.parents[word] not in span for word in span)
                for kind, applies in zip(outcomes, (True, len(span) > 1, roots > 1), strict=True):
                    outcomes[kind] += [argument.head == tree.head(*argument.words)] * applies
    for kind, own in outcomes.items():
        print(f"{kind}: {percent(sum(own), len(own)):.2f}% of {len(own):,}")

    began = time.process_time()
    list(model.label_sentences(gold))
    print(f"head words take {100 * spent / (time.process_time() - began):.2f}% of labelling's processor time")


if __name__ == "__main__":
    main()
