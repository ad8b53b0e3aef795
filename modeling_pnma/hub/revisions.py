"""Finding the revision of a published encoder that a model was trained on."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import HfApi, constants, scan_cache_dir
from huggingface_hub.errors import CacheNotFound, HTTPError
from tokenizers import Tokenizer
from transformers.utils import cached_file, extract_commit_hash

from ..configuration import PnmaConfig
from ..embedding.pretrained import encoder_digest, fetch_encoder
from ..errors import PnmaError
from .checkpoint import CONFIG_FILE

# Only a commit that changed the weights costs a download.
_MOST_EARLIER_COMMITS = 20


class PublishedEncoder(NamedTuple):
    transformer: Any
    tokenizer: Tokenizer
    revision: str | None
    digest: str


def current_commit(name: str, **hub_options: Any) -> str | None:
    """The commit that a Hub repo's main branch is at. None for a folder, or if that cannot be found out."""
    with suppress(OSError):
        if not Path(name).is_dir() and (path := cached_file(name, CONFIG_FILE, **hub_options)):
            return extract_commit_hash(Path(path).as_posix(), None)
    return None


def published_encoder(config: PnmaConfig, **hub_options: Any) -> PublishedEncoder:
    """The config's encoder at the recorded revision, or else at the latest one that has the recorded digest."""
    name, tried, problems = f"{config.encoder_name}", set(), []
    for revision in _candidate_revisions(name, config.encoder_revision, hub_options):
        if revision in tried:
            continue
        tried.add(revision)
        if revision and config.encoder_digest and not hub_options.get("force_download"):
            with suppress(PnmaError):  # a cached copy needs no request, and outlives its commit on the Hub
                return _encoder_at(config, revision, hub_options | {"local_files_only": True})
        try:
            return _encoder_at(config, revision, hub_options)
        except PnmaError as error:
            problems.append(" ".join(str(error).split()))
    # The recorded revision's problem, and that of the main branch. Earlier commits may hold no model at all.
    raise PnmaError("; on its main branch, ".join(dict.fromkeys(problems[: 2 if config.encoder_revision else 1])))


def _encoder_at(config: PnmaConfig, revision: str | None, hub_options: dict[str, Any]) -> PublishedEncoder:
    name = f"{config.encoder_name}"
    fetched = fetch_encoder(name, copy.deepcopy(config.encoder_config), revision=revision, **hub_options)
    if config.encoder_digest is None:
        return PublishedEncoder(*fetched, revision, encoder_digest(*fetched))
    if not (marker := _verified_marker(config, revision, hub_options)).exists():
        if encoder_digest(*fetched) != config.encoder_digest:
            raise PnmaError(f"the encoder {name} is not the one that this model was trained on (its SHA-256 differs)")
        with suppress(OSError):  # with a read-only cache, every load checks
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
    return PublishedEncoder(*fetched, revision, config.encoder_digest)


def _verified_marker(config: PnmaConfig, revision: str | None, hub_options: dict[str, Any]) -> Path:
    """An empty file that says that the encoder's files had the config's digest. Writing to one changes its name."""
    options = hub_options | {"revision": revision, "local_files_only": True, "force_download": False}
    folder = Path(cached_file(config.encoder_name, CONFIG_FILE, **options)).parent.resolve()
    stats = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
    files = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()]
    key = hashlib.sha256(repr((config.encoder_digest, folder, files)).encode()).hexdigest()
    return Path(constants.HF_ASSETS_CACHE, "pnma", "verified", key)


def _candidate_revisions(name: str, recorded: str | None, hub_options: dict[str, Any]) -> Iterator[str | None]:
    """Lists the revisions in which to look for the encoder.

    Format 1 recorded no revision, and a repo's history can be rewritten, so other revisions are tried as well.
    """
    if Path(name).is_dir():
        yield None
        return
    if recorded:
        yield recorded
    yield current_commit(name, **hub_options)
    with suppress(CacheNotFound):
        cached = scan_cache_dir(hub_options.get("cache_dir") or constants.HF_HUB_CACHE).repos
        yield from [revision.commit_hash for repo in cached if repo.repo_id == name for revision in repo.revisions]
    if not hub_options.get("local_files_only"):
        with suppress(OSError, HTTPError):
            commits = HfApi(token=hub_options.get("token")).list_repo_commits(name)
            yield from [commit.commit_id for commit in commits[:_MOST_EARLIER_COMMITS]]
