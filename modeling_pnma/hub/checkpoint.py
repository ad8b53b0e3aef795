"""Finding a checkpoint's files in a folder or a Hub repo, and checking them against the digests in its config."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError
from transformers.utils import cached_file, extract_commit_hash

from ..errors import PnmaError

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
CARD_FILE = "README.md"
RECORD_FILE = "training.json"
HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")
# Only a save that has not finished has this key in its config. Under it are "stand_ins", the name under which each
# new file lies for now, and "obsolete", the earlier checkpoint's files that have yet to be removed.
UNFINISHED_SAVE = "unfinished_save"


class CheckpointError(PnmaError, OSError):
    """A checkpoint's file is missing, damaged or cannot be fetched."""


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def parsed_config(content: bytes) -> dict[str, Any] | None:
    """The settings in a config.json, or None if it is not a PNMA checkpoint's."""
    try:
        config = json.loads(content)
    except (ValueError, RecursionError):
        return None
    is_ours = isinstance(config, dict) and config.get("model_type") == "pnma" and isinstance(config.get("files"), dict)
    return config if is_ours else None


class Checkpoint:
    """The files of one version of a checkpoint, which are downloaded as they are asked for."""

    def __init__(self, source: str | os.PathLike[str], **hub_options: Any) -> None:
        self.source, self.hub_options = source, hub_options
        self._stand_ins: dict[str, str] = {}
        self.config_path = self.path(CONFIG_FILE)
        self._content = self.config_path.read_bytes()
        if (config := parsed_config(self._content)) is None or not config["files"]:
            raise CheckpointError(f"{source}: {CONFIG_FILE} is damaged, or this is not a PNMA checkpoint")
        self.digests: dict[str, str] = config["files"]
        self._stand_ins = config.get(UNFINISHED_SAVE, {}).get("stand_ins", {})
        if not Path(source).is_dir():
            # A push in the meantime must not mix two versions.
            self.hub_options |= {"revision": extract_commit_hash(self.config_path.as_posix(), None)}

    def was_replaced(self) -> bool:
        """Whether a save has changed the folder since this object was made."""
        return self.config_path.read_bytes() != self._content

    def verified_files(self) -> dict[str, Path]:
        """The local path of each data file."""
        paths = {name: self.path(name) for name in self.digests}
        for name, path in paths.items():
            if file_digest(path) != self.digests[name]:
                cause = "is damaged or belongs to another checkpoint (its SHA-256 differs)"
                raise CheckpointError(f"{self.source}: {name} {cause}")
        return paths

    def path(self, name: str) -> Path:
        if (path := self._find(name, required=True)) is None:
            raise CheckpointError(f"{self.source}: {name} is missing from the checkpoint")
        return path

    def optional_text(self, name: str) -> str | None:
        """The text of a file that a checkpoint can do without."""
        path = self._find(name, required=False)
        return None if path is None else path.read_bytes().decode("utf-8-sig", errors="replace")

    def _find(self, name: str, required: bool) -> Path | None:
        stored = self._stand_ins.get(name, name)
        if Path(self.source).is_dir():
            path = Path(self.source, self.hub_options.get("subfolder", ""), stored)
            return path if path.is_file() else None
        try:
            found = cached_file(self.source, stored, **self.hub_options)
        except OSError as error:
            causes = _chain_of_causes(error)
            if len(causes) == 1 and "does not appear to have" in str(error):
                return None
            answers = [cause for cause in causes if isinstance(cause, HfHubHTTPError)]
            if any(isinstance(answer, RemoteEntryNotFoundError) for answer in answers):
                return None
            if not required and not answers and any(isinstance(c, LocalEntryNotFoundError) for c in causes):
                return None  # offline
            raise CheckpointError(_download_failure(self.source, name, error, answers)) from error
        return None if found is None else Path(found)


def _chain_of_causes(error: BaseException | None) -> list[BaseException]:
    return [] if error is None else [error, *_chain_of_causes(error.__cause__)]


def _download_failure(source: Any, name: str, error: OSError, answers: list[HfHubHTTPError]) -> str:
    """Words the error for a failed download.

    Transformers blames the connection for most of the Hub's refusals, so the Hub's own answer is given.
    """
    if name == CONFIG_FILE and (not answers or answers[0].response.status_code in (401, 404)):
        return f"{source} is neither a folder nor a Hub repo that can be read: {' '.join(str(error).split())}"
    cause = f"the Hub answered {r.status_code} {r.reason_phrase}" if answers and (r := answers[0].response) else error
    return f"{source}: cannot download {name}: {' '.join(str(cause).split())}"
