"""The sentences that a run trains and evaluates on."""

from collections.abc import Sequence
from dataclasses import dataclass

from accelerate import Accelerator

from dataset_scripts.builders import load_corpus, sentence_from_row

from ..errors import PnmaError
from ..frames import Style, expressible
from ..records import Sentence
from .cache import digest
from .processes import say


@dataclass
class Corpus:
    train: list[Sentence]
    dev: list[Sentence]
    # From another source, such as the frame files' examples.
    extra: list[Sentence]
    style: Style

    @classmethod
    def load(
        cls,
        accelerator: Accelerator,
        train: Sequence[str],
        dev: Sequence[str],
        extra: Sequence[str],
        format: str | None,
    ) -> "Corpus":
        splits = [_annotated(accelerator, inputs, format) for inputs in (train, dev)]
        others = _annotated(accelerator, extra, None) if extra else []
        style = splits[0][0].style
        for sentence in splits[0] + splits[1] + others:
            if sentence.style != style:
                raise PnmaError(f"{sentence.place(0)}: roles on {sentence.style}, after roles on {style}")
        lost = sum(len(f.arguments) - len(expressible(f, style)) for sentence in splits[0] for f in sentence.frames)
        if lost:
            say(accelerator, f"{lost:,} training arguments overlap another, and one tag per word cannot hold them")
        known, roles = {tuple(sentence.words) for split in splits for sentence in split}, _roles(splits[0])
        usable = [s for s in others if s.frames and tuple(s.words) not in known and _roles([s]) <= roles]
        if left_out := len(others) - len(usable):
            causes = "are in the training or development data, or have no frame or a role that training lacks"
            say(accelerator, f"{left_out:,} extra sentences are left out: they {causes}")
        return cls(splits[0], splits[1], usable, style)

    @property
    def roles(self) -> set[str]:
        """Those of the training sentences."""
        return _roles(self.train)

    def digest(self) -> str:
        splits = (self.train, self.dev, self.extra)
        return digest([[digest(sentence.to_dict()) for sentence in split] for split in splits])


def _roles(sentences: Sequence[Sentence]) -> set[str]:
    return {a.role for sentence in sentences for frame in sentence.frames for a in frame.arguments} - {"V"}


def _annotated(accelerator: Accelerator, inputs: Sequence[str], format: str | None) -> list[Sentence]:
    sentences = [sentence_from_row(row) for row in load_corpus(inputs, format)]
    annotated = [sentence for sentence in sentences if sentence.coverage != "none" and sentence.words]
    if not any(sentence.frames for sentence in annotated):
        raise PnmaError(f"{', '.join(inputs)}: no sentence has a frame")
    if left_out := len(sentences) - len(annotated):
        say(accelerator, f"{', '.join(inputs)}: {left_out:,} sentences are not annotated and are left out")
    return annotated
