"""What both phases do around the loop: start the processes, claim the output, and save the result."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from dataset_scripts.corpora.catalogue import credits_of

from ..embedding.encoder import TransformerEncoder
from ..labelling import check_requests
from ..model import PnmaModel
from .cache import digest, weights_digest
from .corpus import Corpus
from .loop import Loop, Phase
from .processes import on_main, say, start_accelerator
from .recipe import Schedule
from .workspace import Workspace

_PATH_SETTINGS = ("start_from", "encoder", "elmo", "vectors", "frames")


@dataclass(kw_only=True)
class Job:
    """Where a run reads and writes. Unlike the recipe, these do not change what it learns from the data."""

    train: list[str]
    dev: list[str]
    output: Path
    extra: Sequence[str] = ()
    format: str | None = None
    cache: Path | None = None
    overwrite: bool = False
    log_with: list[str] | None = None
    checkpoint_seconds: float = 300


class Run:
    def __init__(self, job: Job, recipe: Schedule, build: Callable[[Corpus], PnmaModel]) -> None:
        self.job, self.recipe = job, recipe
        self.accelerator: Accelerator = start_accelerator(recipe.precision, job.log_with or [], job.output / "logs")
        with self.accelerator.main_process_first():
            self.corpus = Corpus.load(self.accelerator, job.train, job.dev, job.extra, job.format)
            self.model = build(self.corpus).eval()
        if isinstance(encoder := self.model.embedder.encoder, TransformerEncoder):
            encoder.precision = None  # the run's own applies
        check_requests(self.model, self.corpus.train + self.corpus.dev + self.corpus.extra)
        self.model_digest = digest(weights_digest(self.model), asdict(self.model.vocabulary))
        self.model.to(self.accelerator.device)
        # Only their names: the record and the card get published, and the files' contents are in the digest.
        self.settings = {
            name: Path(value).name if name in _PATH_SETTINGS and value and Path(value).exists() else value
            for name, value in asdict(recipe).items()
        }
        # A run can resume on another number of processes if the accumulation makes up for it.
        decisive = self.settings | {"accumulation": self.accelerator.num_processes * recipe.accumulation}
        self.workspace = Workspace(job.output, digest(decisive, self.corpus.digest(), self.model_digest))
        self.cache = job.cache or self.workspace.folder / "cache"

    def carry_out(self, work: Callable[["Run"], None]) -> None:
        """Calls `work`, which ends with `finish`, unless the output already holds this run's result."""
        try:
            if self._claim():
                work(self)
            # Windows and NFS cannot delete the caches until every process has let go of their mapped files.
            gc.collect()
            self.accelerator.wait_for_everyone()
        finally:
            self.workspace.release()
        self.accelerator.end_training()

    def _claim(self) -> bool:
        """False if there is nothing left to do."""
        claimed = on_main(self.accelerator, lambda: self.workspace.claim(self.job.overwrite))
        if not claimed:
            say(self.accelerator, f"{self.job.output} already holds the result of this run")
        return claimed

    def learn(self, phase: Phase) -> dict[str, Any]:
        """Trains, and returns the phase's part of the record."""
        self.accelerator.init_trackers("pnma", config=self.settings)
        files = [*self.job.train, *self.job.extra, *["frames-examples.jsonl"] * bool(self.settings.get("frames"))]
        loop = Loop(self.accelerator, self.model, phase, self.recipe, self.workspace)
        return {
            "recipe": self.settings,
            "processes": self.accelerator.num_processes,
            "train": [Path(path).name for path in self.job.train],
            "dev": [Path(path).name for path in self.job.dev],
            "extra": [Path(path).name for path in self.job.extra],
            "credits": credits_of(Path(file).name for file in files),
            "extra_sentences": len(self.corpus.extra),
            "sentences": len(self.corpus.train),
            "predicates": sum(len(sentence.frames) for sentence in self.corpus.train),
            "history": loop.run(self.job.checkpoint_seconds),
        }

    def finish(self, record: dict[str, Any]) -> None:
        self.accelerator.wait_for_everyone()
        on_main(self.accelerator, lambda: self.workspace.finish(self.model, record))
        say(self.accelerator, f"saved {self.job.output}")
