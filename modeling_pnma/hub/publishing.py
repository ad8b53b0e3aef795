"""Uploading a checkpoint to the Hub."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RevisionNotFoundError

from ..network import PnmaNetwork
from .card import CARD_FILE, is_edited, model_card
from .checkpoint import is_optional_file

logger = logging.getLogger(__name__)


def push(
    model: PnmaNetwork,
    repo_id: str,
    *,
    private: bool | None = True,
    replace_card: bool = False,
    token: str | bool | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    commit_message: str | None = None,
    commit_description: str | None = None,
    **saving: Any,
) -> str:
    """One commit, so nobody can load the weights of one version with the memory of another. Returns its address."""
    hub = HfApi(token=token)
    repo_id = hub.create_repo(repo_id, private=private is not False, exist_ok=True).repo_id
    try:
        present = hub.list_repo_files(repo_id, revision=revision)
    except RevisionNotFoundError:
        hub.create_branch(repo_id, branch=str(revision))
        present = hub.list_repo_files(repo_id, revision=revision)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "checkpoint"
        model.save_pretrained(folder, **saving)
        (folder / CARD_FILE).write_bytes((model.edited_card or model_card(model, repo_id)).encode())
        names = {path.name for path in folder.iterdir()}
        if CARD_FILE in present and not replace_card:
            theirs = Path(hub.hf_hub_download(repo_id, CARD_FILE, revision=revision, cache_dir=scratch))
            if is_edited(card := theirs.read_bytes().decode(errors="replace")) and card != model.edited_card:
                logger.warning("%s has an edited card, which stays as it is", repo_id)
                names.remove(CARD_FILE)
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, folder / name) for name in sorted(names)),
            *(CommitOperationDelete(name) for name in present if is_optional_file(name) and name not in names),
        ]
        commit = hub.create_commit(
            repo_id,
            operations,
            commit_message=commit_message or "Upload a PNMA checkpoint",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
        )
    return commit.commit_url
