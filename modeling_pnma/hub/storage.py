"""Which file of a checkpoint holds each part of a model: writing those files, and reading them back."""

import copy
import json
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import PreTrainedModel
from transformers.utils import SAFE_WEIGHTS_NAME

from ..configuration import PnmaConfig
from ..embedding.encoder import TransformerEncoder
from ..errors import PnmaError
from ..memory.lessons.collection import LESSONS_FILE, Lessons
from ..memory.store import MEMORY_FILE, TEXTS_FILE, Store
from ..memory.texts import PUBLIC_TEXTS_FILE, PublicTexts
from ..network import PnmaNetwork
from ..predicates.vocabulary import VOCABULARY_FILE
from ..roles.tags import TagScheme
from .card import is_edited_card, model_card
from .checkpoint import CARD_FILE, CONFIG_FILE, RECORD_FILE, TOKENIZER_FILE, Checkpoint, file_digest
from .endpoint import endpoint_files
from .export import CODE_FILE, code_entries, shipped_code
from .migration import migrated_lessons, migrated_weights
from .packing import Packing, packed_weights

# The data files that teaching and forgetting can change.
TAUGHT_FILES = (LESSONS_FILE, TEXTS_FILE)


def write_trained_parts(model: PnmaNetwork, folder: Path, packing: Packing | None = None, **options: Any) -> PnmaConfig:
    """Writes what training made into an empty folder, and returns the config for it. `options` are transformers'."""
    config = copy.deepcopy(model.config)
    if packing is None:
        PreTrainedModel.save_pretrained(model, folder, **options)
        for path in [folder / CONFIG_FILE, *folder.glob("*.py")]:  # we write our own
            path.unlink()
        if isinstance(encoder := model.embedder.encoder, TransformerEncoder):
            encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    else:
        save_file(packed_weights(model, packing), folder / SAFE_WEIGHTS_NAME)
        config.encoder_revision, config.encoder_digest = packing.revision, packing.digest
    model.vocabulary.save(folder / VOCABULARY_FILE)
    if model.memory is not None:
        model.memory.store.save(folder / MEMORY_FILE)
    if model.public_texts:
        model.public_texts.save(folder / PUBLIC_TEXTS_FILE)
    config.architectures, config.dtype = [type(model).__name__], model.dtype
    config.files = {path.name: file_digest(path) for path in folder.iterdir()}
    return config


def write_other_parts(
    model: PnmaNetwork, config: PnmaConfig, folder: Path, with_code: bool = True, repo_id: str | None = None
) -> None:
    """Writes lessons, code, record, card and `config`, whose list of data files is completed."""
    if model.lessons:
        model.lessons.save(folder / LESSONS_FILE)
    if model.texts:
        (folder / TEXTS_FILE).write_text(json.dumps(model.texts), encoding="utf-8")
    trained = {name: digest for name, digest in config.files.items() if name not in TAUGHT_FILES}
    config.files = trained | {name: file_digest(folder / name) for name in TAUGHT_FILES if (folder / name).exists()}
    texts = {
        RECORD_FILE: json.dumps(model.record, indent=2) + "\n",
        CARD_FILE: model.edited_card or model_card(model, repo_id, with_code),
    }
    for key, entry in code_entries().items():
        if with_code:
            setattr(config, key, entry)
        elif hasattr(config, key):
            delattr(config, key)
    if with_code:
        texts |= {CODE_FILE: shipped_code()} | endpoint_files()
    for name, text in (texts | {CONFIG_FILE: config.to_json_string()}).items():
        (folder / name).write_bytes(text.encode())


def read_weights(files: dict[str, Path], format_version: int) -> dict[str, Tensor]:
    """The tensors of all shards, under their current names."""
    # Read, not mapped: Windows and NFS cannot let go of a mapped file when the folder is saved again.
    shards = (load_file(p, backend="pread") for name, p in files.items() if fnmatchcase(name, "model*.safetensors"))
    return migrated_weights({name: tensor for shard in shards for name, tensor in shard.items()}, format_version)


def read_parts(model: PnmaNetwork, checkpoint: Checkpoint, files: dict[str, Path], format_version: int) -> None:
    """Gives a model that has its weights the memory's entries, the lessons, the record and an edited card."""
    if model.memory is not None:
        if MEMORY_FILE not in files:
            raise PnmaError(f"{checkpoint.source}: {CONFIG_FILE} does not list {MEMORY_FILE}, which this model needs")
        model.memory.store = Store.load(files[MEMORY_FILE], model.memory.key_size).to(model.device)
    model.lessons = read_lessons(files, format_version, model.scheme)
    if TEXTS_FILE in files:
        model.texts = json.loads(files[TEXTS_FILE].read_text(encoding="utf-8"))
    if PUBLIC_TEXTS_FILE in files:
        model.public_texts = PublicTexts.load(files[PUBLIC_TEXTS_FILE])
    model.record = _record_of(checkpoint)
    card = checkpoint.optional_text(CARD_FILE)
    model.edited_card = card if card and is_edited_card(card) else None


def read_lessons(files: dict[str, Path], format_version: int, scheme: TagScheme) -> Lessons:
    if LESSONS_FILE not in files:
        return Lessons()
    return Lessons.load(files[LESSONS_FILE], partial(migrated_lessons, format_version=format_version, scheme=scheme))


def _record_of(checkpoint: Checkpoint) -> dict[str, Any]:
    try:
        if not isinstance(record := json.loads(checkpoint.optional_text(RECORD_FILE) or "{}"), dict):
            raise ValueError("it holds no JSON object")
    except ValueError as error:
        raise PnmaError(f"{checkpoint.source}: {RECORD_FILE} is damaged ({error}); mend or delete it") from None
    return record
