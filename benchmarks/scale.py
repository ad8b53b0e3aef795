"""Time and memory along one long stream of sentences: python benchmarks/scale.py CORPUS"""

import argparse
import resource
import time
from dataclasses import replace
from itertools import cycle, islice

from dataset_scripts import read_sentences
from modeling_pnma import load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="read round and round; each sentence gains a word that was never seen before")
    parser.add_argument("--model", help="default: the starter")
    parser.add_argument("--sentences", type=int, default=100_000)
    arguments = parser.parse_args()
    model, corpus = load(arguments.model), list(read_sentences(arguments.corpus))
    numbered = enumerate(islice(cycle(corpus), arguments.sentences))
    stream = (replace(s, words=[*s.words, str(number)], lemmas=None, pos=None) for number, s in numbered)
    start, predicates = time.perf_counter(), 0
    print(f"{'sentences':>10}{'predicates':>12}{'seconds':>9}{'peak GB':>9}")
    for done, sentence in enumerate(model.label_sentences(stream), start=1):
        predicates += len(sentence.frames)
        if done % (arguments.sentences // 5) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts in kB
            print(f"{done:10}{predicates:12}{time.perf_counter() - start:9.0f}{peak:9.2f}", flush=True)


if __name__ == "__main__":
    main()
