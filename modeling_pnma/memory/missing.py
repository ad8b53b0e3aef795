"""The words that came closest to a role which a frame lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch

from ..frames import Argument
from ..records import Sentence
from ..roles.scores import RoleScores
from ..roles.spans import Spans
from ..roles.tagger import Tagger
from .explanation import MissingRole, overlapping
from .trained import TrainedMemory


@torch.no_grad()
def find_candidates(
    missing: Sequence[Sequence[MissingRole]],
    sentences: Sequence[Sentence],
    batches: Iterable[RoleScores],
    base: Tagger,
    memory: TrainedMemory | None,
    temperature: float,
) -> None:
    """Gives each sentence's missing roles their likeliest words, and the arguments that hold those words now."""
    for scores in batches:
        asked = [
            (row, sentences[number], one)
            for row, (number, frame) in enumerate(scores.frames)
            for one in missing[number]
            if one.predicate == frame.predicate and one.taught is None
        ]
        if not asked:
            continue
        tagger, emissions = (base, scores.emissions) if memory is None else memory.tag_scores(scores, base)
        decoded = base.spans(scores, temperature) if memory is None else memory.spans(scores, base, temperature)
        rows, tags = decoded.rows.new_tensor([(row, base.scheme.opening(one.role)) for row, _, one in asked]).unbind(1)
        others = tagger.decoder.spans_for_tags(emissions, scores.layout, temperature, rows, tags)
        for (row, sentence, one), tag in zip(asked, tags.tolist(), strict=True):
            # Where the decoder chose the same words, the memory has had its say on their probability.
            chances = _probabilities(others, row, tag) | _probabilities(decoded, row, tag)
            words = max(chances, key=chances.__getitem__)
            if chances[words] > 0:
                text, (start, end) = sentence.text_of(*words), sentence.characters_of(*words)
                one.candidate = Argument(one.role, words, round(chances[words], 4), one.description, text, start, end)
                frame = sentence.frames[sentence.predicates.index(one.predicate)]
                one.rivals = overlapping(frame.arguments, one.candidate)


def _probabilities(spans: Spans, row: int, tag: int) -> dict[tuple[int, int], float]:
    """For each span of one proposition, the probability that it opens with the tag."""
    own = spans.rows == row
    places = zip(spans.firsts[own].tolist(), spans.stops[own].tolist(), strict=True)
    return dict(zip(places, spans.scores[own, tag].clamp(max=0).exp().tolist(), strict=True))


def with_candidates(missing: Sequence[Sequence[MissingRole]], sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences with the candidates in place of their arguments."""
    return [
        sentence.with_frames(
            [
                replace(frame, arguments=[m.candidate for m in own if m.candidate and m.predicate == frame.predicate])
                for frame in sentence.frames
            ],
            sentence.style,
        )
        for own, sentence in zip(missing, sentences, strict=True)
    ]
