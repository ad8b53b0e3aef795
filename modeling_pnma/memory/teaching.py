"""Turning annotated sentences into lessons, and plain ones into entries of the memory."""

from collections.abc import Iterable
from typing import Any

import torch

from ..errors import PnmaError
from ..frames import expressible
from ..labelling import check_requests, proposition_states
from ..records import Sentence
from .lessons import Entries, Lesson, TaughtFrame
from .store import UNLABELLED, sentence_id, state_entries


@torch.no_grad()
def teach(model: Any, sentences: Iterable[Sentence], store_text: bool) -> list[str]:
    """Teaches all of the sentences or, if one is refused, none. Returns their ids."""
    sentences = list(sentences)
    check_requests(model, sentences)
    for number, sentence in enumerate(sentences, start=1):
        if cause := obstacle(model, sentence):
            raise PnmaError(f"{sentence.place(number)}: {cause}")
    entries, topics = {}, {}
    for batch in proposition_states(model.eval(), sentences):
        emissions, head = model.emissions(batch.states, batch.layout)
        rows = map(batch.layout.rows, (batch.inputs, head.decoder.marginals(emissions, batch.layout)))
        for (number, frame), topic, inputs, beliefs in zip(batch.frames, batch.topics, *rows, strict=True):
            entries[number, frame.predicate] = (inputs, beliefs)
            topics[number, frame.predicate] = topic
    ids = [sentence_id(sentence.words) for sentence in sentences]
    for number, (id, sentence) in enumerate(zip(ids, sentences, strict=True)):
        length = len(sentence.words)
        taught = [
            TaughtFrame(f.predicate, f.roleset, f.lemma, topics[number, f.predicate], model.scheme.encode(f, length))
            for f in sentence.frames
        ]
        lesson = Lesson(id, sentence.coverage == "full", taught, list(sentence.words) if store_text else None)
        model.lessons.add(lesson, [Entries.of(*entries[number, frame.predicate], frame.tags) for frame in taught])
    return ids


@torch.no_grad()
def add_unlabelled(model: Any, sentences: Iterable[Sentence]) -> int:
    """The model finds the predicates. As large a share of their words' states is kept as of the training corpus's."""
    if model.memory is None or model.config.memory_kind != "states":
        raise PnmaError("only the paper's memory takes unlabelled text: make one with adapt.py --memory-kind states")
    found = list(model.label_sentences(sentences, find_predicates=True, memory=False))
    share, generator = model.config.memory_fraction, torch.Generator().manual_seed(len(model.memory))
    parts = []
    for batch in proposition_states(model, found):
        for (number, frame), states in zip(batch.frames, batch.layout.rows(batch.states), strict=True):
            words = (torch.rand(len(states), generator=generator) < share).nonzero()[:, 0]
            tags, predicates = torch.full_like(words, UNLABELLED), torch.full_like(words, frame.predicate)
            parts.append(state_entries(found[number].words, states[words], tags, predicates, words))
    if parts:
        model.memory = model.memory.with_entries(**{name: torch.cat([p[name] for p in parts]) for name in parts[0]})
    return sum(len(part["tags"]) for part in parts)


def obstacle(model: Any, sentence: Sentence) -> str | None:
    """Why the sentence cannot be taught."""
    if sentence.coverage == "none":
        return "the sentence is not annotated"
    for frame in sentence.frames:
        for argument in frame.arguments:
            if argument.role not in model.config.roles:
                return f"the model has no role {argument.role}, and only training can add one"
            if not 0 <= argument.words[0] < argument.words[1] <= len(sentence.words):
                return f"{argument.role} covers {list(argument.words)}, which is no range of the sentence's words"
        if len(expressible(frame, sentence.style)) < len(frame.arguments):
            return f"arguments of predicate {frame.predicate} overlap each other or the predicate"
        once = [tag for tag in model.scheme.encode(frame, len(sentence.words)) if tag in model.scheme.unique]
        if len(set(once)) < len(once):
            return (
                f"predicate {frame.predicate} has a numbered role twice; call its later part C-ARG0, C-ARG1 and so on"
            )
    return None
