"""A frozen encoder's output for a corpus, computed once."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor

from ..embedding.embedder import Embedder
from ..embedding.encoder import TransformerEncoder
from ..labelling import embedding_batches
from ..records import Sentence
from .cache import RowCache, digest, weights_digest
from .recipe import TrainRecipe
from .run import Run

# Raise it when the same encoder and words come to give other vectors.
_FEATURE_VERSION = 1


def cache_features(
    accelerator: Accelerator, embedder: Embedder, sentences: Sequence[Sentence], folder: Path
) -> RowCache:
    """[words, layers, size] for each sentence, in bf16. Runs with other roles on the same words can share it."""
    encoder = embedder.encoder
    assert encoder is not None
    pieces = None
    if isinstance(encoder, TransformerEncoder):
        pieces = (encoder.tokenizer.to_str(), encoder.width, encoder.pieces.running_text)
    source = digest(_FEATURE_VERSION, weights_digest(encoder), pieces, accelerator.mixed_precision)
    lengths = [len(sentence.words) for sentence in sentences]

    @torch.no_grad()
    def compute(numbers: range) -> Iterator[tuple[int, Tensor]]:
        for batch in embedding_batches(sentences, numbers, accelerator.device):
            with accelerator.autocast():
                layers = embedder.layers([sentences[number] for number in batch])
            yield from zip(batch, layers.bfloat16().cpu().split([lengths[number] for number in batch]), strict=True)

    keys = [(source, embedder.encoder_words(sentence)) for sentence in sentences]
    row = torch.empty(encoder.layer_count, encoder.size, dtype=torch.bfloat16)
    encoder.eval()
    return RowCache(accelerator, folder, "features", keys, lengths, row, compute)


def encoder_features(run: Run, recipe: TrainRecipe, sentences: Sequence[Sentence]) -> RowCache | None:
    """The cached features for the first phase, or None if its encoder is to run in every step."""
    if run.model.embedder.encoder is None or not recipe.has_fixed_features or not recipe.cache_features:
        return None
    return cache_features(run.accelerator, run.model.embedder, sentences, run.cache)


def shared_features(run: Run, sentences: Sequence[Sentence]) -> RowCache | None:
    """The cached features for the second phase, if the job names a cache, which the first phase may have filled."""
    if run.job.cache is None or run.model.embedder.encoder is None:
        return None
    return cache_features(run.accelerator, run.model.embedder, sentences, run.cache)
