"""The CoNLL-2005 and CoNLL-2009 scores in pure Python. The significance test, which needs NumPy, is in `bootstrap`."""

from .counts import Counts
from .result import Score
from .scorer import score

__all__ = ["Counts", "Score", "score"]
