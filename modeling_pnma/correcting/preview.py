"""Which frames of a corpus differ between two sets of lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..frames import Frame
from ..memory.lessons.collection import Lessons
from ..records import Sentence
from ..views.display import printable
from .review import frame_line


@dataclass
class Change:
    """A frame that lessons change, add or remove."""

    sentence: Sentence  # as it is labelled with the lessons
    predicate: int
    # None where the word is no predicate.
    before: Frame | None
    after: Frame | None

    def to_dict(self) -> dict[str, Any]:
        before, after = (frame and frame.to_dict() for frame in (self.before, self.after))
        return {"sentence": self.sentence.to_dict(), "predicate": self.predicate, "before": before, "after": after}

    def lines(self, language: str = "en") -> list[str]:
        """The new frame in the bracket notation, under comments that give its place and the old frame."""
        before, after = (frame_line(self.sentence, f, self.predicate, language) for f in (self.before, self.after))
        place = [f"# {printable(self.sentence.place(0))}"] if self.sentence.origin else []
        return [*place, f"# was: {before}", after]


def changed_frames(before: Iterable[Sentence], after: Iterable[Sentence], lessons: Lessons) -> Iterator[Change]:
    """Compares two labellings of the same sentences, apart from their scores and from the frames that were taught."""
    for old, new in zip(before, after, strict=True):
        old_frames, new_frames = ({frame.predicate: frame for frame in side.frames} for side in (old, new))
        for predicate in sorted(old_frames.keys() | new_frames.keys()):
            frames = old_frames.get(predicate), new_frames.get(predicate)
            if _labels_of(frames[0]) != _labels_of(frames[1]) and not lessons.dictates(new, predicate):
                yield Change(new, predicate, *frames)


def _labels_of(frame: Frame | None) -> Any:
    return frame and (
        frame.roleset,
        frame.verb_range,
        [(argument.role, argument.words) for argument in frame.arguments],
    )
