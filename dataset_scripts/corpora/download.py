"""Fetches the archive of one commit of a GitHub repository."""

import shutil
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from modeling_pnma.errors import PnmaError

GITHUB = "https://github.com"
_PATIENCE_IN_SECONDS = 60


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str

    def url(self, mirror: str) -> str:
        return f"{mirror.rstrip('/')}/{self.repository}/archive/{self.commit}.tar.gz"

    def download(self, mirror: str, folder: Path) -> Path:
        url, archive = self.url(mirror), folder / f"{Path(self.repository).name}.tar.gz"
        try:
            with urlopen(url, timeout=_PATIENCE_IN_SECONDS) as response, archive.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException, ValueError) as error:
            raise PnmaError(f"cannot download {url}: {error}") from error
        return archive
