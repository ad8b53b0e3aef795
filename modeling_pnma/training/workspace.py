"""A run's output folder: who may write to it, the state that lets a killed run resume, and the finished model."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from ..errors import PnmaError
from ..hub.checkpoint import CONFIG_FILE, RECORD_FILE
from ..hub.saving import require_room_for_model, require_saveable
from ..model import PnmaModel
from ..output.drafts import remove_tree, reserved
from ..output.files import replacing


class Workspace:
    """A run's unfinished files.

    Until it is done, a run keeps everything under `OUTPUT/.in-progress`. Only the main process writes.
    """

    def __init__(self, output: Path, fingerprint: str) -> None:
        """Names the folders of a run. `fingerprint` stands for all that decides the run's result."""
        self.output = output
        self.fingerprint = fingerprint
        self.folder = output / ".in-progress"
        self._claim = self.folder / f"run-{fingerprint}"
        self._state = self._claim / "state.pt"
        self._reservation = ExitStack()
        self._is_done = False

    def claim(self, overwrite: bool) -> bool:
        """Makes the folder this run's until `release`. False if this very run has already finished there."""
        self._reservation.enter_context(reserved(self.output, is_folder=True))
        others = set(self.folder.glob("run-*")) - {self._claim}
        if not self._claim.exists() and not overwrite:
            if self._is_finished():
                self._is_done = not others  # another run's state is not ours to clear
                return False
            if others:
                raise PnmaError(
                    f"{self.output} holds an unfinished run with other data or settings: repeat its command to "
                    "resume it, or pass --overwrite"
                )
            require_room_for_model(self.output, overwrite, ignoring=[self.folder.name])
        require_saveable(self.output)
        for other in others:
            remove_tree(other)
        self._claim.mkdir(parents=True, exist_ok=True)
        return True

    def _is_finished(self) -> bool:
        record = self.output / RECORD_FILE
        return (
            (self.output / CONFIG_FILE).exists()
            and record.exists()
            and self.fingerprint.encode() in record.read_bytes()
        )

    def load_state(self) -> dict[str, Any] | None:
        return torch.load(self._state, map_location="cpu", weights_only=True) if self._state.exists() else None

    def save_state(self, state: dict[str, Any]) -> None:
        # Given a path, torch would not say why a write failed.
        with replacing(self._state) as draft, draft.open("wb") as stream:
            torch.save(state, stream)

    def finish(self, model: PnmaModel, record: dict[str, Any]) -> None:
        """Saves the model. Killed at any point, the run still has its state and saves again."""
        model.record, model.edited_card = record | {"fingerprint": self.fingerprint}, None
        model.save_pretrained(self.output, packed="auto")
        # One rename gives up the claim, so a kill during the clean-up cannot leave a claim without its state.
        remove_tree(self.folder / "finished")
        self._claim.rename(self.folder / "finished")
        self._is_done = True

    def release(self) -> None:
        """Lets other runs write to the folder, after clearing a finished run's state and caches."""
        if self._is_done:
            remove_tree(self.folder)
        self._reservation.close()
