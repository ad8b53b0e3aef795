"""Rewriting annotated sentences in styles that corpora lack, with their frames kept right."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ..frames import Argument, Frame
from ..records import Sentence
from ..text.spelling import plain_word

_FINAL_MARKS = frozenset(".!?")
_ARTICLES = frozenset({"a", "an", "the"})
_QUOTED_ROLES = ("ARG1", "ARG1-DSP")


def restyled(sentence: Sentence, share: float, generator: random.Random) -> Sentence:
    """With probability `share`, the sentence in lower case, without its final mark, both, or like a headline.

    Quotations are too rare for that share, so one that can be interrupted is so every second time.
    """
    if generator.random() < 0.5:
        sentence = interrupted_quotation(sentence, generator)
    if generator.random() >= share:
        return sentence
    style, words = generator.choice(("lower", "open", "lower and open", "headline")), sentence.words
    dropped = {len(words) - 1} if style != "lower" and words[-1] in _FINAL_MARKS else set()
    if style == "headline":
        dropped |= {at for at, word in enumerate(words) if word.lower() in _ARTICLES}
    kept = [at for at in range(len(words)) if at not in dropped.difference(sentence.predicates)]
    sentence = rearranged(sentence, kept) if kept else sentence
    return sentence if style == "open" else replace(sentence, words=[plain_word(w).lower() for w in sentence.words])


def rearranged(sentence: Sentence, order: Sequence[int]) -> Sentence:
    """The sentence made of the words at the given positions. An argument that is cut apart goes on as `C-`."""
    places = {old: new for new, old in enumerate(order)}

    def parts(argument: Argument) -> list[Argument]:
        own = sorted(places[old] for old in range(*argument.words) if old in places)
        runs = [[place for _, place in run] for _, run in groupby(enumerate(own), lambda pair: pair[1] - pair[0])]
        roles = [argument.role] + [f"C-{argument.role.removeprefix('C-')}"] * len(runs)
        head = None if argument.head is None or len(runs) > 1 else places.get(argument.head)
        return [Argument(role, (run[0], run[-1] + 1), head=head) for role, run in zip(roles, runs, strict=False)]

    def moved(frame: Frame) -> Frame:
        verb = parts(Argument("V", frame.verb_range))[0].words if frame.predicate_words else None
        arguments = sorted((part for one in frame.arguments for part in parts(one)), key=lambda part: part.words)
        return replace(frame, predicate=places[frame.predicate], predicate_words=verb, arguments=arguments)

    words, lemmas, pos = (c and [c[old] for old in order] for c in (sentence.words, sentence.lemmas, sentence.pos))
    frames = sorted(map(moved, sentence.frames), key=lambda frame: frame.predicate)
    others = sorted(places[old] for old in sentence.non_predicates if old in places)
    return Sentence(words or [], frames, sentence.style, sentence.coverage, lemmas, pos, non_predicates=others)


def _quotation_marks(sentence: Sentence) -> list[int]:
    """Where the marks are, in a sentence that begins with a quotation and has its roles on spans."""
    if sentence.style != "spans" or plain_word(sentence.words[0]) != '"':
        return []
    return [at for at, word in enumerate(sentence.words) if plain_word(word) == '"']


def _quoted(frame: Frame, closing: int) -> Argument | None:
    """The argument that is the sentence's opening quotation, if the predicate comes after that."""
    whole = (a for a in frame.arguments if a.words[0] <= 1 and closing - 1 <= a.words[1] <= closing + 1)
    return next((a for a in whole if a.role in _QUOTED_ROLES and frame.predicate > closing), None)


def interrupted_quotation(sentence: Sentence, generator: random.Random) -> Sentence:
    """Turns `" A , B , " she said .` into `" A , " she said , " B . "`. Any other sentence stays as it is."""
    marks, words = _quotation_marks(sentence), sentence.words
    if len(marks) != 2 or words[marks[1] - 1] != "," or words[-1] not in _FINAL_MARKS:
        return sentence
    closing, last = marks[1], len(words) - 1
    reporting = {frame.predicate: quoted for frame in sentence.frames if (quoted := _quoted(frame, closing))}
    others = [a.words for f in sentence.frames for a in f.arguments if a is not reporting.get(f.predicate)]
    commas = [at for at in range(2, closing - 2) if words[at] == "," and not any(a <= at < b for a, b in others)]
    if not reporting or not commas:
        return sentence
    cut = generator.choice(commas)

    def halved(frame: Frame) -> Frame:
        if frame.predicate not in reporting:
            return frame
        halves = [Argument("ARG1", (1, cut)), Argument("C-ARG1", (cut + 1, closing - 1))]
        return replace(frame, arguments=halves + [a for a in frame.arguments if a is not reporting[frame.predicate]])

    first, clause, second = range(cut + 1), range(closing, last), range(cut + 1, closing - 1)
    order = [*first, *clause, closing - 1, 0, *second, last, closing]
    return rearranged(replace(sentence, frames=list(map(halved, sentence.frames))), order)


def with_whole_quotation(sentence: Sentence) -> Sentence:
    """Adds the second half of an interrupted quotation to a frame that has only the first, as models give it."""
    marks, words = _quotation_marks(sentence), sentence.words
    if len(marks) < 3 or words[marks[2] - 1] not in (",", ";"):
        return sentence
    first, stop = marks[2] + 1, marks[3] if len(marks) > 3 else len(words)
    stop -= words[stop - 1] in (*_FINAL_MARKS, ",")

    def completed(frame: Frame) -> Frame:
        quoted = _quoted(frame, marks[1])
        if not quoted or not frame.predicate < first < stop:
            return frame
        halves = [Argument("ARG1", (1, marks[1] - (words[marks[1] - 1] == ","))), Argument("C-ARG1", (first, stop))]
        between = [a for a in frame.arguments if a is not quoted and a.words[1] <= first]
        return replace(frame, arguments=[halves[0], *between, halves[1]])

    return replace(sentence, frames=list(map(completed, sentence.frames)))
