"""The free corpora: where each comes from, and how it becomes files to train on."""

from .catalogue import CORPORA, Corpus
from .download import GITHUB
from .install import install

__all__ = ["CORPORA", "GITHUB", "Corpus", "install"]
