"""Turning annotated sentences into lessons."""

from collections.abc import Iterable, Sequence

import torch

from ..errors import PnmaError
from ..frames import expressible
from ..records import Sentence
from ..roles.scores import RoleScores
from ..roles.tagger import Tagger
from ..roles.tags import TagScheme
from .lessons import Entries, Lesson, Lessons, TaughtFrame
from .store import sentence_id


@torch.no_grad()
def add_lessons(
    lessons: Lessons, sentences: Sequence[Sentence], batches: Iterable[RoleScores], tagger: Tagger, store_text: bool
) -> list[str]:
    """Adds all of the sentences or, if one is refused, none, and returns their ids. `batches` has their scores."""
    for number, sentence in enumerate(sentences, start=1):
        if cause := obstacle(tagger.scheme, sentence):
            raise PnmaError(f"{sentence.place(number)}: {cause}")
    entries, lemmas = {}, {}
    for scores in batches:
        rows = map(scores.layout.rows, (scores.inputs, tagger.decoder.marginals(scores.emissions, scores.layout)))
        for (number, frame), lemma, inputs, marginals in zip(scores.frames, scores.lemmas, *rows, strict=True):
            entries[number, frame.predicate] = (inputs, marginals)
            lemmas[number, frame.predicate] = lemma
    ids = [sentence_id(sentence.words) for sentence in sentences]
    for number, (id, sentence) in enumerate(zip(ids, sentences, strict=True)):
        length = len(sentence.words)
        taught = [
            TaughtFrame(f.predicate, f.roleset, f.lemma, lemmas[number, f.predicate], tagger.scheme.encode(f, length))
            for f in sentence.frames
        ]
        lesson = Lesson(id, sentence.coverage == "full", taught, list(sentence.words) if store_text else None)
        lessons.add(lesson, [Entries.of(*entries[number, frame.predicate], frame.tags) for frame in taught])
    return ids


def obstacle(scheme: TagScheme, sentence: Sentence) -> str | None:
    """Why the sentence cannot be taught."""
    if sentence.coverage == "none":
        return "the sentence is not annotated"
    for frame in sentence.frames:
        for argument in frame.arguments:
            if argument.role == "V" or argument.role not in scheme.roles:
                return f"the model has no role {argument.role}, and only training can add one"
            if not 0 <= argument.words[0] < argument.words[1] <= len(sentence.words):
                return f"{argument.role} covers {list(argument.words)}, which is no range of the sentence's words"
        if len(expressible(frame, sentence.style)) < len(frame.arguments):
            return f"arguments of predicate {frame.predicate} overlap each other or the predicate"
        once = [tag for tag in scheme.encode(frame, len(sentence.words)) if tag in scheme.unique]
        if len(set(once)) < len(once):
            return (
                f"predicate {frame.predicate} has a numbered role twice; call its later part C-ARG0, C-ARG1 and so on"
            )
    return None
