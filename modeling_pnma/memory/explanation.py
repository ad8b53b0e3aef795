"""The stored examples behind each argument."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..frames import Argument
from ..records import Sentence
from .readings import Reading, read_frames
from .search import MISSING
from .store import UNLABELLED, digest_id, sentence_id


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


def explain(model: Any, sentences: list[Sentence], corpus: Iterable[Sentence], count: int) -> list[list[Explanation]]:
    found: list[list[Explanation]] = [[] for _ in sentences]
    for reading in read_frames(model, sentences):
        sentence = sentences[reading.sentence]
        base = sentence.with_frames([reading.base], sentence.style).frames[0].arguments
        for argument in reading.given.arguments:
            first, stop = argument.words
            others = [other for other in base if other.words[0] < stop and first < other.words[1]]
            changed = all((other.role, other.words) != (argument.role, argument.words) for other in others)
            examples = [*_taught(model, reading, first, count), *_neighbours(model, reading, argument, count)]
            found[reading.sentence].append(Explanation(reading.given.predicate, argument, changed, others, examples))
    _fill_in_words([example for own in found for explanation in own for example in explanation.examples], model, corpus)
    return [sorted(own, key=lambda explanation: explanation.predicate) for own in found]


def _neighbours(model: Any, reading: Reading, argument: Argument, count: int) -> Iterator[Example]:
    """Those that weigh most, nearest first."""
    if (found := reading.neighbourhood) is not None:
        memory, row = model.memory, found.row_of(argument.words)
        shown = found.weights[row].argsort(descending=True, stable=True)[:count].sort().values
        columns = (tensor[row, shown].tolist() for tensor in (found.entries, found.distances, found.weights))
        for entry, distance, weight in zip(*columns, strict=True):
            if entry != MISSING:
                tag, *place = (int(t[entry]) for t in (memory.tags, memory.predicates, memory.words, memory.stops))
                name, id = (
                    None if tag == UNLABELLED else model.scheme.names[tag],
                    digest_id(int(memory.sentences[entry])),
                )
                yield Example(name, distance, weight, False, id, place[0], place[1], place[2])


def _taught(model: Any, reading: Reading, word: int, count: int) -> Iterator[Example]:
    if (topic := model.lessons.topics.get(reading.topic)) is not None:
        times_trained = model.vocabulary.lexicon.lemma_totals[reading.topic]
        weights, distances = (row[0] for row in topic.weights(reading.inputs[word, None], times_trained))
        for entry in distances.argsort()[:count].tolist():
            if weights[entry] >= 0.001:
                tag, (id, predicate, at) = model.scheme.names[topic.tags[entry]], topic.places[entry]
                yield Example(tag, float(distances[entry]), float(weights[entry]), True, id, predicate, at, at + 1)


def _fill_in_words(examples: list[Example], model: Any, corpus: Iterable[Sentence]) -> None:
    wanted = {example.sentence for example in examples}
    texts = {lesson.id: lesson.words for lesson in model.lessons if lesson.words} | model.texts
    texts |= {id: sentence.words for sentence in corpus if (id := sentence_id(sentence.words)) in wanted}
    for example in examples:
        example.words = texts.get(example.sentence)
