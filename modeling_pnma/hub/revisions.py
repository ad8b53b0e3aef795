"""Finding the revision of a published encoder that a model was trained on."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import HfApi, constants, scan_cache_dir, try_to_load_from_cache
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
    name, layers = f"{config.encoder_name}", copy.deepcopy(config.encoder_config)
    folder = None if hub_options.get("force_download") else _local_folder(name, revision, hub_options)
    if config.encoder_digest and folder and (tokenizer := _verified_tokenizer(config, folder)):
        return PublishedEncoder(*fetch_encoder(str(folder), layers, tokenizer), revision, config.encoder_digest)
    transformer, tokenizer = fetch_encoder(name, layers, revision=revision, **hub_options)
    digest = encoder_digest(transformer, tokenizer)
    if config.encoder_digest not in (None, digest):
        raise PnmaError(f"the encoder {name} is not the one that this model was trained on (its SHA-256 differs)")
    if config.encoder_digest and (folder := _local_folder(name, revision, hub_options)):
        with suppress(OSError):  # with a read-only cache, every load checks
            (marker := _verified_marker(config, folder)).parent.mkdir(parents=True, exist_ok=True)
            marker.write_text(tokenizer.to_str(), encoding="utf-8")
    return PublishedEncoder(transformer, tokenizer, revision, digest)


def _local_folder(name: str, revision: str | None, hub_options: dict[str, Any]) -> Path | None:
    """Where an encoder's files lie, if they are on this machine. Finding out makes no request."""
    if Path(name).is_dir():
        return Path(name).resolve()
    found = revision and try_to_load_from_cache(name, CONFIG_FILE, hub_options.get("cache_dir"), revision)
    return Path(found).parent.resolve() if found and isinstance(found, str) else None


def _verified_tokenizer(config: PnmaConfig, folder: Path) -> Tokenizer | None:
    """The encoder's tokenizer, if an earlier load has checked these files against the config's digest."""
    try:
        return Tokenizer.from_file(str(_verified_marker(config, folder)))
    except Exception:  # the library's type for a file that is missing or half written
        return None


def _verified_marker(config: PnmaConfig, folder: Path) -> Path:
    """A file that says that the encoder's files had the config's digest. Writing to one of them changes its name.

    It holds the tokenizer, which transformers takes three times as long to build as this file takes to read.
    """
    stats = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
    files = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()]
    key = hashlib.sha256(repr((config.encoder_digest, folder, files)).encode()).hexdigest()
    return Path(constants.HF_ASSETS_CACHE, "pnma", "verified", f"{key}.json")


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
