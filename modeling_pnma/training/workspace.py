"""A run's output folder: who may write to it, the state that lets a killed run resume, and the finished model."""

import shutil
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from ..errors import PnmaError
from ..hub.card import RECORD_FILE
from ..hub.checkpoint import CONFIG_FILE, flush, move_files
from ..model import PnmaModel


class Workspace:
    """Until it is done, a run keeps everything under `OUTPUT/.in-progress`. Only the main process writes."""

    def __init__(self, output: Path, fingerprint: str) -> None:
        """`fingerprint` stands for all that decides the run's result."""
        self.output = output
        self.fingerprint = fingerprint
        self.folder = output / ".in-progress"
        self._claim = self.folder / f"run-{fingerprint}"
        self._state = self._claim / "state.pt"
        self._lock = FileLock(self.folder / "lock")

    def claim(self, overwrite: bool) -> bool:
        """Makes the folder this run's. False if this very run has already finished there."""
        if not self._claim.exists() and not overwrite:
            if self._is_finished():
                shutil.rmtree(self.folder, ignore_errors=True)
                return False
            if any(self.folder.glob("run-*")):
                raise PnmaError(
                    f"{self.output} holds an unfinished run with other data or settings: repeat its command to "
                    "resume it, or pass --overwrite"
                )
            if self.output.exists() and any(path != self.folder for path in self.output.iterdir()):
                raise PnmaError(f"{self.output} is not empty: choose another --output, or pass --overwrite")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise PnmaError(f"another run is writing to {self.output}") from None
        for other in set(self.folder.glob("run-*")) - {self._claim}:
            shutil.rmtree(other)
        self._claim.mkdir(exist_ok=True)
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
        scratch = self._state.with_suffix(".tmp")
        torch.save(state, scratch)
        flush(scratch)
        scratch.replace(self._state)

    def finish(self, model: PnmaModel, record: dict[str, Any]) -> None:
        """Killed at any point, the run still has its state and saves again."""
        model.record, model.edited_card = record | {"fingerprint": self.fingerprint}, None
        finished = self.folder / "model"
        shutil.rmtree(finished, ignore_errors=True)
        model.save_pretrained(finished)
        move_files(finished, self.output)
        # One rename gives up the claim, so a kill during the clean-up cannot leave a claim without its state.
        self._claim.rename(finished / "state")
        self._lock.release()
        shutil.rmtree(self.folder)
