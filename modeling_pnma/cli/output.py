"""Keeps a command's output from destroying its input, or from becoming part of it."""

import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from dataset_scripts.inputs import CORPUS_NAME, STANDARD_INPUT, Source, find_sources
from dataset_scripts.left_behind import left_behind

from ..errors import PnmaError
from ..output.files import descriptor_of, is_stream
from ..records import Sentence


@dataclass
class InputsAndOutput:
    """The files that a command reads, and how they relate to the one that it writes."""

    sources: list[Source]
    output: str | None
    in_place: bool = False  # the output is one of the sources

    @classmethod
    def of(
        cls,
        inputs: Sequence[str],
        output: str | None,
        is_earlier_output: Callable[[Source], bool] = lambda _: False,
        wanted: re.Pattern[str] = CORPUS_NAME,
    ) -> "InputsAndOutput":
        """Finds the sources. The output is among them only if it was named itself, and not by a folder or a glob."""
        _require_no_model_file(output)
        files = cls(find_sources(inputs, wanted) if inputs else [], output)
        written = _identity(descriptor_of(output) or f"{output}")
        for source in list(files.sources) if written else ():
            paths = [path for path in source.paths if _identity(path) == written]
            if not paths:
                continue
            if written not in map(_identity, inputs):
                if Path(paths[0]).stat().st_size and not is_earlier_output(source):
                    raise PnmaError(f"{paths[0]} is both the output and one of the inputs; choose another --output")
                files.sources.remove(source)
            elif is_stream(output):
                raise PnmaError(f"{source.name} is also where the output goes, so it would be read without end")
            else:
                files.in_place = True
        return files

    def require_no_loss(self, lost: Collection[str]) -> None:
        """Refuses to replace an input with an output that lacks the things in `lost`."""
        if self.in_place and lost:
            raise PnmaError(
                f"{self.output} is also the input, and replacing it would lose {', '.join(sorted(lost))}; "
                "choose another --output"
            )

    def require_room_for(self, sentence: Sentence, format: str) -> None:
        """Refuses to replace an input with a corpus format that cannot hold all of one of its sentences."""
        if self.in_place:
            own_words = format == "props" and all(source.words_path is None for source in self.sources)
            self.require_no_loss(left_behind(sentence, format) | ({"the words"} if own_words else set()))

    def require_result(self, sentences: int, wanted: str = "sentence") -> None:
        """Refuses to replace a file with the result of a run that had no sentence to write."""
        if sentences or is_stream(self.output):
            return
        if (path := Path(f"{self.output}")).exists() and path.stat().st_size:
            raise PnmaError(f"the input holds no {wanted}, so {path} is left as it was")


def _require_no_model_file(output: str | None) -> None:
    """Refuses an output that would replace a file of a checkpoint."""
    if is_stream(output) or not (path := Path(f"{output}").resolve()).with_name("config.json").is_file():
        return
    from ..hub.ownership import folder_destination  # slow to import

    if path.name in folder_destination(path.parent).own:
        raise PnmaError(f"{output} is a file of the model in {path.parent}; choose another --output")


def _identity(file: str | int) -> tuple[int, int] | None:
    """What all names and descriptors of one regular file share."""
    try:
        status = os.stat(sys.stdin.fileno() if file == STANDARD_INPUT else file)  # noqa: PTH116 (takes descriptors)
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
