"""Which files in a folder or a Hub repo belong to the checkpoint there. No others are replaced or removed."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from ..output.drafts import OutputError
from ..output.folders import is_stand_in
from .checkpoint import CARD_FILE, CONFIG_FILE, RECORD_FILE, UNFINISHED_SAVE, parsed_config
from .endpoint import HANDLER_FILE, REQUIREMENTS_FILE
from .export import CODE_FILE
from .migration import FORMAT1_CODE, is_format1_code
from .seals import is_as_generated

# A checkpoint works without these, so a user's own file of the same name stays, and ours is left out.
DISPENSABLE_FILES = (CARD_FILE, HANDLER_FILE, REQUIREMENTS_FILE)


class Destination:
    """A place to which a checkpoint is about to be written."""

    def __init__(self, place: str, names: Collection[str], read: Callable[[str], bytes]) -> None:
        """Describes a folder or a repo.

        `names` are the files there, `read` gives one's content, and `place` is what messages call it.
        """
        self.place, self.names, self.read = place, set(names), read
        self.config = parsed_config(read(CONFIG_FILE)) if CONFIG_FILE in self.names else None
        self.own = {name for name in self.names if "/" not in name and self._is_own(name)}

    def _is_own(self, name: str) -> bool:
        if name in DISPENSABLE_FILES:
            return is_as_generated(name, self.read(name).decode(errors="replace"))
        if self.config is None:
            return False
        unfinished = self.config.get(UNFINISHED_SAVE, {})
        if name in (CONFIG_FILE, RECORD_FILE, *self.config["files"], *unfinished.get("obsolete", ())):
            return True
        if self.config.get("format_version") == 1 and name in FORMAT1_CODE:
            return is_format1_code(name, self.read(name))
        return is_stand_in(name) or (name == CODE_FILE and "auto_map" in self.config)

    def require_no_clash(self, names: Collection[str]) -> None:
        """Refuses to write files of these names over files that are not the checkpoint's."""
        if clashes := sorted(self.names.intersection(names).difference(self.own, DISPENSABLE_FILES)):
            raise OutputError(
                f"{self.place} has files of its own that a checkpoint would replace ({', '.join(clashes)}): "
                "choose another place, or move them away"
            )

    def keeps(self, name: str) -> bool:
        """Whether a user's own or edited file takes the place of our dispensable one."""
        return name in self.names - self.own


def folder_destination(folder: Path, names: Collection[str] = ()) -> Destination:
    """A local folder. Each of `names` is looked up too, as macOS and Windows take Config.json for config.json."""

    def read(name: str) -> bytes:
        return (folder / name).read_bytes() if (folder / name).is_file() else b""

    listed = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    return Destination(str(folder), [*listed, *(name for name in names if os.path.lexists(folder / name))], read)
