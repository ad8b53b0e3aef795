"""Uploading a checkpoint to the Hub. The model, the pipeline and the command all do so through `push`."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RevisionNotFoundError

from ..errors import PnmaError
from ..network import PnmaNetwork
from .checkpoint import CARD_FILE, CONFIG_FILE
from .ownership import DISPENSABLE_FILES, Destination
from .storage import write_other_parts, write_trained_parts

logger = logging.getLogger(__name__)

_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".h5", ".keras", ".msgpack")


def push(
    model: PnmaNetwork,
    repo_id: str,
    *,
    private: bool | None = None,
    with_text: bool = False,
    replace_card: bool = False,
    tags: Sequence[str] | None = None,
    token: str | bool | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    commit_message: str | None = None,
    commit_description: str | None = None,
    max_shard_size: int | str | None = None,
) -> str:
    """Uploads the model in one commit, so that no revision mixes two versions, and returns the commit's address."""
    model = copy.copy(model) if with_text else _without_users_text(model)
    model.model_tags = [*(model.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
    hub = HfApi(token=token)
    repo_id = hub.create_repo(repo_id, private=private is not False, exist_ok=True).repo_id
    try:
        repo, new_branch = hub.model_info(repo_id, revision=revision), None
    except RevisionNotFoundError:
        repo, new_branch = hub.model_info(repo_id), revision
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:

        def read(name: str) -> bytes:
            return Path(hub.hf_hub_download(repo_id, name, revision=repo.sha, cache_dir=scratch)).read_bytes()

        destination = Destination(repo_id, [file.rfilename for file in repo.siblings or ()], read)
        _require_fit_repo(destination, is_public=repo.private is False, private=private)
        folder = Path(scratch) / "checkpoint"
        folder.mkdir()
        sharding: dict[str, Any] = {"max_shard_size": max_shard_size} if max_shard_size else {}
        write_other_parts(model, write_trained_parts(model, folder, **sharding), folder, repo_id=repo_id)
        names = {path.name for path in folder.iterdir()}
        destination.require_no_clash(names)
        for name in filter(destination.keeps, DISPENSABLE_FILES):
            if (name != CARD_FILE or not replace_card) and read(name) != (folder / name).read_bytes():
                logger.warning("%s has its own or an edited %s, which stays as it is", repo_id, name)
                names.remove(name)
        if new_branch:
            hub.create_branch(repo_id, branch=new_branch, revision=repo.sha)
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, folder / name) for name in sorted(names)),
            *(CommitOperationDelete(name) for name in sorted(destination.own - names)),
        ]
        commit = hub.create_commit(
            repo_id,
            operations,
            commit_message=commit_message or "Upload a PNMA checkpoint",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
            parent_commit=repo.sha,  # the Hub refuses if the files that were just checked have changed
        )
    return commit.commit_url


def _without_users_text(model: PnmaNetwork) -> PnmaNetwork:
    """A shallow copy without the sentences that the user chose to store."""
    published = copy.copy(model)
    published.texts, published.lessons = {}, model.lessons.without_text()
    return published


def _require_fit_repo(repo: Destination, is_public: bool, private: bool | None) -> None:
    """Refuses a repo that holds another model, or that would make this one public unasked."""
    if repo.config is None:
        others = sorted(name for name in repo.names if name == CONFIG_FILE or name.endswith(_WEIGHT_SUFFIXES))
        if others:
            raise PnmaError(f"{repo.place} holds another kind of model ({others[0]}): choose another repo")
    # A public repo that holds a checkpoint was published on purpose, and may be updated.
    if is_public and (private or (private is None and repo.config is None)):
        raise PnmaError(
            f"{repo.place} exists and is public: pass --public (private=False) to publish the model there, "
            "or choose another repo"
        )
