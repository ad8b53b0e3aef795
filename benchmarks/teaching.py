"""What teaching does to taught and untaught sentences: python benchmarks/teaching.py MODEL EWT_DEV FRAME_EXAMPLES"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from documents import halves, only

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from dataset_scripts.scoring.bootstrap import paired_bootstrap
from modeling_pnma import PnmaModel, Sentence, load
from modeling_pnma.memory.teaching import obstacle

TAUGHT_SENTENCES, ROLESETS = 200, 350


def halves_of_examples(path: Path, roles: list[str]) -> tuple[list[Sentence], list[Sentence]]:
    by_roleset, sampler = defaultdict(list), random.Random(1)
    for example in read_sentences(path):
        if all(argument.role in roles for argument in example.frames[0].arguments):
            by_roleset[example.frames[0].roleset].append(example)
    chosen = sampler.sample([examples for examples in by_roleset.values() if len(examples) > 1], ROLESETS)
    shuffled = [sampler.sample(examples, len(examples)) for examples in chosen]
    return [e for examples in shuffled for e in examples[::2]], [e for examples in shuffled for e in examples[1::2]]


def compare(model: PnmaModel, lessons: list[Sentence], others: list[Sentence], check_taught: bool) -> None:
    def errors() -> int:
        result = score(lessons, model.label_sentences(lessons))
        return result.gold + result.predicted - 2 * result.correct

    others = [sentence for sentence in others if all(sentence.words != lesson.words for lesson in lessons)]
    before, errors_before = list(model.label_sentences(others)), check_taught and errors()
    ids = model.teach(lessons)
    after = list(model.label_sentences(others))
    if check_taught:
        print(f"errors on the {len(lessons)} taught sentences: {errors_before} before, {errors()} after")
    model.forget(ids)
    lemmas = {frame.lemma for lesson in lessons for frame in lesson.frames}
    for name, same in (("all untaught", (False, True)), ("taught lemmas", (True,)), ("other lemmas", (False,))):
        kept = [{frame.predicate for frame in s.frames if (frame.lemma in lemmas) in same} for s in others]
        parts = [only(side, kept) for side in (others, after, before)]
        if any(kept):
            print(f"{name}, {sum(map(len, kept))} predicates: {paired_bootstrap(*parts).summary()}", flush=True)


def teachable(model: PnmaModel, sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if obstacle(model.scheme, sentence) is None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("examples", type=Path)
    arguments = parser.parse_args()
    model, half = load(arguments.model), halves(arguments.corpus)[1]
    random.Random(0).shuffle(half)
    compare(model, teachable(model, half)[:TAUGHT_SENTENCES], half, check_taught=True)
    lessons, others = halves_of_examples(arguments.examples, model.config.roles)
    print(f"frame examples, {len(lessons)} offered")
    compare(model, teachable(model, lessons), others, check_taught=False)


if __name__ == "__main__":
    main()
