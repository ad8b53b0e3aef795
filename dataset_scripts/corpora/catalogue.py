"""The corpora on offer, each pinned to its commits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .download import PinnedRepository
from .ewt import prepare_ewt
from .unpack import prepare_frames, prepare_universal_propositions


@dataclass(frozen=True)
class FreeCorpus:
    """A corpus that `pnma data` can download and prepare."""

    credit: str
    repositories: tuple[PinnedRepository, ...]
    # Globs, relative to the output folder, that match all that `prepare` writes.
    outputs: tuple[str, ...]
    # Takes the folder to write to and then each repository's archive, and yields lines for the user.
    prepare: Callable[..., Iterator[str]]


CORPORA = {
    "ewt": FreeCorpus(
        "English Web Treebank: roles by the PropBank project, words and syntax by UD English EWT; CC BY-SA 4.0",
        (
            PinnedRepository("propbank/propbank-release", "4abade0b53ce4a181e1d98b3518101c1a44d395a"),
            PinnedRepository("UniversalDependencies/UD_English-EWT", "d66085c1146283328dd503e6cc8da64d72149131"),
        ),
        ("ewt/ewt-*.gold_conll", "ewt/ewt-*.conll09"),
        prepare_ewt,
    ),
    "up": FreeCorpus(
        "Universal Propositions 1.0; CDLA-Sharing-1.0, over treebanks with licences of their own, some non-commercial",
        (PinnedRepository("UniversalPropositions/UP-1.0", "b955f2aa8295834fcd0256c131de641116a8443a"),),
        ("up/*.conllu",),
        prepare_universal_propositions,
    ),
    "frames": FreeCorpus(
        "PropBank frame files, by the PropBank project; CC BY-SA 4.0",
        (PinnedRepository("propbank/propbank-frames", "c66e0ccf28b53f00051b187db83e937b5bee2e32"),),
        ("frames/*.xml", "frames-examples.jsonl"),
        prepare_frames,
    ),
}

_MASC_CREDIT = (
    "MASC: roles by the PropBank project, CC BY-SA 4.0; words from the Open American National Corpus (oanc/masc)"
)
# For each public corpus: the names that its files have, what a model card calls it, and its credit.
_PUBLISHED_AS = [
    ("ewt-*.*conll*", "propbank-ewt", CORPORA["ewt"].credit),
    ("*-up-*.conllu*", "universal-propositions", CORPORA["up"].credit),
    ("frames-examples.jsonl*", "propbank-frames", CORPORA["frames"].credit),
    ("masc-*.gold_conll*", "propbank-masc", _MASC_CREDIT),
]


def credits_of(files: Iterable[str]) -> dict[str, str]:
    """The credit of each public corpus that one of these file names belongs to."""
    return {
        dataset: credit for file in files for pattern, dataset, credit in _PUBLISHED_AS if fnmatchcase(file, pattern)
    }
