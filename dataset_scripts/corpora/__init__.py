"""The free corpora: where each comes from, and how it becomes files to train on."""

from .catalogue import CORPORA, FreeCorpus
from .download import GITHUB
from .install import install

__all__ = ["CORPORA", "GITHUB", "FreeCorpus", "install"]
