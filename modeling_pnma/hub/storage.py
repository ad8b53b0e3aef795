"""What a model writes beside its weights and reads back."""

import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import Tensor
from transformers.utils import cached_file

from ..errors import PnmaError
from ..memory.lessons import LESSONS_FILE, Lessons
from ..memory.store import MEMORY_FILE, TEXTS_FILE, Store
from ..network import PnmaNetwork
from ..predicates.vocabulary import VOCABULARY_FILE
from .card import CARD_FILE, RECORD_FILE, is_edited, model_card
from .checkpoint import CONFIG_FILE, file_digest
from .migration import migrated_lessons, migrated_weights


def write_parts(model: PnmaNetwork, folder: Path) -> None:
    """For a folder that already has the weights. The config lists the digests of all but the card and the record."""
    model.vocabulary.save(folder / VOCABULARY_FILE)
    if model.memory is not None:
        model.memory.store.save(folder / MEMORY_FILE)
    if model.lessons:
        model.lessons.save(folder / LESSONS_FILE)
    if model.texts:
        (folder / TEXTS_FILE).write_text(json.dumps(model.texts), encoding="utf-8")
    data = [path for path in sorted(folder.iterdir()) if path.suffix != ".py" and path.name != CONFIG_FILE]
    model.config.files = {path.name: file_digest(path) for path in data}
    model.config.save_pretrained(folder)
    (folder / RECORD_FILE).write_text(json.dumps(model.record, indent=2) + "\n", encoding="utf-8")
    (folder / CARD_FILE).write_bytes((model.edited_card or model_card(model)).encode())


def read_weights(files: dict[str, Path], format_version: int) -> dict[str, Tensor]:
    """The tensors of all shards, under their current names."""
    shards = (load_file(path) for name, path in files.items() if fnmatchcase(name, "model*.safetensors"))
    return migrated_weights({name: tensor for shard in shards for name, tensor in shard.items()}, format_version)


def read_parts(
    model: PnmaNetwork, source: Any, files: dict[str, Path], format_version: int, hub_options: dict[str, Any]
) -> None:
    if model.memory is not None:
        if MEMORY_FILE not in files:
            raise PnmaError(f"{source}: {CONFIG_FILE} does not list {MEMORY_FILE}, which this model needs")
        model.memory.store = Store.load(files[MEMORY_FILE], model.memory.key_size).to(model.device)
    if LESSONS_FILE in files:
        model.lessons = Lessons.load(files[LESSONS_FILE], lambda stored: migrated_lessons(stored, format_version))
    if TEXTS_FILE in files:
        model.texts = json.loads(files[TEXTS_FILE].read_text(encoding="utf-8"))
    model.record = read_record(source, **hub_options)
    if card := _optional_file(source, CARD_FILE, hub_options):
        text = card.decode(errors="replace")
        model.edited_card = text if is_edited(text) else None


def read_record(source: Any, **hub_options: Any) -> dict[str, Any]:
    """How a model was trained; empty if the checkpoint does not say."""
    try:
        return json.loads(_optional_file(source, RECORD_FILE, hub_options) or "{}")
    except ValueError as error:
        raise PnmaError(f"{source}: {RECORD_FILE} is damaged ({error}); mend or delete it") from None


def _optional_file(source: Any, name: str, hub_options: dict[str, Any]) -> bytes | None:
    lenient = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    path = cached_file(source, name, **lenient, **hub_options)
    return Path(path).read_bytes() if path else None
