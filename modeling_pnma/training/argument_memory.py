"""The second phase of the default memory: learning keys for arguments, and how far to trust their votes."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from dataset_scripts.scoring import Score, score

from ..embedding.layout import Layout
from ..frames import Frame
from ..labelling import LayerSource, embedding_batches, role_scores
from ..memory.arguments import ArgumentMemory, VoteWeights, argument_inputs, argument_queries
from ..memory.search import train_lists
from ..memory.store import Store, lemma_digest, sentence_digest
from ..model import PnmaModel
from ..predicates.finder import sense_of
from ..predicates.lexicon import lexicon_key
from ..records import Sentence
from ..roles.spans import Spans
from .cache import RowCache, joined_rows
from .calibration import with_frames
from .features import shared_features
from .loop import Phase
from .processes import on_main, say
from .recipe import AdaptRecipe
from .run import Run
from .splits import argument_count

# So many arguments in a row of a batch have the same or neighbouring lemmas, so most meet others of their own.
_RUN_OF_A_LEMMA = 32
_KEYS_AT_ONCE = 4096
# Weights fitted to fewer development arguments than the first number can lose all that the memory gains. It takes the
# second to come close to the weights that a model already has (benchmarks/vote_weights.py).
ARGUMENTS_TO_FIT_VOTES, ARGUMENTS_TO_REFIT_VOTES = 500, 2000


@dataclass
class Candidates:
    """What the base found in a batch of development sentences."""

    owners: list[int]  # each proposition's sentence
    layout: Layout
    spans: Spans
    chosen: Tensor  # [spans] those that the memory may revise; the rest have one row for each of them
    inputs: Tensor
    lemmas: Tensor
    answers: Tensor  # the annotated tag for exactly these words, or 0


def argument_phase(
    run: Run, recipe: AdaptRecipe, sentences: Sequence[Sentence], dev_layers: LayerSource | None
) -> Phase:
    """Gives the model a memory of arguments, and trains its keys on the NCA loss."""
    model = run.model
    memory = ArgumentMemory(model.config, model.embedder.size, model.tagger)
    model.memory = memory.to(model.device).eval()
    training = _KeyTraining(run, sentences, memory, dev_layers)
    return Phase(training.batches, training.loss, len, training.evaluate, [memory])


@torch.no_grad()
def refit_votes(run: Run, memory: ArgumentMemory, dev_layers: LayerSource | None) -> bool:
    """Fits a trained memory's vote weights anew, if enough of the development data is not in the memory itself."""
    in_memory, dev = set(memory.store.sentences.tolist()), run.splits.dev
    unseen = [replace(s, frames=[]) if sentence_digest(s.words) in in_memory else s for s in dev]
    if argument_count(unseen) < ARGUMENTS_TO_REFIT_VOTES:
        return False

    def fit() -> list[float]:
        candidates = list(candidate_spans(run.model, memory, unseen, dev_layers))
        return fit_vote_weights(memory, gather_evidence(memory, candidates), candidates).tolist()

    memory.vote_weights.copy_(torch.tensor(on_main(run.accelerator, fit)))
    return True


class _KeyTraining:
    def __init__(
        self, run: Run, sentences: Sequence[Sentence], memory: ArgumentMemory, dev_layers: LayerSource | None
    ) -> None:
        self.run, self.model, self.memory = run, run.model, memory
        self.pointers = argument_pointers(run.model, sentences)
        self.inputs = [row for rows in _cache_inputs(run, sentences).rows for row in rows[:, None].unbind()]
        # A sentence that is in the memory finds itself there, and would make the votes look infallible.
        trained = {tuple(sentence.words) for sentence in sentences}
        self.is_unseen = torch.tensor([tuple(sentence.words) not in trained for sentence in run.splits.dev])
        unseen = argument_count([s for s in run.splits.dev if tuple(s.words) not in trained])
        self.fits_votes = unseen >= ARGUMENTS_TO_FIT_VOTES
        if not self.fits_votes:
            cause = f"that takes {ARGUMENTS_TO_FIT_VOTES} development arguments outside the training data, not {unseen}"
            say(run.accelerator, f"the memory gets no vote, and serves only to explain: {cause}")
        self.candidates = []
        if run.accelerator.is_main_process:
            self.candidates = list(candidate_spans(run.model, memory, run.splits.dev, dev_layers))

    def batches(self, epoch: int, shuffler: random.Random) -> list[list[int]]:
        lemmas, size = self.pointers["lemmas"].tolist(), self.run.recipe.batch_size
        ranks = {lemma: shuffler.random() for lemma in sorted(set(lemmas))}
        order = sorted(range(len(lemmas)), key=lambda number: (ranks[lemmas[number]], shuffler.random()))
        runs = [order[start : start + _RUN_OF_A_LEMMA] for start in range(0, len(order), _RUN_OF_A_LEMMA)]
        shuffler.shuffle(runs)
        order = [number for run in runs for number in run]
        return [order[start : start + size] for start in range(0, len(order), size)]

    def _inputs(self, numbers: Sequence[int]) -> Tensor:
        return joined_rows([self.inputs[number] for number in numbers], self.model.device)

    def loss(self, batch: list[int]) -> Tensor:
        known = (self.pointers[name][batch].to(self.model.device) for name in ("tags", "lemmas", "sentences"))
        return self.memory.loss(self._inputs(batch), *known)

    def evaluate(self) -> Score:
        """The development score. It first fills the store, and fits the vote weights, with the keys as they now are."""
        result, weights = on_main(self.run.accelerator, self._evaluate)
        self.memory.vote_weights.copy_(torch.tensor(weights))
        return result

    @torch.no_grad()
    def _evaluate(self) -> tuple[Score, list[float]]:
        # Sorted by lemma, and at random within one, because only a lemma's first entries are searched.
        order = torch.randperm(len(self.inputs), generator=torch.Generator().manual_seed(self.run.recipe.seed))
        order = order[self.pointers["lemmas"][order].argsort(stable=True)]
        keys = torch.cat([self.memory.keys(self._inputs(part.tolist())) for part in order.split(_KEYS_AT_ONCE)])
        centroids, lists = train_lists(keys, self.run.recipe.seed)
        pointers = {name: tensor[order] for name, tensor in self.pointers.items()}
        self.memory.store = Store(vectors=keys, centroids=centroids, lists=lists, **pointers).to(self.model.device)
        evidence = gather_evidence(self.memory, self.candidates)
        if self.fits_votes:
            self.memory.vote_weights.copy_(fit_vote_weights(self.memory, evidence, self.candidates, self.is_unseen))
        dev = self.run.splits.dev
        system = revised_sentences(self.memory, dev, self.candidates, evidence, self.model.config.least_score)
        return score(dev, system), self.memory.vote_weights.tolist()


def annotated_arguments(model: PnmaModel, sentence: Sentence) -> list[tuple[Frame, int, int, int]]:
    """Each annotated argument's frame, opening tag, first word and end."""
    return [
        (frame, model.scheme.opening(argument.role), *argument.words)
        for frame in sentence.frames
        for argument in frame.arguments
        if argument.role in model.config.roles
    ]


def argument_pointers(model: PnmaModel, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
    """The store's columns for the annotated arguments, all but their keys."""
    rows = []
    for sentence in sentences:
        digest = sentence_digest(sentence.words)
        for frame, *argument in annotated_arguments(model, sentence):
            # The lemma that the model gives such a predicate when it is right.
            lemma = model.vocabulary.lexicon.lemma(sense_of(frame, sentence))
            lemma = lemma if model.predicate_finder else lexicon_key(sentence.words[frame.predicate])
            rows.append((digest, lemma_digest(lemma), frame.predicate, *argument))
    names = ("sentences", "lemmas", "predicates", "tags", "words", "stops")
    return dict(zip(names, torch.tensor(rows).unbind(1), strict=True))


@torch.no_grad()
def input_batches(
    model: PnmaModel, sentences: Sequence[Sentence], numbers: Iterable[int], layers: LayerSource | None
) -> Iterator[tuple[list[int], Tensor]]:
    """Batches of the sentences with the given numbers, each with what its arguments' keys are made from."""
    arguments = {number: own for number in numbers if (own := annotated_arguments(model, sentences[number]))}
    for batch in embedding_batches(sentences, arguments, model.device):
        members = [sentences[number] for number in batch]
        words, _ = model.embedder(members, layers and layers(batch))
        found = [(at, frame.predicate, *span) for at, n in enumerate(batch) for frame, _, *span in arguments[n]]
        layout = Layout.of([len(member.words) for member in members], [(row[0], row[1]) for row in found], model.device)
        firsts, stops = torch.tensor([row[2:] for row in found], device=model.device).unbind(1)
        yield batch, argument_inputs(words, layout, torch.arange(len(found), device=model.device), firsts, stops)


def _cache_inputs(run: Run, sentences: Sequence[Sentence]) -> RowCache:
    model, layers = run.model, shared_features(run, sentences)
    arguments = [annotated_arguments(model, sentence) for sentence in sentences]

    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        for batch, inputs in input_batches(model, sentences, numbers, layers):
            yield from zip(batch, inputs.half().cpu().split([len(arguments[n]) for n in batch]), strict=True)

    places = [[(frame.predicate, *span) for frame, _, *span in own] for own in arguments]
    keys = [(run.model_digest, s.words, s.lemmas, s.pos, own) for s, own in zip(sentences, places, strict=True)]
    row = torch.empty(3 * model.embedder.size + 2, dtype=torch.float16)
    return RowCache(run.accelerator, run.cache, "arguments", keys, list(map(len, arguments)), row, compute)


@torch.no_grad()
def candidate_spans(
    model: PnmaModel, memory: ArgumentMemory, sentences: Sequence[Sentence], layers: LayerSource | None = None
) -> Iterator[Candidates]:
    """The spans that the base finds for the annotated predicates, each with the right answer."""
    for batch in role_scores(model, sentences, layers):
        spans = model.tagger.spans(batch, model.config.temperature)
        chosen, owners = memory.revisable(spans), batch.sentences
        places = [part[chosen] for part in (spans.rows, spans.firsts, spans.stops)]
        right = {
            (row, *span): tag
            for row, (number, own) in enumerate(batch.frames)
            for frame, tag, *span in annotated_arguments(model, sentences[number])
            if frame.predicate == own.predicate
        }
        answers = [right.get(place, 0) for place in zip(*(part.tolist() for part in places), strict=True)]
        yield Candidates(
            owners, batch.layout, spans, chosen, *argument_queries(batch, *places), spans.tags.new_tensor(answers)
        )


def gather_evidence(memory: ArgumentMemory, candidates: list[Candidates]) -> list[Tensor]:
    """For each batch, what the vote weights weigh."""
    return [
        memory.evidence(memory.votes(memory.keys(c.inputs), c.lemmas), c.spans.scores[c.chosen]) for c in candidates
    ]


def fit_vote_weights(
    memory: ArgumentMemory, evidence: list[Tensor], candidates: list[Candidates], counted: Tensor | None = None
) -> Tensor:
    """The likeliest weights, under a prior of the base alone. The mask `counted` picks the sentences to fit them to."""
    joined, answers = torch.cat(evidence), torch.cat([batch.answers for batch in candidates])
    if counted is not None:
        owners = torch.cat([torch.tensor(batch.owners)[batch.spans.rows[batch.chosen].cpu()] for batch in candidates])
        joined, answers = joined[counted[owners]], answers[counted[owners]]
    prior = joined.new_tensor(VoteWeights())
    weights = prior.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        surprise = torch.nn.functional.nll_loss(memory.log_probabilities(joined, weights), answers, reduction="sum")
        total = (surprise + (weights - prior).square().sum()) / max(len(answers), 1)
        (weights.grad,) = torch.autograd.grad(total, weights)
        return total

    optimizer.step(loss)
    return weights.detach()


def revised_sentences(
    memory: ArgumentMemory,
    sentences: Sequence[Sentence],
    candidates: list[Candidates],
    evidence: list[Tensor],
    least_score: float,
) -> list[Sentence]:
    """The sentences as the model labels them with the memory's present vote weights."""
    found = [
        (batch.owners, batch.layout, memory.revised(batch.spans, batch.chosen, own))
        for batch, own in zip(candidates, evidence, strict=True)
    ]
    return with_frames(sentences, found, memory.scheme, least_score)
