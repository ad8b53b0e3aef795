"""Fetches the archive of one commit of a GitHub repository."""

import shutil
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from modeling_pnma.errors import PnmaError

GITHUB = "https://github.com"
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class PinnedRepository:
    """One commit of a GitHub repository."""

    name: str
    commit: str

    def url(self, mirror: str) -> str:
        return f"{mirror.rstrip('/')}/{self.name}/archive/{self.commit}.tar.gz"

    def download(self, mirror: str, folder: Path) -> Path:
        url, archive = self.url(mirror), folder / f"{Path(self.name).name}.tar.gz"
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, archive.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException, ValueError) as error:
            raise PnmaError(f"cannot download {url}: {error}") from error
        return archive
