"""Semantic role labelling with a nearest-neighbour memory."""

from .errors import PnmaError
from .records import Argument, Frame, Sentence

__all__ = ["Argument", "Frame", "PnmaError", "Sentence"]
