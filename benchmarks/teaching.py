"""How lessons carry over: python benchmarks/teaching.py MASC EWT_DEV [--model M] [--half choosing|reporting]

Each lemma is taught a few of its frames and scored on its other sentences. Settings were chosen on one half of the
lemmas, and the other half is for reporting. `--speed` times teaching and labelling instead.
"""

import argparse
import random
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from conventions import BOUNDARY_CHANGES, ROLE_CHANGES, Edit, under

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from modeling_pnma import Frame, PnmaModel, Sentence, load
from modeling_pnma.correcting.review import one_frame
from modeling_pnma.correcting.teaching import obstacle

# A lemma takes part with so many frames, and is scored on at most so many, or "be" would decide every figure.
LEAST_FRAMES, MOST_SCORED = 10, 60
TIMED_LESSONS = 200


@dataclass
class Use:
    """One word of the corpus: its annotation as a sentence of its own, and the model's answers before any lesson."""

    gold: Sentence
    given: Frame | None  # when it is told that the word is a predicate
    found: bool

    @property
    def word(self) -> int:
        return [*self.gold.predicates, *self.gold.non_predicates][0]


def spans(frame: Frame) -> set[tuple[str, tuple[int, int]]]:
    return {(argument.role, argument.words) for argument in frame.arguments}


def share(part: int, whole: int) -> str:
    return f"{100 * part / max(whole, 1):.1f}% of {whole}"


def f1(gold: Sequence[Sentence], frames: Sequence[Frame]) -> float:
    return score(gold, [replace(s, frames=[frame]) for s, frame in zip(gold, frames, strict=True)]).f1


class Benchmark:
    def __init__(self, model: PnmaModel, corpus: list[Sentence], half: int, count: int, draws: int) -> None:
        self.model, self.count, self.draws = model, count, draws
        by_lemma, self.nouns = defaultdict(list), defaultdict(list)
        found = model.label_sentences(corpus, find_predicates=True)
        for gold, given, own in zip(corpus, model.label_sentences(corpus), found, strict=True):
            for frame, said in zip(gold.frames, given.frames, strict=True):
                use = Use(one_frame(gold, frame, frame.predicate), said, frame.predicate in own.predicates)
                if obstacle(use.gold, model.config.roles) is None:
                    by_lemma[frame.lemma].append(use)
            for at, word in enumerate(gold.words):
                if word.islower() and at not in [*gold.predicates, *own.predicates]:
                    self.nouns[word].append(Use(one_frame(gold, None, at), None, False))
        self.lemmas, self.nouns = (
            {
                name: uses
                for name, uses in sorted(kind.items())
                if len(uses) >= LEAST_FRAMES and zlib.crc32(name.encode()) % 2 == half
            }
            for kind in (by_lemma, self.nouns)
        )

    def split(self, uses: list[Use], teachable: Callable[[Use], bool], draw: int) -> tuple[list[Use], list[Use]]:
        """Lessons from different sentences, and uses from the other sentences."""
        shuffled = random.Random(draw).sample(uses, len(uses))
        lessons = dict(list({tuple(use.gold.words): use for use in shuffled if teachable(use)}.items())[: self.count])
        return list(lessons.values()), [use for use in shuffled if tuple(use.gold.words) not in lessons][:MOST_SCORED]

    def taught(self, lessons: list[Sentence], others: Iterable[Sentence], find: bool = False) -> list[Sentence]:
        ids = self.model.teach(lessons)
        labelled = list(self.model.label_sentences(others, find_predicates=find))
        self.model.forget(ids)
        return labelled

    def convention(self, edit: Edit, chosen: bool) -> Counter[str]:
        """With `chosen` every lesson shows the change. Otherwise they are drawn at random, and at least one does."""

        def shows(use: Use) -> bool:
            return spans(under(edit, use.gold).frames[0]) != spans(use.gold.frames[0])

        counts: Counter[str] = Counter()
        for draw in range(self.draws):
            lessons, others = [], []
            for uses in self.lemmas.values():
                own, rest = self.split(uses, shows if chosen else lambda _: True, draw)
                if sum(map(shows, own)) >= (self.count if chosen else 1):
                    lessons, others = lessons + own, others + rest
            gold = [under(edit, use.gold) for use in others]
            labelled = self.taught([under(edit, use.gold) for use in lessons], gold)
            for use, sentence, result in zip(others, gold, labelled, strict=True):
                new, before, after = map(spans, (*sentence.frames, use.given, *result.frames))
                for argument in use.gold.frames[0].arguments:
                    changed = (argument.role, argument.words) not in new
                    wanted = edit(use.gold, use.gold.frames[0], argument) if changed else argument
                    right = (
                        (wanted.role, wanted.words) in after if wanted else argument.words not in dict(after).values()
                    )
                    kind, was_right = "changed" if changed else "other", (argument.role, argument.words) in before
                    counts.update({kind: 1, f"{kind} after": right})
                    counts.update({f"{kind} before": was_right, f"{kind} both": was_right and right})
                for name, found in (("before", before), ("after", after)):
                    counts.update({f"hits {name}": 2 * len(found & new), f"spans {name}": len(found) + len(new)})
        return counts

    def conventions(self, edits: dict[str, Edit], chosen: bool) -> Iterator[str]:
        """ "Followed" counts the changed arguments that the model had right under the old convention."""
        results = {name: self.convention(edit, chosen) for name, edit in edits.items()}
        for name, c in (results | {"all of these": sum(results.values(), Counter())}).items():
            before, after = (100 * c[f"hits {when}"] / max(c[f"spans {when}"], 1) for when in ("before", "after"))
            yield (
                f"{name}: followed {share(c['changed both'], c['changed before'])} "
                f"(with the model's own errors {share(c['changed after'], c['changed'])}), "
                f"others kept {share(c['other both'], c['other before'])}, F1 {before:.1f} to {after:.1f}"
            )

    def senses(self, kind: str) -> str:
        """Teaches uses of one sense: under a "new" name, as "no predicate", or those that the model has "mistaken"."""

        def lesson_of(use: Use) -> Sentence:
            (frame,) = use.gold.frames
            name = f"{frame.lemma}.99" if kind == "new" else frame.roleset
            return one_frame(use.gold, None if kind == "no predicate" else replace(frame, roleset=name), use.word)

        def answer(sentence: Sentence, word: int) -> str | bool | None:
            frame = next((frame for frame in sentence.frames if frame.predicate == word), None)
            return frame is not None if kind == "no predicate" else frame.roleset

        def sense(use: Use) -> str:
            return use.gold.frames[0].roleset

        def right(use: Use) -> bool:
            return use.found if kind == "no predicate" else use.given.roleset == sense(use)

        counts: Counter[str] = Counter()
        for draw, rank in ((draw, rank) for draw in range(self.draws) for rank in range(4)):
            lessons, like, unlike = [], [], []
            for uses in self.lemmas.values():
                for name, _ in Counter(map(sense, uses)).most_common()[rank : rank + 1]:
                    same = [use for use in uses if sense(use) == name]
                    own, rest = self.split(same, lambda use: kind != "mistaken" or not right(use), draw)
                    if len(own) == self.count:
                        others = self.split([use for use in uses if sense(use) != name], lambda _: False, draw)[1]
                        lessons, like, unlike = lessons + own, like + rest, unlike + others
            labelled = self.taught(
                list(map(lesson_of, lessons)), [u.gold for u in like + unlike], kind == "no predicate"
            )
            for number, (use, result) in enumerate(zip(like + unlike, labelled, strict=True)):
                group, wanted = ("like", lesson_of(use)) if number < len(like) else ("unlike", use.gold)
                if group == "unlike" and not right(use):
                    wanted = one_frame(use.gold, use.given if kind != "no predicate" else None, use.word)
                for name in [group, f"{group} and {'known' if right(use) else 'wrong'}"]:
                    counts.update({name: 1, f"{name} right": answer(result, use.word) == answer(wanted, use.word)})
        names = ("like", "like and wrong", "unlike", "unlike and known")
        like, wrong, unlike, known = (share(counts[f"{name} right"], counts[name]) for name in names)
        return f"followed {like} ({wrong} that were wrong), other senses kept {unlike} ({known} that were right)"

    def new_predicates(self) -> str:
        """Teaches that a noun is a predicate. Its like uses are nouns too, and the others have another POS tag."""
        counts: Counter[str] = Counter()

        def is_noun(use: Use) -> bool:
            return use.gold.pos[use.word].startswith("NN")

        for draw in range(self.draws):
            splits = [
                pair for uses in self.nouns.values() if len((pair := self.split(uses, is_noun, draw))[0]) == self.count
            ]
            lessons = [one_frame(use.gold, Frame(use.word), use.word) for own, _ in splits for use in own]
            others = [use for _, rest in splits for use in rest]
            for use, result in zip(others, self.taught(lessons, [use.gold for use in others], True), strict=True):
                name = "like" if is_noun(use) else "unlike"
                counts.update({name: 1, f"{name} right": (use.word in result.predicates) == is_noun(use)})
        like, unlike = (share(counts[f"{name} right"], counts[name]) for name in ("like", "unlike"))
        return f"followed {like}, other uses kept {unlike}"

    def mistakes(self, draw: int, only_mistakes: bool = True) -> tuple[list[Sentence], list[Use]]:
        def teachable(use: Use) -> bool:
            return not only_mistakes or spans(use.given) != spans(use.gold.frames[0])

        splits = [self.split(uses, teachable, draw) for uses in self.lemmas.values()]
        return [use.gold for own, _ in splits for use in own], [use for _, rest in splits for use in rest]

    def ordinary(self, only_mistakes: bool, other_corpus: list[Sentence]) -> str:
        gold, before, after, elsewhere = [], [], [], []
        for draw in range(self.draws):
            lessons, others = self.mistakes(draw, only_mistakes)
            labelled = self.taught(lessons, [*(use.gold for use in others), *other_corpus])
            gold += [use.gold for use in others]
            before += [use.given for use in others]
            after += [sentence.frames[0] for sentence in labelled[: len(others)]]
            elsewhere.append(score(other_corpus, labelled[len(others) :]).f1)
        untaught = score(other_corpus, self.model.label_sentences(other_corpus)).f1
        return (
            f"{len(lessons)} lessons, F1 on other sentences {f1(gold, before):.2f} to {f1(gold, after):.2f}, "
            f"on the other corpus {untaught:.2f} to {sum(elsewhere) / self.draws:.2f}"
        )


def review(model: PnmaModel, corpus: list[Sentence]) -> Iterator[str]:
    """An error is a missed or a spurious argument. Long frames have more, so the tenth's arguments are counted too."""
    gold = {(tuple(sentence.words), frame.predicate): spans(frame) for sentence in corpus for frame in sentence.frames}
    rows = []
    for doubt in model.review(corpus):
        right, said = gold[tuple(doubt.sentence.words), doubt.predicate], spans(doubt.sentence.frames[0])
        suggested = {(argument.role, argument.words) for argument in doubt.suggestions}
        rows.append((len(right ^ said), right != said, len(right), len(right - said), len((right - said) & suggested)))
    errors, wrong, arguments, missed, suggested = (sum(column) for column in zip(*rows, strict=True))
    top = [sum(column) for column in zip(*rows[: len(rows) // 10], strict=True)]
    yield f"its first tenth holds {share(top[0], errors)} errors, and {share(top[1], wrong)} wrong frames"
    yield f"it holds {share(top[2], arguments)} arguments, and suggests {share(top[4], top[3])} that it misses"
    yield f"the whole list suggests {share(suggested, missed)} missed arguments"


def speed(model: PnmaModel, benchmark: Benchmark, corpus: list[Sentence]) -> Iterator[str]:
    """The lessons change a role and a boundary of the commonest lemmas, so that many frames are edited."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def labelling() -> float:
        return seconds(lambda: list(model.label_sentences(corpus, find_predicates=True)))

    commonest = sorted(benchmark.lemmas.values(), key=len, reverse=True)
    lessons = [use.gold for uses in commonest for use in benchmark.split(uses, lambda _: True, 0)[0]][:TIMED_LESSONS]
    for edit in (ROLE_CHANGES["ARG1 becomes ARG5"], BOUNDARY_CHANGES["all lose their article"]):
        lessons = [under(edit, lesson) for lesson in lessons]
    untaught = model.lessons
    yield f"teaching {len(lessons)} lessons: {seconds(lambda: model.teach(lessons)):.1f} s"
    taught, times = model.lessons, []
    for model.lessons in (untaught, taught) * 3:
        times.append(labelling())
    yield f"labelling, the best of three: {min(times[::2]):.2f} s without them, {min(times[1::2]):.2f} s with them"


def report(benchmark: Benchmark, other_corpus: list[Sentence]) -> Iterator[str]:
    yield f"Ordinary mistakes: {benchmark.ordinary(True, other_corpus)}"
    yield f"Ordinary frames: {benchmark.ordinary(False, other_corpus)}"
    yield "\nSenses and predicates"
    yield from (f"{kind}: {benchmark.senses(kind)}" for kind in ("new", "mistaken", "no predicate"))
    yield f"predicate: {benchmark.new_predicates()}"
    for chosen in (True, False):
        for title, edits in (("Roles", ROLE_CHANGES), ("Boundaries", BOUNDARY_CHANGES)):
            yield f"\n{title}, from lessons {'that each show the change' if chosen else 'drawn at random'}"
            yield from benchmark.conventions(edits, chosen)


def remember_embeddings(model: PnmaModel) -> None:
    """Makes the model embed each sentence once, however often it is labelled."""
    embed, known = model.embedder.forward, {}

    def remembered(sentences: Sequence[Sentence], _: None = None) -> tuple[torch.Tensor, ...]:
        if new := [sentence for sentence in sentences if tuple(sentence.words) not in known]:
            parts = (vectors.split([len(sentence.words) for sentence in new]) for vectors in embed(new))
            known.update({tuple(sentence.words): own for sentence, *own in zip(new, *parts, strict=True)})
        return tuple(map(torch.cat, zip(*(known[tuple(sentence.words)] for sentence in sentences), strict=True)))

    model.embedder.forward = remembered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="with POS tags")
    parser.add_argument("other_corpus", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--half", choices=["choosing", "reporting"], default="reporting")
    parser.add_argument("--lessons", type=int, default=5, help="for each lemma")
    parser.add_argument("--draws", type=int, default=2, help="how often the lessons are drawn")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    model, corpus, other_corpus = (
        load(arguments.model),
        *map(list, map(read_sentences, (arguments.corpus, arguments.other_corpus))),
    )
    if not arguments.speed:
        remember_embeddings(model)
    benchmark = Benchmark(model, corpus, arguments.half == "reporting", arguments.lessons, arguments.draws)
    for line in speed(model, benchmark, other_corpus) if arguments.speed else report(benchmark, other_corpus):
        print(line, flush=True)
    if not arguments.speed:
        print("\nReview", *review(model, corpus), sep="\n")


if __name__ == "__main__":
    main()
