"""The one training loop. A step's batches and random numbers depend only on the seed and the step's number."""

import math
import random
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor

from dataset_scripts.scoring import Score

from ..errors import PnmaError, counted
from ..model import PnmaModel
from ..output.progress import with_progress
from .dropout import with_quick_dropout
from .optimisation import build_optimizer, rate_factor
from .processes import say
from .recipe import Schedule
from .workspace import Workspace

# Left to choose, a run takes the usual epochs, or more on a corpus too small to give it enough steps.
_USUAL_EPOCHS, _MOST_EPOCHS, _ENOUGH_STEPS = 12, 60, 2000


@dataclass
class Phase:
    """What the loop trains: batches, a loss and a score. The parameters that require a gradient are trained."""

    # An epoch's batches, as numbers of sentences or arguments, from its number and a seeded random generator.
    batches: Callable[[int, random.Random], list[list[int]]]
    # For a batch: its summed loss, and how many terms that has.
    loss: Callable[[list[int]], Tensor]
    terms: Callable[[list[int]], int]
    evaluate: Callable[[], Score]
    # The parts that have dropout on; the rest stays in evaluation mode.
    learning: Sequence[torch.nn.Module]
    encoder_learning_rate: float = 0.0
    # False where the development data is too little to tell epochs apart: then the last one is kept.
    keeps_best: bool = True
    # The parameters whose names begin with one of these keys learn so many times as fast.
    rate_factors: dict[str, float] = field(default_factory=dict)


class _Objective(torch.nn.Module):
    """A phase's loss as a module, for Accelerate to distribute and to run in mixed precision."""

    def __init__(self, model: PnmaModel, loss: Callable[[list[int]], Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss
        # A batch without predicates leaves the stack unused, so unused parameters must be looked for. PyTorch warns
        # against that unless the first step has one.
        self.unused = torch.nn.Parameter(torch.zeros(1, device=model.device))

    def forward(self, batch: list[int]) -> Tensor:
        return self.loss(batch)


@dataclass
class Progress:
    """How far a run has come."""

    epoch: int = 0
    step: int = 0  # within the epoch
    loss: float = 0.0  # summed over the epoch's steps so far
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        """The epochs since the best one. Of equal scores the latest is best, so a model at 0 trains on."""
        scores = [epoch["dev_f1"] for epoch in reversed(self.history)]
        return scores.index(max(scores)) if scores else 0


def epoch_steps(phase: Phase, seed: int, epoch: int, width: int) -> list[list[list[int]]]:
    """Steps of up to `width` neighbouring batches, which take about equally long, so that no process waits."""
    shuffler = random.Random(f"{seed} {epoch}")
    batches = phase.batches(epoch, shuffler)
    steps = [batches[start : start + width] for start in range(0, len(batches), width)]
    shuffler.shuffle(steps)
    return steps


class Loop:
    """Trains a phase for some epochs, saving what it takes to resume."""

    def __init__(
        self, accelerator: Accelerator, model: PnmaModel, phase: Phase, schedule: Schedule, workspace: Workspace
    ) -> None:
        self.accelerator, self.model, self.phase = accelerator, model, phase
        self.schedule, self.workspace = schedule, workspace
        self.width = accelerator.num_processes * schedule.accumulation
        steps = epoch_steps(phase, schedule.seed, 0, self.width)
        self.epochs = schedule.epochs or min(max(_USUAL_EPOCHS, math.ceil(_ENOUGH_STEPS / len(steps))), _MOST_EPOCHS)
        self.patience = schedule.patience or max(self.epochs // 2, 3)
        # One divisor for all steps: dividing by a batch's own count would make long sentences weigh more.
        self.terms_per_step = sum(phase.terms(batch) for step in steps for batch in step) / len(steps)
        self.trained = {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}
        optimizer = build_optimizer(self.trained, schedule, phase.encoder_learning_rate, phase.rate_factors)
        with warnings.catch_warnings():
            # Accelerate cannot pass on the argument that replaces it.
            warnings.filterwarnings("ignore", "`broadcast_buffers` is deprecated")
            self.parallel, self.optimizer = accelerator.prepare(_Objective(model, phase.loss), optimizer)
        self.at = Progress()
        self.best: dict[str, Tensor] = {}

    def run(self, checkpoint_seconds: float) -> list[dict[str, float]]:
        """Leaves the model with its best weights, and returns each epoch's figures."""
        self._resume()
        while self.at.epoch < self.epochs and (self.at.epochs_since_best < self.patience or not self.phase.keeps_best):
            with with_quick_dropout(self.model):
                self._train_epoch(checkpoint_seconds)
            self._evaluate()
            self._save()
        self.model.load_state_dict(self.best, strict=False)
        self.model.eval()
        return self.at.history

    def _train_epoch(self, checkpoint_seconds: float) -> None:
        self.model.eval()
        for part in self.phase.learning:
            part.train()
        at, steps = self.at, epoch_steps(self.phase, self.schedule.seed, self.at.epoch, self.width)
        title = f"epoch {at.epoch + 1}/{self.epochs}"
        saved = time.monotonic()
        shown = self.accelerator.is_main_process
        for batches in with_progress(steps[at.step :], len(steps), "steps", shown, desc=title, initial=at.step):
            began = time.monotonic()
            factor = rate_factor(self.schedule.decay, (at.epoch + (at.step + 0.5) / len(steps)) / self.epochs)
            for group in self.optimizer.param_groups:
                group["lr"] = factor * group["peak"]
            at.loss += self._train_step(batches) / len(steps)
            at.step += 1
            at.seconds += time.monotonic() - began
            if time.monotonic() - saved >= checkpoint_seconds:
                self._save()
                saved = time.monotonic()

    def _train_step(self, batches: list[list[int]]) -> float:
        accelerator, total = self.accelerator, torch.zeros((), device=self.accelerator.device)
        slots = range(accelerator.process_index, self.width, accelerator.num_processes)
        for slot in slots:
            torch.manual_seed(hash((self.schedule.seed, self.at.epoch, self.at.step, slot)))
            # Every process must join every step, so one left without a batch repeats another's at no weight.
            batch, weight = batches[slot % len(batches)], (slot < len(batches)) / self.terms_per_step
            with nullcontext() if slot == slots[-1] else accelerator.no_sync(self.parallel):
                loss = weight * self.parallel(batch)
                # The processes' gradients are averaged, and their sum is wanted.
                accelerator.backward(loss * accelerator.num_processes)
            total += loss.detach()
        summed = accelerator.reduce(total, "sum").item()
        if not math.isfinite(summed):
            raise PnmaError(f"the loss is {summed} in epoch {self.at.epoch + 1}: lower the learning rate")
        if self.schedule.clip:
            accelerator.clip_grad_norm_(self.trained.values(), self.schedule.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return summed

    def _evaluate(self) -> None:
        self.model.eval()
        at, score = self.at, self.phase.evaluate()
        figures = {"epoch": at.epoch + 1, "loss": at.loss, "dev_f1": score.f1, "seconds": round(at.seconds, 1)}
        self.at = Progress(epoch=at.epoch + 1, history=[*at.history, figures])
        if self.at.epochs_since_best == 0 or not self.phase.keeps_best:
            self.best = self._weights()
        self.accelerator.log(figures, step=at.epoch + 1)
        line = f"epoch {at.epoch + 1}/{self.epochs}: loss {at.loss:.3f}"
        scored = f", development F1 {score.f1:.2f}" if score.style else ""
        say(self.accelerator, f"{line}{scored} ({at.seconds:.0f} s)")

    def _weights(self) -> dict[str, Tensor]:
        return {name: tensor.detach().to("cpu", copy=True) for name, tensor in self.trained.items()}

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            scaler = self.accelerator.scaler
            state: dict[str, Any] = {"at": vars(self.at), "weights": self._weights(), "best": self.best}
            state |= {"optimizer": self.optimizer.state_dict(), "scaler": scaler and scaler.state_dict()}
            self.workspace.save_state(state)

    def _resume(self) -> None:
        state = self.workspace.load_state()
        self.accelerator.wait_for_everyone()
        if state is not None:
            self.at, self.best = Progress(**state["at"]), state["best"]
            self.model.load_state_dict(state["weights"], strict=False)
            self.optimizer.load_state_dict(state["optimizer"])
            if self.accelerator.scaler and state["scaler"]:
                self.accelerator.scaler.load_state_dict(state["scaler"])
            epochs, steps = counted(self.at.epoch, "epoch"), counted(self.at.step, "step")
            say(self.accelerator, f"resuming after {epochs} and {steps}")
