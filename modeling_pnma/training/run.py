"""What both phases do around the loop: start the processes, claim the output, and save the result."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from dataset_scripts.corpora.catalogue import credits_of

from .. import checkpoint_of
from ..configuration import PnmaConfig
from ..embedding.encoder import TransformerEncoder
from ..errors import PnmaError
from ..labelling import check_requests
from ..model import PnmaModel
from ..records import Sentence
from .cache import digest, weights_digest
from .loop import Loop, Phase
from .processes import on_main, say, start_accelerator
from .recipe import Schedule, TrainRecipe
from .splits import Data, Splits, file_names
from .workspace import Workspace

_PATH_SETTINGS = ("start_from", "encoder", "elmo", "vectors", "frames")


@dataclass(kw_only=True)
class Job:
    """What a run reads and writes. The settings that decide how it learns are in the recipe."""

    train: Data
    dev: Data = ()
    output: Path
    recipe: Path | None = None
    extra: Data = ()
    pseudo_labelled: Data = ()
    # Scored once a new memory is finished, for the model card. It decides nothing.
    test: Data = ()
    # Files with the sentences' dependency trees, from which the first phase learns head words.
    dependencies: Sequence[str] = ()
    format: str | None = None
    cache: Path | None = None
    overwrite: bool = False
    log_with: list[str] | None = None
    checkpoint_seconds: float = 300
    # The output is a scratch folder of which the caller knows nothing.
    is_temporary: bool = False
    # These three are not in the recipe, because a model's recipe is handed down to whoever adapts it next.
    new_memory: bool = False
    public_text: bool = False
    credit: str | None = None

    def read(self, trained: PnmaConfig | None = None) -> Splits:
        """The job's sentences, for a new model or for the one that has the config `trained`."""
        return Splits.read(self.train, self.dev, self.extra, self.format, trained, self.pseudo_labelled)

    def require_other_output(self, source: str, flag: str) -> None:
        """Refuses to write over the model that the run starts from."""
        if Path(checkpoint_of(source)).resolve() == self.output.resolve():
            raise PnmaError(f"--output must differ from {flag}, which a killed run needs in order to resume")


class Run:
    """One phase's work on one model, in each of the processes."""

    def __init__(self, job: Job, recipe: Schedule, splits: Splits, model: PnmaModel) -> None:
        self.job, self.recipe, self.splits, self.model = job, recipe, splits, model.eval()
        self.accelerator: Accelerator = start_accelerator(recipe.precision, job.log_with or [], job.output / "logs")
        for note in splits.notes:
            say(self.accelerator, note)
        if isinstance(encoder := self.model.embedder.encoder, TransformerEncoder):
            # Where nothing tunes the encoder, its fast copy spares casting all weights for every batch.
            is_frozen = not isinstance(recipe, TrainRecipe) or recipe.tuning == "frozen"
            encoder.precision = "bf16" if is_frozen and self.accelerator.mixed_precision == "bf16" else None
        check_requests(model, splits.train + splits.dev + splits.extra + splits.pseudo)
        self.model_digest = digest(weights_digest(self.model), asdict(self.model.vocabulary))
        self.model.to(self.accelerator.device)
        # Only their names: the record and the card get published, and the files' contents are in the digest.
        self.settings = {
            name: Path(value).name if name in _PATH_SETTINGS and value and Path(value).exists() else value
            for name, value in asdict(recipe).items()
        }
        # A run can resume on another number of processes if the accumulation makes up for it.
        decisive = self.settings | {"accumulation": self.accelerator.num_processes * recipe.accumulation}
        # The files' digests stand for a trained model's memory, lessons and texts.
        start = (self.model_digest, model.config.files, job.new_memory, job.public_text, job.credit)
        self.workspace = Workspace(job.output, digest(decisive, splits.digest(), start))
        self.cache = job.cache or self.workspace.folder / "cache"

    @property
    def training_sentences(self) -> list[Sentence]:
        """Those that have something to teach. Both phases take the same, so that they can share cached features."""
        return [s for s in self.splits.train if s.frames or self.model.predicate_finder is not None]

    def carry_out(self, work: Callable[["Run"], None]) -> None:
        """Calls `work`, which ends with `finish`, unless the output already holds this run's result."""
        try:
            if self._claim():
                work(self)
            # Windows and NFS cannot delete the caches until every process has let go of their mapped files.
            self.accelerator.free_memory()
            self.accelerator.wait_for_everyone()
        finally:
            self.workspace.release()
        # Not end_training, which would also part the processes, and a script may go on to the other phase.
        for tracker in self.accelerator.trackers:
            tracker.finish()

    def _claim(self) -> bool:
        """Takes the output folder for this run. False if there is nothing left to do."""
        claimed = on_main(self.accelerator, lambda: self.workspace.claim(self.job.overwrite))
        if not claimed:
            say(self.accelerator, f"{self.job.output} already holds the result of this run")
        return claimed

    def learn(self, phase: Phase) -> dict[str, Any]:
        """Trains, and returns the phase's part of the record."""
        self.accelerator.init_trackers("pnma", config=self.settings)
        loop = Loop(self.accelerator, self.model, phase, self.recipe, self.workspace)
        how = {"recipe": self.settings, "processes": self.accelerator.num_processes}
        return how | self.data_record() | {"history": loop.run(self.job.checkpoint_seconds)}

    def data_record(self) -> dict[str, Any]:
        """What the record says of the run's data."""
        names = {name: file_names(getattr(self.job, name)) for name in ("train", "dev", "extra")}
        frames = ["frames-examples.jsonl"] * bool(self.settings.get("frames"))
        pseudo = {"files": file_names(self.job.pseudo_labelled), "sentences": len(self.splits.pseudo)}
        return names | {
            "pseudo_labelled": pseudo | {"credit": self.job.credit} if self.splits.pseudo else None,
            "credits": credits_of(names["train"] + names["extra"] + frames),
            "extra_sentences": len(self.splits.extra),
            "sentences": len(self.splits.train),
            "predicates": sum(len(sentence.frames) for sentence in self.splits.train),
        }

    def updated_record(self, kind: str, update: dict[str, Any]) -> dict[str, Any]:
        """The model's record with one more of the changes that came after its training."""
        return self.model.record | {"updates": [*self.model.record.get("updates", []), {"kind": kind} | update]}

    def finish(self, record: dict[str, Any]) -> None:
        """Saves the model with this record of how it was made."""
        self.accelerator.wait_for_everyone()
        on_main(self.accelerator, lambda: self.workspace.finish(self.model, record))
        if not self.job.is_temporary:
            say(self.accelerator, f"saved {self.job.output}")
