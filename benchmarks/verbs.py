"""How well the AllenNLP predictor finds verbs, against Penn Treebank tags: python benchmarks/verbs.py CORPUS"""

import argparse

from dataset_scripts import read_sentences
from modeling_pnma import load
from modeling_pnma.cli.models import quiet_libraries
from modeling_pnma.predicates.verbs import verb_frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", help="default: the starter")
    arguments = parser.parse_args()
    quiet_libraries()
    model, corpus = load(arguments.model), list(read_sentences(arguments.corpus))
    # AllenNLP's predictor labelled verbs, auxiliaries and modals.
    gold = {(n, at) for n, s in enumerate(corpus) for at, tag in enumerate(s.pos) if tag.startswith(("VB", "MD"))}
    labelled = model.label_words([sentence.words for sentence in corpus])
    verbs = [verb_frames(sentence, model.vocabulary.lexicon) for sentence in labelled]
    print(f"{len(gold):,} words are tagged as verbs\n{'':16}{'precision':>10}{'recall':>8}{'F1':>8}")
    for name, sentences in {"all predicates": labelled, "verbs only": verbs}.items():
        found = {(number, at) for number, sentence in enumerate(sentences) for at in sentence.predicates}
        right = 100 * len(found & gold)
        print(f"{name:16}{right / len(found):10.1f}{right / len(gold):8.1f}{2 * right / (len(found) + len(gold)):8.1f}")


if __name__ == "__main__":
    main()
