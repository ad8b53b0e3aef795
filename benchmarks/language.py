"""Measures how many sentences of each corpus the language check takes for foreign, for models of several languages.

    python benchmarks/language.py data/ewt/ewt-dev.gold_conll data/up/de-up-dev.conllu --languages en de

Each sentence is checked alone, and then in paragraphs of five. With --terse it first loses its capitals, which show a
name, and the function words of the first language, as a headline or a search query would.
"""

import argparse
from pathlib import Path

from dataset_scripts import read_sentences
from modeling_pnma.text.language import foreign_sentences, language_profile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--languages", nargs="+", default=["en"], help="the models' languages")
    parser.add_argument("--terse", action="store_true")
    arguments = parser.parse_args()
    print(f"{'':28}{'sentences':>10}" + "".join(f"{code:>9}{'in fives':>9}" for code in arguments.languages))
    for path in arguments.files:
        corpus = [" ".join(sentence.words) for sentence in read_sentences(path)]
        if arguments.terse:
            own = language_profile(arguments.languages[0]).own
            corpus = [" ".join(word for word in text.lower().split() if word not in own) for text in corpus]
        counts = [
            sum(sum(foreign_sentences(corpus[start : start + size], code)) for start in range(0, len(corpus), size))
            for code in arguments.languages
            for size in (1, 5)
        ]
        print(f"{path.name:28}{len(corpus):10}" + "".join(f"{count / len(corpus):9.2%}" for count in counts))


if __name__ == "__main__":
    main()
