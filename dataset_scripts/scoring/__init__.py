"""The CoNLL-2005 and CoNLL-2009 scores in pure Python. The significance test, which needs NumPy, is in `bootstrap`."""

from pathlib import Path

from .counts import Counts
from .result import Score
from .scorer import score

METRIC_PATH = str(Path(__file__).with_name("conll_srl.py"))

__all__ = ["METRIC_PATH", "Counts", "Score", "score"]
