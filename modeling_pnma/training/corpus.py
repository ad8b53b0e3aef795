"""The sentences that a run trains and evaluates on."""

from collections.abc import Sequence
from dataclasses import dataclass

from accelerate import Accelerator

from dataset_scripts.builders import load_corpus, sentence_from_row

from ..errors import PnmaError
from ..records import Sentence, Style
from ..tags import expressible
from .cache import digest
from .processes import say


@dataclass
class Corpus:
    train: list[Sentence]
    dev: list[Sentence]
    style: Style

    @classmethod
    def load(cls, accelerator: Accelerator, train: Sequence[str], dev: Sequence[str], format: str | None) -> "Corpus":
        splits = [_annotated(accelerator, inputs, format) for inputs in (train, dev)]
        style = splits[0][0].style
        for sentence in splits[0] + splits[1]:
            if sentence.style != style:
                raise PnmaError(f"{sentence.place(0)}: roles on {sentence.style}, after roles on {style}")
        lost = sum(len(f.arguments) - len(expressible(f, style)) for sentence in splits[0] for f in sentence.frames)
        if lost:
            say(accelerator, f"{lost:,} training arguments overlap another, and one tag per word cannot hold them")
        return cls(splits[0], splits[1], style)

    @property
    def roles(self) -> set[str]:
        """Those of the training sentences."""
        return {a.role for sentence in self.train for frame in sentence.frames for a in frame.arguments} - {"V"}

    def digest(self) -> str:
        return digest([[digest(sentence.to_dict()) for sentence in split] for split in (self.train, self.dev)])


def _annotated(accelerator: Accelerator, inputs: Sequence[str], format: str | None) -> list[Sentence]:
    sentences = [sentence_from_row(row) for row in load_corpus(inputs, format)]
    annotated = [sentence for sentence in sentences if sentence.coverage != "none" and sentence.words]
    if not any(sentence.frames for sentence in annotated):
        raise PnmaError(f"{', '.join(inputs)}: no sentence has a frame")
    if left_out := len(sentences) - len(annotated):
        say(accelerator, f"{', '.join(inputs)}: {left_out:,} sentences are not annotated and are left out")
    return annotated
