"""The stored examples behind each argument."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ..frames import Argument
from ..records import Sentence
from ..roles.tags import TagScheme
from .comparison import Comparison
from .lessons import Lessons
from .search import MISSING
from .store import UNLABELLED, Store, digest_id, sentence_id


@dataclass
class Example:
    """A stored argument or word under one predicate."""

    tag: str | None  # of its first word; None if it came from unlabelled text
    distance: float
    weight: float
    taught: bool
    sentence: str  # the id of its sentence
    predicate: int
    word: int
    stop: int
    words: list[str] | None = None  # the sentence, where its text is at hand


@dataclass
class Explanation:
    predicate: int
    argument: Argument
    # Whether the model gives another answer without its memory, and the roles that it then gives these words.
    changed: bool
    without_memory: list[Argument]
    examples: list[Example]

    def to_dict(self) -> dict[str, Any]:
        return {
            "predicate": self.predicate,
            "argument": self.argument.to_dict(),
            "changed": self.changed,
            "without_memory": [argument.to_dict() for argument in self.without_memory],
            "examples": [asdict(example) for example in self.examples],
        }


@dataclass
class Explainer:
    """Finds the examples behind an argument, among the lessons and in the trained memory's store."""

    scheme: TagScheme
    store: Store | None
    lessons: Lessons
    training_counts: Counter[str]  # how often training saw each lemma
    count: int  # of examples from each of the two

    def explain(self, sentences: Sequence[Sentence], comparisons: Iterable[Comparison]) -> list[list[Explanation]]:
        """For each sentence, one explanation for each argument, in the order of the predicates."""
        found: list[list[Explanation]] = [[] for _ in sentences]
        for frame in comparisons:
            sentence = sentences[frame.sentence]
            base = sentence.with_frames([frame.base], sentence.style).frames[0].arguments
            for argument in frame.given.arguments:
                first, stop = argument.words
                others = [other for other in base if other.words[0] < stop and first < other.words[1]]
                changed = all((other.role, other.words) != (argument.role, argument.words) for other in others)
                examples = [*self._taught(frame, first), *self._stored(frame, argument)]
                found[frame.sentence].append(Explanation(frame.given.predicate, argument, changed, others, examples))
        return [sorted(own, key=lambda explanation: explanation.predicate) for own in found]

    def _stored(self, frame: Comparison, argument: Argument) -> Iterator[Example]:
        """The neighbours that weigh most, nearest first."""
        if (found := frame.neighbourhood) is None or (store := self.store) is None:
            return
        row = found.row_of(argument.words)
        shown = found.weights[row].argsort(descending=True, stable=True)[: self.count].sort().values
        columns = (tensor[row, shown].tolist() for tensor in (found.entries, found.distances, found.weights))
        for entry, distance, weight in zip(*columns, strict=True):
            if entry != MISSING:
                tag, digest, predicate, first, stop = (
                    int(column[entry])
                    for column in (store.tags, store.sentences, store.predicates, store.words, store.stops)
                )
                name = None if tag == UNLABELLED else self.scheme.names[tag]
                yield Example(name, distance, weight, False, digest_id(digest), predicate, first, stop)

    def _taught(self, frame: Comparison, word: int) -> Iterator[Example]:
        if (taught := self.lessons.by_lemma.get(frame.lemma)) is None:
            return
        weights, distances = (
            row[0] for row in taught.weights(frame.inputs[word, None], self.training_counts[frame.lemma])
        )
        for entry in distances.argsort()[: self.count].tolist():
            if weights[entry] >= 0.001:
                tag, (id, predicate, at) = self.scheme.names[taught.tags[entry]], taught.places[entry]
                yield Example(tag, float(distances[entry]), float(weights[entry]), True, id, predicate, at, at + 1)


def fill_in_words(
    explanations: list[list[Explanation]], texts: Mapping[str, list[str]], corpus: Iterable[Sentence]
) -> None:
    """Gives each example the words of its sentence, from the stored `texts` or the user's copy of the corpus."""
    examples = [example for own in explanations for explanation in own for example in explanation.examples]
    wanted = {example.sentence for example in examples}
    read = {id: sentence.words for sentence in corpus if (id := sentence_id(sentence.words)) in wanted}
    for example in examples:
        example.words = read.get(example.sentence) or texts.get(example.sentence)
