"""Training a finished model's predicate finder and head word scorer again, while all else stays as it is."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from dataset_scripts.scoring import Score
from dataset_scripts.scoring.counts import Counts

from .. import load
from ..errors import PnmaError
from ..labelling import embedding_batches
from ..model import PnmaModel
from ..records import Sentence
from ..roles.head_words import mark_head_words, shows_head_word
from ..text.language import is_corpus_in
from .batches import SentenceBatches
from .cache import RowCache, digest, weights_digest
from .dependencies import prepare_head_words
from .loop import Phase
from .new_model import frame_rolesets
from .processes import say
from .recipe import RefitRecipe, read_recipe
from .renaming import rename_lemmas
from .run import Job, Run
from .sense_calibration import sense_temperature
from .vocabularies import grow_lexicon

# The scorer may start from nothing, while the finder has only to get used to its lexicon.
_FASTER_FOR_HEAD_WORDS = 7.0


def run_refit(job: Job, settings: dict[str, Any], source: str) -> None:
    """Saves the model at `source` with a renewed lexicon, finder and head words, unless that was already done."""
    job.require_other_output(source, "--model")
    if not job.dev:
        raise PnmaError("refit needs --dev, which chooses the best epoch")
    recipe = RefitRecipe(**(read_recipe(job.recipe)["refit"] if job.recipe else {}) | settings)
    model = load(source, device="cpu").requires_grad_(False)
    splits = job.read(model.config)
    if model.predicate_finder is not None:
        earlier = dict(model.vocabulary.lexicon.lemmas)
        grow_lexicon(model, splits.train, frame_rolesets(recipe, splits), renew_lemmas=True)
        rename_lemmas(model, earlier, splits.train + splits.extra)
        model.predicate_finder.requires_grad_(True)
    model.config.check_language = is_corpus_in([" ".join(s.words) for s in splits.train], model.config.language)
    prepare_head_words(model, splits, job.dependencies)
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise PnmaError(f"{source} has no predicate finder and the data no head words, so there is nothing to refit")
    Run(job, recipe, splits, model).carry_out(lambda run: _train_word_parts(run, recipe))


def _train_word_parts(run: Run, recipe: RefitRecipe) -> None:
    model, splits = run.model, run.splits
    finder, scorer = model.predicate_finder, model.head_word_scorer
    batches = SentenceBatches(splits.train + splits.extra, recipe, [(len(splits.extra), recipe.extra_parts)])
    train_vectors, dev_vectors = (_cache_vectors(run, sentences) for sentences in (batches.sentences, splits.dev))

    def loss(batch: list[int]) -> Tensor:
        for_roles, for_predicates = model.embedder.dropout(train_vectors(batch).float()).unbind(1)
        sentences = batches.members(batch)
        # It has a gradient even where a batch teaches neither part.
        total = torch.zeros((), device=model.device, requires_grad=True)
        if finder is not None:
            total = total + finder.loss(for_predicates, sentences, sum(n >= len(splits.train) for n in batch))
        return total if scorer is None else total + scorer.loss(for_roles, sentences)

    def evaluate() -> Score:
        counts = _word_counts(model, splits.dev, dev_vectors)
        # The epoch is chosen by one F1 over both parts' decisions.
        return Score(splits.style, roles={name: counts[name] for name in ("predicates with senses", "head words")})

    learning = [part for part in (finder, scorer, model.embedder.dropout) if part is not None]
    faster = {"head_word_scorer.": _FASTER_FOR_HEAD_WORDS}
    record = run.learn(Phase(batches, loss, batches.frames, evaluate, learning, rate_factors=faster))
    model.config.sense_temperature = sense_temperature(model, splits.dev, lambda n: dev_vectors(n)[:, 1].float())
    figures = {name: round(own.f1, 2) for name, own in _word_counts(model, splits.dev, dev_vectors).items() if own.gold}
    say(run.accelerator, "development F1: " + ", ".join(f"{name} {f1:.2f}" for name, f1 in figures.items()))
    run.finish(run.updated_record("refit", record | {"figures": figures}))


def _cache_vectors(run: Run, sentences: Sequence[Sentence]) -> RowCache:
    """[words, 2, size] the embedder's vectors for roles and for predicates, in bf16."""
    embedder, accelerator = run.model.embedder, run.accelerator
    lengths = [len(sentence.words) for sentence in sentences]

    @torch.no_grad()
    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        for batch in embedding_batches(sentences, numbers, accelerator.device):
            with accelerator.autocast():
                vectors = torch.stack(embedder([sentences[number] for number in batch]), 1)
            yield from zip(batch, vectors.bfloat16().cpu().split([lengths[number] for number in batch]), strict=True)

    source = digest(weights_digest(embedder), run.model.config.running_text, accelerator.mixed_precision)
    keys = [(source, sentence.words, sentence.lemmas, sentence.pos) for sentence in sentences]
    row = torch.empty(2, embedder.size, dtype=torch.bfloat16)
    return RowCache(accelerator, run.cache, "vectors", keys, lengths, row, compute)


@torch.no_grad()
def _word_counts(model: PnmaModel, dev: Sequence[Sentence], vectors: RowCache) -> dict[str, Counts]:
    """Scores the predicates that the finder finds, and the head words of the gold spans of several words."""
    counts = dict.fromkeys(("predicates", "predicates with senses", "head words"), Counts())
    for numbers in embedding_batches(dev, range(len(dev)), model.device):
        sentences = [dev[number] for number in numbers]
        for_roles, for_predicates = vectors(numbers).float().unbind(1)
        if model.predicate_finder is not None:
            given = [None if sentence.coverage == "full" else sentence.predicates for sentence in sentences]
            found = model.predicate_finder.frames(for_predicates, sentences, given)
            for sentence, frames in zip(sentences, found, strict=True):
                gold = {frame.predicate: frame.roleset for frame in sentence.frames}
                hits = [gold[f.predicate] in (None, f.roleset) for f in frames if f.predicate in gold]
                counts["predicates"] += Counts(len(hits), len(gold), len(frames))
                counts["predicates with senses"] += Counts(sum(hits), len(gold), len(frames))
        if model.head_word_scorer is not None:
            marked = copy.deepcopy([sentence.frames for sentence in sentences])
            arguments = [a for frames in marked for frame in frames for a in frame.arguments if shows_head_word(a)]
            heads = [argument.head for argument in arguments]
            mark_head_words(model.head_word_scorer, for_roles, sentences, marked)
            right = sum(argument.head == head for argument, head in zip(arguments, heads, strict=True))
            counts["head words"] += Counts(right, len(heads), len(heads))
    return counts
