"""An untrained model, from a recipe and a corpus."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import torch

from dataset_scripts.frame_files import Roleset, read_frame_files

from ..architecture import Architecture
from ..configuration import PnmaConfig
from ..embedding.embedder import UNKNOWN, table_keys
from ..embedding.pretrained import pretrained_encoder
from ..errors import PnmaError
from ..hub.revisions import current_commit
from ..model import PnmaModel
from ..predicates.vocabulary import Vocabulary
from ..text.language import is_corpus_in
from .elmo_weights import read_elmo
from .recipe import RefitRecipe, TrainRecipe
from .splits import Splits
from .vocabularies import build_lexicon, frequent_keys
from .word_vectors import read_word_vectors

# Longer windows cost quadratically, and roles do not reach that far.
_LONGEST_WINDOW = 512
# RoBERTa and its kin reserve their first two positions.
_RESERVED_POSITIONS = 2


def new_model(recipe: TrainRecipe, splits: Splits) -> PnmaModel:
    """Builds the model that a recipe describes. Only what should learn requires a gradient."""
    settings = {field.name: getattr(recipe, field.name) for field in fields(Architecture)}
    settings |= {"style": splits.style, "roles": sorted(splits.roles), "running_text": True}
    config = PnmaConfig(**settings)
    # A model for another language, or for many, often leaves `language` at its default, and must not refuse its text.
    config.check_language = is_corpus_in([" ".join(sentence.words) for sentence in splits.train], recipe.language)
    tables = {name: frequent_keys(name, splits.train) for name in ("word", "lemma", "pos") if settings[f"{name}_size"]}
    vocabulary = Vocabulary(tables, build_lexicon(splits.train, frame_rolesets(recipe, splits), recipe.language))

    parts: dict[str, Any] = {}
    weights = {}
    if recipe.elmo:
        config.elmo_options, elmo = read_elmo(Path(recipe.elmo))
        weights = {f"embedder.encoder.{name}": tensor for name, tensor in elmo.items()}
    elif recipe.encoder != "none":
        parts = _pretrained_encoder(recipe.encoder, recipe.encoder_depth, config)
    elif not tables and not recipe.vectors:
        raise PnmaError("with no encoder the model needs --word-size, --vectors or --elmo")
    if recipe.tuning != "frozen" and not parts:
        raise PnmaError(f"--tuning {recipe.tuning} needs a Hub encoder")
    if recipe.vectors:
        seen = {form for s in splits.train for key in table_keys("vector", s) for form in (key, key.lower())}
        tables["vector"], vectors = read_word_vectors(Path(recipe.vectors), recipe.vector_limit, seen)
        config.vector_size = vectors.shape[1]
        rows = torch.cat([vectors[:UNKNOWN], vectors.mean(0, keepdim=True), vectors[UNKNOWN:]])
        weights["embedder.tables.vector.embedding.weight"] = rows

    torch.manual_seed(recipe.seed)
    model = PnmaModel(config, vocabulary, **parts)
    model.load_state_dict(weights, strict=False)
    for name in weights:
        model.get_parameter(name).requires_grad_(False)
    if parts:
        parts["transformer"].requires_grad_(recipe.tuning == "full")
    return model


def frame_rolesets(recipe: TrainRecipe | RefitRecipe, splits: Splits) -> list[Roleset]:
    """The rolesets of the recipe's frame files, without those examples that are development sentences."""
    rolesets = list(read_frame_files(recipe.frames).values()) if recipe.frames else []
    held_out = {tuple(sentence.words) for sentence in splits.dev}
    for roleset in rolesets:
        roleset.examples = [example for example in roleset.examples if tuple(example.words) not in held_out]
    return rolesets


def _pretrained_encoder(name: str, depth: float, config: PnmaConfig) -> dict[str, Any]:
    transformer, tokenizer = pretrained_encoder(name, depth)
    # A folder's path says nothing to the checkpoint's users, and may be private.
    config.encoder_name = None if Path(name).exists() else name
    config.encoder_revision = current_commit(name)
    transformer.config.name_or_path = config.encoder_name or ""
    config.encoder_config = transformer.config
    positions = getattr(transformer.config, "max_position_embeddings", _LONGEST_WINDOW)
    config.window = min(positions - _RESERVED_POSITIONS, _LONGEST_WINDOW)
    return {"transformer": transformer, "tokenizer": tokenizer}
