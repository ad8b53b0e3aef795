"""Saving a model into a folder, which holds the earlier checkpoint or the new one whole at every moment."""

import copy
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from transformers.utils import SAFE_WEIGHTS_NAME

from ..configuration import FORMAT_VERSION, PnmaConfig
from ..network import PnmaNetwork
from ..output.drafts import OutputError, draft_folder
from ..output.folders import is_stand_in, require_room, switch_version
from ..predicates.vocabulary import VOCABULARY_FILE
from .checkpoint import CONFIG_FILE, RECORD_FILE, UNFINISHED_SAVE
from .export import CODE_FILE, code_entries
from .ownership import DISPENSABLE_FILES, folder_destination
from .packing import Packing
from .storage import LESSONS_FILE, TAUGHT_FILES, write_other_parts, write_trained_parts


def require_saveable(folder: Path) -> None:
    """Refuses, before long work begins, a folder that has foreign files with the names that every checkpoint uses."""
    names = (CONFIG_FILE, SAFE_WEIGHTS_NAME, VOCABULARY_FILE, RECORD_FILE)
    folder_destination(folder, names).require_no_clash(names)


def require_room_for_model(folder: Path, overwrite: bool, ignoring: Collection[str] = ()) -> None:
    """As `require_room`, but the refusal says so if overwriting the folder would replace taught sentences."""
    config = None if overwrite else folder_destination(folder).config
    if config is not None and LESSONS_FILE in config["files"]:
        raise OutputError(
            f"{folder} holds a taught model: choose another --output, since --overwrite replaces its lessons too"
        )
    require_room(folder, overwrite, ignoring)


def save_checkpoint(
    model: PnmaNetwork, folder: Path, packing: Packing | None = None, with_code: bool = True, **options: Any
) -> None:
    """Writes every file of the model, packed if `packing` is given. `options` are those of transformers."""
    with draft_folder(folder, is_folder=True) as draft:
        require_saveable(folder)
        _complete_save(model, write_trained_parts(model, draft, packing, **options), draft, folder, with_code)


def update_lessons(model: PnmaNetwork, folder: Path) -> bool:
    """Writes only the small files, if the folder holds the model's trained ones already. Returns whether it did."""

    def trained(files: dict[str, str]) -> dict[str, str]:
        return {name: digest for name, digest in files.items() if name not in TAUGHT_FILES}

    with draft_folder(folder, is_folder=True) as draft:
        destination = folder_destination(folder)
        stored, own = destination.config, trained(model.config.files)
        if stored is None or stored.get("format_version") != FORMAT_VERSION or UNFINISHED_SAVE in stored:
            return False
        if trained(stored["files"]) != own or not destination.names.issuperset(own):
            return False
        config = copy.deepcopy(model.config)
        config.encoder_revision, config.encoder_digest = stored.get("encoder_revision"), stored.get("encoder_digest")
        _complete_save(model, config, draft, folder, with_code="auto_map" in stored)
        return True


def _complete_save(model: PnmaNetwork, config: PnmaConfig, draft: Path, folder: Path, with_code: bool) -> None:
    """Adds the small files to a draft, and makes it the folder's checkpoint."""
    write_other_parts(model, config, draft, with_code)
    names = {path.name for path in draft.iterdir()}
    destination = folder_destination(folder, names)
    destination.require_no_clash(names)
    for name in filter(destination.keeps, DISPENSABLE_FILES):
        (draft / name).unlink(missing_ok=True)
    obsolete = sorted(name for name in destination.own.difference(names, config.files) if not is_stand_in(name))
    final = json.loads((draft / CONFIG_FILE).read_bytes())

    def interim_config(stand_ins: dict[str, str]) -> bytes:
        # Transformers imports the module that the config names, before any of our code has a say.
        code = code_entries(stand_ins[CODE_FILE]) if CODE_FILE in stand_ins else {}
        return json.dumps(final | code | {UNFINISHED_SAVE: {"stand_ins": stand_ins, "obsolete": obsolete}}).encode()

    switch_version(draft, folder, CONFIG_FILE, obsolete, interim_config)
    model.config.files = config.files
