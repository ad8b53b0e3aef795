"""The routes that look into the model's answers: explanations, the most doubtful frames, and a word's senses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fastapi import APIRouter

from ..correcting.review import Doubt, most_doubtful
from ..frames import Argument, Frame
from ..model import PnmaModel
from ..predicates.lexicon import lexicon_key
from ..records import Sentence
from ..views.glosses import argument_gloss
from . import schemas
from .exchange import Answer, answer, ignore_refusal, sentences_from_records
from .worker import Work, Worker


def inspect_routes(worker: Worker) -> APIRouter:
    """The routes that read the model and leave it as it is."""
    routes, model = APIRouter(tags=["Inspecting"]), worker.model

    @routes.post("/explain", response_model=schemas.Explanations)
    async def explain_arguments(request: schemas.ExplainRequest) -> Answer:
        """For sentences as `/label` returned them, the stored examples behind each argument."""
        work = _explain(worker, request.sentences, lambda part: model.explain(part, examples=request.examples))
        return await answer(worker, work)

    @routes.post("/explain/missing", response_model=schemas.MissingRoles)
    async def explain_missing_roles(request: schemas.MissingRequest) -> Answer:
        """For sentences as `/label` returned them, why their frames lack a role."""
        role, examples = request.role, request.examples
        work = _explain(worker, request.sentences, lambda part: model.explain_missing(part, role, examples=examples))
        return await answer(worker, work)

    @routes.post("/review", response_model=schemas.Doubts)
    async def review(request: schemas.ReviewRequest) -> Answer:
        """Labels records, and lists the frames that are not taught yet, with the most doubtful first."""
        return await answer(worker, _review(worker, request))

    @routes.post("/senses", response_model=schemas.Senses)
    async def list_senses(request: schemas.SensesRequest) -> Answer:
        """The rolesets that a word can have, the most frequent first."""
        return Answer({"senses": await worker.call(lambda: _senses(model, request.word))})

    return routes


def _explain(
    worker: Worker, records: list[Any], explain: Callable[[list[Sentence]], Iterable[Sequence[Any]]]
) -> Work[dict[str, Any]]:
    results: list[list[dict[str, Any]]] = []
    for part in worker.slices(sentences_from_records(records)):
        results += ([one.to_dict() for one in own] for own in explain(part))
        yield None
    return {"results": results, "credits": worker.model.public_texts.credits}


def _review(worker: Worker, request: schemas.ReviewRequest) -> Work[dict[str, Any]]:
    doubts: list[Doubt] = []
    for part in worker.slices(sentences_from_records(request.sentences)):
        found = worker.model.review(part, request.limit, on_refusal=ignore_refusal)
        doubts = most_doubtful([*doubts, *found], request.limit)
        yield None
    return {"doubts": [doubt.to_dict() for doubt in doubts]}


def _senses(model: PnmaModel, word: str) -> list[dict[str, Any]]:
    lexicon, senses = model.vocabulary.lexicon, []
    rolesets = lexicon.rolesets(lexicon_key(word)) if lexicon.first_sense else {}
    for roleset in sorted(rolesets, key=lambda name: (-lexicon.totals[name], name)):
        frame = Frame(0, roleset, [Argument(role, (0, 0)) for role in model.config.roles])
        lexicon.describe(frame)
        meanings = {argument.role: argument_gloss(argument) for argument in frame.arguments if argument.description}
        senses.append({"roleset": roleset, "roles": meanings})
    return senses
