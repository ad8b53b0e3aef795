"""A folder that a command keeps a taught model in. No lesson in it is lost unless the user removes it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import PnmaError
from ..output.drafts import reserved
from ..output.folders import require_room
from ..roles.tags import TagScheme

if TYPE_CHECKING:
    from ..model import PnmaModel


@dataclass
class TaughtFolder:
    path: Path
    # The checkpoint to load, and the ids of the folder's lessons if that is another one.
    source: str | None
    other_lessons: Collection[str] = ()

    def require_lessons_kept(self, model: "PnmaModel") -> None:
        """Refuses to go on if saving this model here would drop lessons that the folder holds."""
        if lost := set(self.other_lessons) - {lesson.id for lesson in model.lessons}:
            raise PnmaError(
                f"{self.path} holds taught sentences that would be lost ({len(lost):,}): pass --model {self.path} to "
                "add to them, or choose another folder"
            )


@contextmanager
def taught_folder(path: Path, source: str | None, overwrite: bool = False) -> Iterator[TaughtFolder]:
    """Reserves the folder. If it is `source`, or holds lessons and no source is named, its own model is continued."""
    from ..hub.checkpoint import Checkpoint
    from ..hub.ownership import folder_destination
    from ..hub.saving import require_saveable
    from ..hub.storage import LESSONS_FILE, read_lessons

    with reserved(path, is_folder=True):
        config = folder_destination(path).config
        has_lessons = config is not None and LESSONS_FILE in config["files"]
        is_source = config is not None and source is not None and Path(source).resolve() == path.resolve()
        if is_source or (has_lessons and source is None):
            yield TaughtFolder(path, str(path))
            return
        require_saveable(path)
        if config is not None and not has_lessons and not overwrite:
            raise PnmaError(
                f"{path} holds a model without lessons: pass --model {path} to teach it, or --overwrite to replace it"
            )
        if config is None or not has_lessons:
            require_room(path, overwrite)
            yield TaughtFolder(path, source)
            return
        if not overwrite:
            raise PnmaError(f"{path} holds a taught model: pass --model {path} to add to it, or choose another folder")
        scheme = TagScheme(config["style"], config["roles"], config["boundary_tags"])
        lessons = read_lessons({LESSONS_FILE: Checkpoint(path).path(LESSONS_FILE)}, config["format_version"], scheme)
        yield TaughtFolder(path, source, [lesson.id for lesson in lessons])
