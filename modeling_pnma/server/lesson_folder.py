"""The folder in which a server keeps its lessons. It is a checkpoint, and always holds what the server has learnt."""

from collections.abc import Sequence
from pathlib import Path

import torch

from ..errors import PnmaError
from ..model import PnmaModel
from ..records import Sentence


class LessonFolder:
    """Changes a model's lessons and its saved copy together. The caller has reserved the folder."""

    def __init__(self, model: PnmaModel, path: Path) -> None:
        self._model, self._path = model, path
        # A precision that is chosen for one run of the server must not become the saved model's.
        self._precision = model.config.precision

    def change(self, forget: Sequence[str], teach: Sequence[Sentence]) -> list[str]:
        """Returns the taught sentences' ids once all is on disk. After any failure, the model is as it was."""
        earlier = self._model.lessons
        try:
            self._model.forget(forget)
            # The page lists lessons by their words. A push leaves those out.
            ids = self._model.teach(teach, store_text=True)
            self.save()
        except BaseException:
            self._model.lessons = earlier
            raise
        return ids

    def save(self) -> None:
        """Brings the folder up to date. After the first time, this writes only small files."""
        config = self._model.config
        running, config.precision = config.precision, self._precision
        try:
            self._model.save_lessons(self._path)
        finally:
            config.precision = running


def require_same_weights(stored: PnmaModel, named: PnmaModel, folder: Path, name: str) -> None:
    """Refuses a folder that was not made from the named model. Packing or a newer format changes only the files."""
    own, other = stored.state_dict(), named.state_dict()
    if own.keys() != other.keys() or not all(torch.equal(own[key].cpu(), other[key].cpu()) for key in own):
        raise PnmaError(
            f"{folder} was made from another model than {name}: leave out --model to continue it, "
            "or choose another folder"
        )
