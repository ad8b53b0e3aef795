"""A predicate with its arguments. Word ranges count from 0 and exclude their end."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Style = Literal["spans", "heads"]
Coverage = Literal["full", "partial", "none"]

OUTSIDE = "O"
VERB = "V"
NUMBERED_ROLE = re.compile(r"A(RG)?\d")


@dataclass(slots=True)
class Argument:
    """A role over a range of words. A head argument is a range of one word."""

    role: str
    words: tuple[int, int]
    score: float | None = None
    description: str | None = None
    # The sentence that holds the argument fills in these three.
    text: str = field(default="", compare=False)
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)
    # The position of the argument's head word, where it is known.
    head: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "text": self.text,
            "words": list(self.words),
            "head": self.head,
            "start": self.start,
            "end": self.end,
            "score": self.score,
            "description": self.description,
        }


@dataclass(slots=True)
class Frame:
    """One predicate and its arguments. `V` is never among the arguments; `C-V` can be."""

    predicate: int
    roleset: str | None = None
    arguments: list[Argument] = field(default_factory=list)
    score: float | None = None
    lemma: str | None = None
    # The range of `V` where it is more than the predicate's own word ("take off" in CoNLL-2005).
    predicate_words: tuple[int, int] | None = None
    # The probability of the sense. `score` is the probability that the word is a predicate.
    roleset_score: float | None = None
    # Whether the roleset was made up for a word that the lexicon does not know.
    guessed: bool = False

    @property
    def verb_range(self) -> tuple[int, int]:
        return self.predicate_words or (self.predicate, self.predicate + 1)

    def to_dict(self) -> dict[str, Any]:
        return {
            "predicate": self.predicate,
            "predicate_words": list(self.verb_range),
            "lemma": self.lemma,
            "roleset": self.roleset,
            "roleset_score": self.roleset_score,
            "guessed": self.guessed,
            "score": self.score,
            "arguments": [argument.to_dict() for argument in self.arguments],
        }


def tagged_verb(frame: Frame) -> tuple[int, int]:
    """The range of V in tags. It always opens on the predicate, although a corpus may put it elsewhere."""
    first, stop = frame.verb_range
    return frame.predicate, stop if first <= frame.predicate < stop else frame.predicate + 1


def expressible(frame: Frame, style: Style) -> list[Argument]:
    """The arguments that one tag per word can hold. Of two that overlap, the earlier, then the longer, stays."""
    taken = set(range(*tagged_verb(frame))) if style == "spans" else set()
    kept = []
    for argument in sorted(frame.arguments, key=lambda argument: (argument.words[0], -argument.words[1])):
        if taken.isdisjoint(words := range(*argument.words)):
            taken.update(words)
            kept.append(argument)
    return kept


def likeliest_compatible(arguments: Iterable[Argument], style: Style) -> list[Argument]:
    """Of competing arguments the likeliest that neither overlap nor, among spans, repeat a numbered role."""
    kept: list[Argument] = []
    for argument in sorted(arguments, key=lambda argument: -(argument.score or 0)):
        (first, stop), is_unique = argument.words, style == "spans" and NUMBERED_ROLE.fullmatch(argument.role)
        if not any((k.words[0] < stop and first < k.words[1]) or (is_unique and k.role == argument.role) for k in kept):
            kept.append(argument)
    return sorted(kept, key=lambda argument: argument.words)


def bio_tags(frame: Frame, length: int) -> list[str]:
    """One tag for each of a sentence's `length` words."""
    tags = [OUTSIDE] * length
    spans = [(argument.role, argument.words) for argument in expressible(frame, "spans")]
    for role, (first, stop) in [("V", tagged_verb(frame)), *spans]:
        tags[first:stop] = [f"B-{role}"] + [f"I-{role}"] * (stop - first - 1)
    return tags
