"""How the files of an earlier checkpoint format become those of the current one."""

import hashlib
import json
import re
from typing import Any

from torch import Tensor

from ..frames import VERB
from ..roles.tags import TagScheme

# Format 1's names for tensors and ours, applied in this order.
_RENAMED_TENSORS = {
    r"^role_head\.": "tagger.",
    r"^predicate_head\.": "predicate_finder.",
    r"^memory_head\.(?=classifier\.|decoder\.)": "memory.tagger.",
    r"^memory_head\.mixing$": "memory.vote_weights",
    r"^memory_head\.": "memory.",
    r"\.clues\.weight$": ".features.weight",
}
# The modules that format 1 copied into a checkpoint without listing them, each with the start of its SHA-256.
_FORMAT1_MODULES = """
allennlp_view:83b96f1e architecture:4f39ce14 argument_head:fd7a5c54 card:888caab0 checkpoint:ad27f7da clues:0dc71ad0
conditioning:9c8e86f3 configuration:2b665e75 crf:6c9d69e4 decoders:84710f0f decoding:d4cdb27a display:37b07051
elmo:2f742faa embedder:1e341e2b encoder:59392cad errors:41016d05 explanation:6687044e heads:2cf451ce
html_view:bc5d1070 inference:71bb0f46 int8:b15484fb labelling:9dd13a50 layout:abb3ba2e lessons:8b53a437
lexicon:a88ea195 limits:daaea4d7 memory:258176b3 model:910ddd2c packing:6e132d8f pipeline:32cefae9
predicates:37d06d1d pretrained:33636bd0 publishing:0b5fbc01 readings:c4b0db66 records:86655623 search:29275669
sentence_splitting:a9746797 spans:01e629fa spelling:3a5a04ed splitting:c8566ddd stacks:f392fb83 storage:8f3ee7fc
tags:1cf36c18 teaching:30083151 vocabulary:283e63bc word_splitting:16853feb
"""
FORMAT1_CODE = {f"{entry[:-9]}.py": entry[-8:] for entry in _FORMAT1_MODULES.split()}


def is_format1_code(name: str, content: bytes) -> bool:
    """Whether a file is one of those copies, and not a user's own or edited module of the same name."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:8] == FORMAT1_CODE.get(name)


def migrated_settings(format_version: int) -> dict[str, Any]:
    """The settings that an earlier format lacks, where it needs another value than their default."""
    return {"votes_on_continuations": True} if format_version == 1 else {}


def migrated_weights(weights: dict[str, Tensor], format_version: int) -> dict[str, Tensor]:
    """The tensors under their current names."""
    if format_version == 1:
        for old, new in _RENAMED_TENSORS.items():
            weights = {re.sub(old, new, name): tensor for name, tensor in weights.items()}
    return weights


def migrated_lessons(
    lessons: list[dict[str, Any]], metadata: dict[str, str], format_version: int, scheme: TagScheme
) -> list[dict[str, Any]]:
    """The lessons with their current keys. Format 1 had tag numbers, which become roles and names."""
    if format_version == 1:
        metadata["tag_names"] = json.dumps(scheme.names)
        for frame in (frame for lesson in lessons for frame in lesson["frames"]):
            tags = frame.pop("tags")
            spans = _tagged_spans(tags, scheme)
            frame["model_lemma"], frame["word_errors"] = frame.pop("topic"), len(tags)
            frame["arguments"] = [span for span in spans if span[0] != VERB]
            frame["predicate_words"] = next(((a, b) for role, a, b in spans if role == VERB and b - a > 1), None)
    return lessons


def _tagged_spans(tags: list[int], scheme: TagScheme) -> list[tuple[str, int, int]]:
    spans: list[tuple[str, int, int]] = []
    for at, tag in enumerate(tags):
        if (role := scheme.roles[tag]) is not None:
            spans.append((role, spans.pop()[1] if scheme.continuation[tag] == tag else at, at + 1))
    return spans
