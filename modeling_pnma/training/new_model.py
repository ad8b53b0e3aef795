"""An untrained model, from a recipe and a corpus."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch

from dataset_scripts.frame_files import read_frame_files

from ..architecture import Architecture
from ..configuration import PnmaConfig
from ..embedding.embedder import UNKNOWN, table_keys
from ..embedding.encoder import TransformerEncoder
from ..embedding.pretrained import pretrained_encoder
from ..errors import PnmaError
from ..hub.revisions import current_commit
from ..model import PnmaModel
from ..predicates.vocabulary import Vocabulary
from .corpus import Corpus
from .elmo_weights import read_elmo
from .recipe import TrainRecipe
from .vocabularies import build_lexicon, frequent_keys
from .word_vectors import read_word_vectors

# Longer windows cost quadratically, and roles do not reach that far.
_LONGEST_WINDOW = 512
# RoBERTa and its kin reserve their first two positions.
_RESERVED_POSITIONS = 2


def new_model(recipe: TrainRecipe, corpus: Corpus) -> PnmaModel:
    """Only what should learn requires a gradient."""
    settings = {field.name: getattr(recipe, field.name) for field in fields(Architecture)}
    settings |= {"style": corpus.style, "roles": sorted(corpus.roles), "running_text": True}
    config = PnmaConfig(**settings)
    tables = {name: frequent_keys(name, corpus.train) for name in ("word", "lemma", "pos") if settings[f"{name}_size"]}
    rolesets = read_frame_files(recipe.frames).values() if recipe.frames else ()
    held_out = {tuple(sentence.words) for sentence in corpus.dev}
    for roleset in rolesets:
        roleset.examples = [example for example in roleset.examples if tuple(example.words) not in held_out]
    vocabulary = Vocabulary(tables, build_lexicon(corpus.train, rolesets))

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
        seen = {form for s in corpus.train for key in table_keys("vector", s) for form in (key, key.lower())}
        tables["vector"], vectors = read_word_vectors(Path(recipe.vectors), recipe.vector_limit, seen)
        config.vector_size = vectors.shape[1]
        rows = torch.cat([vectors[:UNKNOWN], vectors.mean(0, keepdim=True), vectors[UNKNOWN:]])
        weights["embedder.tables.vector.embedding.weight"] = rows

    torch.manual_seed(recipe.seed)
    model = PnmaModel(config, vocabulary, **parts)
    model.load_state_dict(weights, strict=False)
    for name in weights:
        model.get_parameter(name).requires_grad_(False)
    if recipe.start_from:
        _take_weights(model, recipe.start_from)
    if parts:
        parts["transformer"].requires_grad_(recipe.tuning == "full")
    return model


def _take_weights(model: PnmaModel, source: str) -> None:
    """Rows of weights stand for words, roles and rolesets, so they mean nothing over other lists of those."""
    earlier = PnmaModel.from_pretrained(source)
    for name in ("style", "encoder_name", *(field.name for field in fields(Architecture) if field.type is not float)):
        if (theirs := getattr(earlier.config, name)) != getattr(model.config, name):
            raise PnmaError(f"--start-from {source}: its {name} is {theirs!r}, and this run's must be the same")
    if (earlier.config.roles, asdict(earlier.vocabulary)) != (model.config.roles, asdict(model.vocabulary)):
        raise PnmaError(f"--start-from {source}: it was trained with other --train, --dev, --frames or --vectors")
    weights = {name: tensor for name, tensor in earlier.state_dict().items() if not name.startswith("memory.")}
    shapes = [{name: tensor.shape for name, tensor in own.items()} for own in (weights, model.state_dict())]
    encoders = (earlier.embedder.encoder, model.embedder.encoder)
    pieces = [encoder.tokenizer.get_vocab() for encoder in encoders if isinstance(encoder, TransformerEncoder)]
    if shapes[0] != shapes[1] or pieces[:1] != pieces[1:]:
        raise PnmaError(f"--start-from {source}: its encoder has another size, depth or vocabulary than this run's")
    model.load_state_dict(weights)
    model.config.encoder_revision = earlier.config.encoder_revision
    # The weights suit only the pieces that they learnt on.
    model.config.running_text = earlier.config.running_text
    if isinstance(model.embedder.encoder, TransformerEncoder):
        model.embedder.encoder.pieces.running_text = earlier.config.running_text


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
