"""Labelling a corpus in parts, which several processes can share and a killed run can keep."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TextIO

from ..documents import Record
from ..errors import PnmaError, counted
from ..output.drafts import kept_folder, remove_tree, reserved
from ..output.files import open_output, replacing, require_replaceable

PART_CHARACTERS = 200_000
# A part's first line holds its tally, which is known only once the rest is written.
_TALLY_CHARACTERS = 60


@dataclass
class Tally:
    """How many sentences were labelled or are in another language, and how many records were refused."""

    labelled: int = 0
    refused: int = 0
    foreign: int = 0

    def refuse(self, error: PnmaError) -> None:
        """Reports and counts a refusal."""
        self.refused += 1
        print(f"pnma: {error}", file=sys.stderr)

    def require_no_refusal(self) -> None:
        """Makes a finished run end with an error status if it refused anything."""
        if self.refused:
            raise PnmaError(f"{counted(self.refused, 'record was', 'records were')} refused; the others are labelled")


def launched_state() -> Any:
    """Accelerate's view of this process, if it is one of several."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return None
    from accelerate import PartialState

    from ..training.processes import uses_gpu

    # The processes meet only at the end, and one may by then be far behind.
    return PartialState(cpu=not uses_gpu(), timeout=timedelta(days=7))


@contextmanager
def reserved_for_parts(output: Path, state: Any) -> Iterator[None]:
    """Reserves the output for this run. Of several processes the first does so, and the others wait for that."""
    with ExitStack() as stack:
        if not state or state.is_main_process:
            require_replaceable(output)
            stack.enter_context(reserved(output))
            kept_folder(output).mkdir(exist_ok=True)
        if state:
            state.wait_for_everyone()
        yield


def label_in_parts(
    records: Iterable[Record],
    label: Callable[[list[Record], TextIO], Tally],
    accept: Callable[[Tally], None],
    job: str,
    output: Path,
    state: Any,
) -> Tally:
    """Labels the parts that no earlier run finished, and joins all of them unless `accept` raises for their tally.

    A part is named by its content and by `job`, which stands for the model and settings, so none is ever stale.
    """
    from ..embedding.layout import fill_batches  # imports torch

    rank, processes = (state.process_index, state.num_processes) if state else (0, 1)
    folder, paths = kept_folder(output), []
    for number, part in enumerate(fill_batches(records, lambda record: record.characters, PART_CHARACTERS)):
        paths.append(folder / hashlib.sha256(ascii([job, *map(Record.identity, part)]).encode()).hexdigest())
        if number % processes == rank and not paths[-1].exists():
            # Two processes may hold parts with the same content.
            with replacing(paths[-1], wait=True) as draft, draft.open("w", encoding="utf-8", newline="\n") as lines:
                lines.write(" " * _TALLY_CHARACTERS + "\n")
                tally = label(part, lines)
                lines.seek(0)
                lines.write(" ".join(map(str, astuple(tally))))
    if state:
        state.wait_for_everyone()
        state.destroy_process_group()
    total = Tally()
    if rank:
        return total
    with open_output(output) as stream:
        for path in paths:
            with path.open(encoding="utf-8", newline="\n") as part_file:
                counts = zip(astuple(total), part_file.readline().split(), strict=True)
                total = Tally(*(so_far + int(count) for so_far, count in counts))
                shutil.copyfileobj(part_file, stream)
        try:
            accept(total)
        except PnmaError:
            remove_tree(folder)  # resuming would only lead to the same refusal
            raise
    return total
