"""The tag scores of a batch of propositions. A proposition is a sentence with one of its predicates."""

from dataclasses import dataclass

from torch import Tensor

from ..embedding.layout import Layout
from ..frames import Frame


@dataclass
class RoleScores:
    """Tag scores for propositions of similar length, with the vectors that they came from."""

    frames: list[tuple[int, Frame]]  # each with the number of its sentence
    lemmas: list[str]  # each predicate's, as the model sees it
    layout: Layout
    words: Tensor  # [words, size] the embedder's vectors
    inputs: Tensor  # [propositions, width, size] what the stack read
    states: Tensor  # [propositions, width, size] what it gave
    logits: Tensor  # [propositions, width, tags] the classifier's scores for those states
    # Added to any classifier's scores, a memory's too: the attention's share, and that of format 1's lessons.
    bias: Tensor | None = None

    @property
    def emissions(self) -> Tensor:
        """[propositions, width, tags] what the decoder reads."""
        return self.logits if self.bias is None else self.logits + self.bias

    @property
    def sentences(self) -> list[int]:
        """The number of each proposition's sentence."""
        return [number for number, _ in self.frames]
