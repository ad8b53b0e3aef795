"""Why an argument has its role, or a frame lacks one: the stored examples behind the answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import PurePath
from typing import Any

from ..errors import PnmaError
from ..frames import NUMBERED_ROLE, VERB, Argument, Frame
from ..predicates.finder import lemma_of
from ..predicates.lexicon import Lexicon
from ..records import Sentence
from ..roles.tags import TagScheme
from ..text.spelling import plain_word
from ..views.glosses import argument_gloss, plain_role
from .comparison import Comparison
from .lessons.by_lemma import TaughtArgument
from .lessons.collection import Lessons
from .search import MISSING
from .store import UNLABELLED, digest_id, sentence_id
from .texts import PublicTexts, StoredText
from .trained import TrainedMemory

# An excerpt keeps the words that are at most this far from the predicate or from an end of the argument.
_EXCERPT_REACH = 7
# A candidate that is less likely than this is not worth naming.
_NEGLIGIBLE = 0.01


@dataclass
class Example:
    """A stored argument or word under one predicate."""

    tag: str | None  # of its first word; None if it came from unlabelled text
    distance: float
    weight: float  # its share of the vote
    taught: bool
    sentence: str  # the id of its sentence
    predicate: int
    word: int
    stop: int
    words: list[str] | None = None  # the sentence, where its text is at hand
    source: str | None = None  # the corpus or file that the words are from

    @property
    def role(self) -> str | None:
        """The tag without its `B-` or `I-`."""
        return self.tag and self.tag.removeprefix("B-").removeprefix("I-")

    @property
    def excerpt(self) -> str | None:
        """The sentence with the example and its predicate in brackets, shortened if it is long."""
        if self.words is None:
            return None
        shown: list[str] = []
        for at, word in enumerate(map(plain_word, self.words)):
            if min(abs(at - place) for place in (self.word, self.stop - 1, self.predicate)) <= _EXCERPT_REACH:
                word = f"[V: {word}]" if at == self.predicate else word
                shown.append(f"[{self.role or '?'}: " * (at == self.word) + word + "]" * (at == self.stop - 1))
            elif shown[-1:] != ["…"]:
                shown.append("…")
        return " ".join(shown)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"role": self.role, "excerpt": self.excerpt}


@dataclass
class Explanation:
    """The examples behind one argument."""

    predicate: int
    argument: Argument
    # Whether the model gives another answer without its memory, and the roles that it then gives these words.
    changed: bool
    without_memory: list[Argument]
    examples: list[Example]
    by_lessons: bool = False  # whether the change comes from lessons, and not from the trained memory

    def to_dict(self) -> dict[str, Any]:
        return {
            "predicate": self.predicate,
            "argument": self.argument.to_dict(),
            "changed": self.changed,
            "by_lessons": self.by_lessons,
            "without_memory": [argument.to_dict() for argument in self.without_memory],
            "examples": [example.to_dict() for example in self.examples],
        }


@dataclass
class MissingRole:
    """Why a frame has no argument with some role."""

    predicate: int
    role: str
    description: str | None  # what the role means in the frame's roleset, or else in general
    in_roleset: bool | None  # None for a modifier, and for a roleset that the model has no description of
    threshold: float  # the probability that an argument needs
    candidate: Argument | None = None  # the likeliest words, with their probability as the score
    rivals: list[Argument] = field(default_factory=list)  # the frame's arguments that hold some of those words
    # The examples that are nearest to the candidate, and the nearest of those that have this role under this lemma.
    examples: list[Example] = field(default_factory=list)
    role_examples: list[Example] = field(default_factory=list)
    # For a role that only lessons have, how often this lemma's lessons give it. No words have a probability for it.
    taught: int | None = None

    @property
    def is_remote(self) -> bool:
        """Whether no words came near the role."""
        return self.candidate is None or (self.candidate.score or 0) < _NEGLIGIBLE

    @property
    def reason(self) -> str:
        """The explanation in a sentence."""
        if self.taught:
            return "Only lessons give this role, and those on this lemma do not reach these words."
        if self.taught == 0:
            return "Only lessons give this role, and none of those is on this lemma."
        if self.candidate is None or self.is_remote:
            return f"No words have a probability of even {_NEGLIGIBLE} for it."
        score = self.candidate.score or 0
        side = "below" if score < self.threshold else "not below"
        against = f", {side} the threshold of {self.threshold:.2f}" if self.threshold else ""
        reason = f'The best candidate, "{self.candidate.text}", has probability {score:.2f}{against}.'
        if self.rivals:
            rivals = " and ".join(f'{rival.role} "{rival.text}"' for rival in self.rivals)
            return f"{reason} It lost to {rivals}."
        return reason if score < self.threshold else f"{reason} The likeliest whole frame, or a lesson, leaves it out."

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "candidate": self.candidate and self.candidate.to_dict(),
            "rivals": [rival.to_dict() for rival in self.rivals],
            "examples": [example.to_dict() for example in self.examples],
            "role_examples": [example.to_dict() for example in self.role_examples],
            "reason": self.reason,
        }


@dataclass
class Explainer:
    """Finds the examples behind an argument, among the lessons and in the trained memory."""

    scheme: TagScheme
    memory: TrainedMemory | None
    lessons: Lessons
    lexicon: Lexicon
    count: int  # of examples from each of the two

    def explain(self, sentences: Sequence[Sentence], comparisons: Iterable[Comparison]) -> list[list[Explanation]]:
        """For each sentence, one explanation for each argument, in the order of the predicates."""
        found: list[list[Explanation]] = [[] for _ in sentences]
        for frame in comparisons:
            sentence = sentences[frame.sentence]
            base = sentence.with_frames([frame.base], sentence.style).frames[0].arguments
            for argument in frame.given.arguments:
                others = overlapping(base, argument)
                changed, taught = not _is_among(argument, others), frame.lemma in self.lessons.by_lemma
                by_lessons = changed and taught and not _is_among(argument, frame.adapted.arguments)
                examples = self._examples(frame, argument)
                found[frame.sentence].append(
                    Explanation(frame.given.predicate, argument, changed, others, examples, by_lessons)
                )
        return [sorted(own, key=lambda explanation: explanation.predicate) for own in found]

    def missing_roles(
        self, sentences: Sequence[Sentence], role: str | None, threshold: float
    ) -> list[list[MissingRole]]:
        """For each sentence, where its frames lack `role`, or for None a numbered role of their rolesets."""
        roles = [name for name in dict.fromkeys(self.scheme.roles) if name and name != VERB]
        known = dict.fromkeys([*roles, *self.lessons.roles()])
        given = {argument.role for s in sentences for frame in s.frames for argument in frame.arguments}
        if role is not None and role not in known and role not in given:
            shown = ", ".join(name for name in known if not name.startswith(("C-", "R-")))
            raise PnmaError(f"the model has no role {role}; it has {shown}")
        wanted = list(filter(NUMBERED_ROLE.fullmatch, roles)) if role is None else [role]
        absent = [[self._missing(s, f, name, threshold) for f in s.frames for name in wanted] for s in sentences]
        return [[one for one in own if one and (role or one.in_roleset)] for own in absent]

    def _missing(self, sentence: Sentence, frame: Frame, role: str, threshold: float) -> MissingRole | None:
        if any(argument.role == role for argument in frame.arguments):
            return None
        described = self.lexicon.descriptions.get(frame.roleset or "", {})
        in_roleset = plain_role(role) in described if described and NUMBERED_ROLE.fullmatch(role) else None
        gloss = argument_gloss(Argument(role, (0, 0), description=described.get(plain_role(role))))
        missing = MissingRole(frame.predicate, role, None if in_roleset is False else gloss, in_roleset, threshold)
        if role not in self.scheme.roles:
            missing.taught = self.lessons.roles(lemma_of(frame, sentence))[role]
        return missing

    def add_examples(self, missing: Sequence[Sequence[MissingRole]], comparisons: Iterable[Comparison]) -> None:
        """Gives the missing roles their examples. The compared frames have the candidates as their arguments."""
        for frame in comparisons:
            for one in missing[frame.sentence]:
                if one.predicate == frame.given.predicate and one.candidate is not None:
                    one.examples = self._examples(frame, one.candidate)
                    one.role_examples = list(self._with_role(frame, one.candidate))

    def _with_role(self, frame: Comparison, candidate: Argument) -> Iterator[Example]:
        """The lemma's entries that have the role which the candidate did not get, nearest first."""
        if self.memory is None or (found := frame.neighbourhood) is None:
            return
        row = found.row_of(candidate.words)
        nearest = self.memory.entries_with_tag(found.queries[row], frame.lemma, self.scheme.opening(candidate.role))
        weights = dict(zip(found.entries[row].tolist(), found.weights[row].tolist(), strict=True))
        for entry, distance in zip(*(column[: self.count].tolist() for column in nearest), strict=True):
            yield self._entry(entry, distance, weights.get(entry, 0.0))

    def _examples(self, frame: Comparison, argument: Argument) -> list[Example]:
        return [*self._taught(frame, argument), *self._stored(frame, argument)]

    def _stored(self, frame: Comparison, argument: Argument) -> Iterator[Example]:
        """The neighbours that weigh most, nearest first."""
        if (found := frame.neighbourhood) is None:
            return
        row = found.row_of(argument.words)
        shown = found.weights[row].argsort(descending=True, stable=True)[: self.count].sort().values
        columns = (tensor[row, shown].tolist() for tensor in (found.entries, found.distances, found.weights))
        yield from (self._entry(*neighbour) for neighbour in zip(*columns, strict=True) if neighbour[0] != MISSING)

    def _entry(self, entry: int, distance: float, weight: float) -> Example:
        assert self.memory is not None
        store = self.memory.store
        columns = (store.tags, store.sentences, store.predicates, store.words, store.stops)
        tag, digest, predicate, first, stop = (int(column[entry]) for column in columns)
        name = None if tag == UNLABELLED else self.scheme.names[tag]
        return Example(name, distance, weight, False, digest_id(digest), predicate, first, stop)

    def _taught(self, frame: Comparison, argument: Argument) -> Iterator[Example]:
        """The lemma's taught arguments that are most like this one, one for each frame. Weights say only how much."""
        if (taught := self.lessons.by_lemma.get(frame.lemma)) is None:
            return
        nearest: dict[tuple[str, int], TaughtArgument] = {}
        for one in taught.nearest(frame.vectors, frame.inputs, argument):
            nearest.setdefault((one.lesson, one.predicate), one)
        for distance, weight, id, predicate, span in list(nearest.values())[: self.count]:
            yield Example(self.scheme.opening_name(span.role), distance, weight, True, id, predicate, *span[1:])


def _is_among(argument: Argument, others: Iterable[Argument]) -> bool:
    return any((other.role, other.words) == (argument.role, argument.words) for other in others)


def overlapping(arguments: Iterable[Argument], argument: Argument) -> list[Argument]:
    """The arguments that share a word with this one."""
    first, stop = argument.words
    return [other for other in arguments if other.words[0] < stop and first < other.words[1]]


def fill_in_words(
    examples: Sequence[Example], private: Mapping[str, list[str]], public: PublicTexts, corpus: Iterable[Sentence]
) -> None:
    """Gives each example the words of its sentence, from the user's copy of the corpus or from the stored texts."""
    wanted = {example.sentence for example in examples}
    read = {
        id: StoredText(sentence.words, PurePath(sentence.place(0)).name if sentence.origin else None)
        for sentence in corpus
        if (id := sentence_id(sentence.words)) in wanted
    }
    for example in examples:
        own = StoredText(private[example.sentence]) if example.sentence in private else None
        if text := read.get(example.sentence) or own or public.by_id.get(example.sentence):
            example.words, example.source = list(text.words), text.source
