"""What every format asks of a sentence, and how a fault in one is reported."""

import re
from collections.abc import Sequence

from modeling_pnma.frames import Frame, Style

MISSING_WORD = "[WORD]"
VERB = "V"
ROLE_CHARACTER = r"[^\s\x00-\x1f()*|]"
ROLE = re.compile(rf"(?![_-]\Z){ROLE_CHARACTER}+")


class SentenceError(Exception):
    """A fault within one sentence. The reader or writer that knows the file turns it into a `PnmaError`."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def check_frames(frames: Sequence[Frame], length: int, style: Style) -> None:
    seen = set()
    for frame in frames:
        if not 0 <= frame.predicate < length:
            raise SentenceError(f"predicate {frame.predicate} is not among the {length} words, which count from 0")
        if frame.predicate in seen:
            raise SentenceError(f"predicate {frame.predicate} has two frames")
        seen.add(frame.predicate)
        _check_range(frame.verb_range, length, f"predicate_words of predicate {frame.predicate}")
        for argument in frame.arguments:
            name = f"{argument.role} of predicate {frame.predicate}"
            if argument.role == VERB:
                raise SentenceError(f"{name} is no argument; give its range as predicate_words")
            _check_range(argument.words, length, name)
            if style == "heads" and argument.words[1] - argument.words[0] != 1:
                raise SentenceError(f"{name} covers {list(argument.words)}, but a head is one word")


def _check_range(words: tuple[int, int], length: int, name: str) -> None:
    if not 0 <= words[0] < words[1] <= length:
        raise SentenceError(
            f"{name} covers {list(words)}, which is no range of the {length} words; "
            "ranges count from 0 and exclude their end"
        )
