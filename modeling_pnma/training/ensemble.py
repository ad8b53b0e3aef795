"""Labelling with several models together, to make data for self-training."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch

from ..errors import PnmaError
from ..frames import VERB, Argument, Frame, likeliest_compatible
from ..labelling import OnRefusal, accepted_requests, embedding_batches, labelled_sentence, refuse
from ..model import PnmaModel
from ..records import Sentence
from ..roles.scores import RoleScores

# A span that a model finds less likely than this counts as impossible for that model.
_LEAST_PROBABILITY = 0.02
# The mean probability that an argument needs. It gave the best F1 on EWT's development split.
_THRESHOLD = 0.4


def check_ensemble(models: Sequence[PnmaModel]) -> None:
    """Refuses models that cannot label text together."""
    if models[0].predicate_finder is None:
        raise PnmaError("the first model must find the predicates, and this one was trained without that")
    if len({model.config.style for model in models}) > 1:
        raise PnmaError("some of the models put roles on spans and some on heads")


@torch.no_grad()
def pseudo_labels(
    models: Sequence[PnmaModel], sentences: Sequence[Sentence], on_refusal: OnRefusal | None = None
) -> list[Sentence]:
    """Labels sentences: the first model finds predicates and senses, and all vote on the arguments.

    A sense that is only a guess is left out, and so is a sentence that is refused or has a notice. Lessons are unused.
    """
    style, labelled = models[0].config.style, {}
    accepted = accepted_requests(models[0], enumerate(((s, None) for s in sentences), start=1), on_refusal)
    wanted = [number - 1 for number, (sentence, _) in accepted.items() if sentence.words]
    for numbers in embedding_batches(sentences, wanted, models[0].device):
        members = [sentences[number] for number in numbers]
        first = models[0](members, decode=False)
        predicates = [[frame.predicate for frame in frames] for frames in first.frames]
        means: dict[tuple[int, int], dict[tuple[str, int, int], float]] = defaultdict(lambda: defaultdict(float))
        for model in models:
            for scores in (first if model is models[0] else model(members, predicates, decode=False)).scores:
                for proposition, argument, probability in _candidates(model, scores):
                    means[proposition][argument] += probability / len(models)
        for member, (number, frames) in enumerate(zip(numbers, first.frames, strict=True)):
            voted = [_voted(frame, means[member, frame.predicate], models[0]) for frame in frames]
            if isinstance(result := labelled_sentence((sentences[number], None), voted, style), PnmaError):
                refuse(sentences[number].place(number + 1), result, on_refusal)
            else:
                labelled[number] = result
    return [labelled[number] for number in sorted(labelled)]


def _candidates(model: PnmaModel, scores: RoleScores) -> Iterator[tuple[tuple[int, int], tuple[str, int, int], float]]:
    """Each possible argument's sentence and predicate, its role and range, and its probability."""
    if model.memory is not None and model.uses_memory():
        spans = model.memory.candidates(scores, model.tagger, model.config.temperature, _LEAST_PROBABILITY)
    else:
        decoder = model.tagger.decoder
        spans = decoder.candidates(scores.emissions, scores.layout, model.config.temperature, _LEAST_PROBABILITY)
    at, tags = (spans.scores > math.log(_LEAST_PROBABILITY)).nonzero(as_tuple=True)
    columns = (spans.rows[at], spans.firsts[at], spans.stops[at], tags, spans.scores[at, tags].exp())
    for row, first, stop, tag, probability in zip(*(column.tolist() for column in columns), strict=True):
        number, frame = scores.frames[row]
        if (role := model.scheme.roles[tag]) and role != VERB:
            yield (number, frame.predicate), (role, first, stop), probability


def _voted(frame: Frame, means: dict[tuple[str, int, int], float], model: PnmaModel) -> Frame:
    likely = [Argument(role, (first, stop), round(p, 4)) for (role, first, stop), p in means.items() if p >= _THRESHOLD]
    arguments = likeliest_compatible(likely, model.config.style)
    return Frame(frame.predicate, None if frame.guessed else frame.roleset, arguments, frame.score, frame.lemma)
