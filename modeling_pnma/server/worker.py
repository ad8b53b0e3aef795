"""The one thread that uses the model. It serves requests in turns, and labels their sentences in shared batches.

A request's work is a generator that the worker runs. It yields a `Slice` to have it labelled, or None to let others
have a turn. Nothing else touches the model between two of its yields, so teaching never races labelling.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from ..embedding.layout import fill_batches
from ..errors import PnmaError
from ..frames import Frame
from ..model import PnmaModel
from ..records import Sentence

# The words of one turn. More would label a little faster, and keep everyone else waiting for longer.
_TURN_WORDS = {"cpu": 1024, "cuda": 16384}
_CHARACTERS_OF_A_WORD = 10
# After a turn, the worker waits for those clients' next requests: at most this share of the turn's time, and this long.
_LINGERING_SHARE, _LINGERING_SECONDS = 0.2, 0.03
# Windows delivers no Ctrl-C to a thread that waits without a timeout.
_IDLE_SECONDS = 0.5

Result = TypeVar("Result")
Labelled = Sentence | PnmaError


class Slice(NamedTuple):
    """Sentences to label. The generator that yields it is sent a `Labelled` for each."""

    sentences: list[Sentence]
    memory: bool | None = None


Work = Generator[Slice | None, Any, Result]


def word_count(sentence: Sentence) -> int:
    """What a sentence counts towards a limit. One without words is not free, and a very long word counts as several."""
    return 1 + max(len(sentence.words), sum(map(len, sentence.words)) // _CHARACTERS_OF_A_WORD)


@dataclass
class _Task:
    work: Work[Any]
    answer: asyncio.Future[Any]
    slice: Slice | None = None
    is_over: bool = False
    outcome: Any = None  # the work's result or its exception

    def advance(self, sent: list[Labelled] | Exception | None = None) -> None:
        """Runs the work up to its next yield, or to its end."""
        self.slice = None
        try:
            self.slice = self.work.throw(sent) if isinstance(sent, Exception) else self.work.send(sent)
        except StopIteration as stop:
            self.is_over, self.outcome = True, stop.value
        except Exception as error:
            self.is_over, self.outcome = True, error

    def deliver(self) -> None:
        """Hands the outcome to the event loop that waits for it."""

        def settle() -> None:
            if not self.answer.cancelled():
                has_failed = isinstance(self.outcome, Exception)
                (self.answer.set_exception if has_failed else self.answer.set_result)(self.outcome)

        with suppress(RuntimeError):  # the server has stopped meanwhile
            self.answer.get_loop().call_soon_threadsafe(settle)


class Worker:
    """Owns a model. One thread calls `run`, and any event loop may await `do`."""

    def __init__(self, model: PnmaModel) -> None:
        self.model = model
        self.turn_words = _TURN_WORDS.get(model.device.type, _TURN_WORDS["cpu"])
        self._arrivals: SimpleQueue[_Task | None] = SimpleQueue()
        self._tasks: deque[_Task] = deque()
        self._is_stopped = False

    async def do(self, work: Work[Result]) -> Result:
        """The result of the work. If the caller is cancelled, the work ends at its next yield."""
        answer: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._arrivals.put(_Task(work, answer))
        return await answer

    async def call(self, function: Callable[[], Result]) -> Result:
        """The result of a short function, which runs in one turn."""

        def work() -> Work[Result]:
            yield from ()
            return function()

        return await self.do(work())

    def slices(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        """Cuts a stream into what fits one turn."""
        return fill_batches(sentences, word_count, self.turn_words)

    def warm_up(self) -> None:
        """Builds the splitter and the encoder's fast copy, which the first request would else wait for."""
        sentence, *_ = self.model.splitter().split("She left.")
        self._label([sentence, replace(sentence, frames=[Frame(1)], notice=None)], None)

    def stop(self) -> None:
        """Makes `run` return after the current turn."""
        self._arrivals.put(None)

    def run(self) -> None:
        """Serves requests until `stop` is called."""
        while not self._is_stopped:
            if not self._tasks:
                self._admit(1, _IDLE_SECONDS)
            began = monotonic()
            served = self._take_turn()
            waiting = len(self._tasks) + self._arrivals.qsize()
            unfinished = [task for task in served if not task.is_over]
            for task in served:
                if task.is_over:
                    task.deliver()
            # Without this wait, clients that each send a request after the last split into groups with small batches.
            # A lone client expects only itself, so it is never kept waiting.
            expected = 0 if unfinished else waiting + len(served)
            self._admit(expected, min(_LINGERING_SHARE * (monotonic() - began), _LINGERING_SECONDS))
            self._tasks.extend(unfinished)

    def _admit(self, expected: int, seconds: float) -> None:
        """Queues all that has arrived, and waits at most `seconds` until there are `expected` tasks."""
        deadline = monotonic() + seconds
        with suppress(Empty):
            while True:
                patience = deadline - monotonic() if len(self._tasks) < expected else 0
                if (task := self._arrivals.get(timeout=max(patience, 0))) is None:
                    self._is_stopped = True
                    return
                self._tasks.append(task)

    def _take_turn(self) -> list[_Task]:
        """Serves tasks from the front of the queue: one step that needs the model to itself, or one batch."""
        batch: list[_Task] = []
        slices: list[Slice] = []
        words = 0
        while self._tasks:
            task = self._tasks.popleft()
            if task.answer.cancelled():
                continue
            if task.slice is None:
                task.advance()
            if task.slice is None:
                self._label_together(batch, slices)
                return [*batch, task]
            words += sum(map(word_count, task.slice.sentences))
            if batch and (words > self.turn_words or task.slice.memory != slices[0].memory):
                self._tasks.appendleft(task)
                break
            batch.append(task)
            slices.append(task.slice)
        self._label_together(batch, slices)
        return batch

    def _label_together(self, tasks: Sequence[_Task], slices: Sequence[Slice]) -> None:
        """Gives each task its sentences. After a failure, each is tried alone, so that only its cause fails."""
        if not tasks:
            return
        try:
            labelled = iter(self._label([s for part in slices for s in part.sentences], slices[0].memory))
        except Exception as error:
            if len(tasks) == 1:
                tasks[0].advance(error)
                return
            for task, part in zip(tasks, slices, strict=True):
                self._label_together([task], [part])
            return
        for task, part in zip(tasks, slices, strict=True):
            task.advance([next(labelled) for _ in part.sentences])

    def _label(self, sentences: list[Sentence], memory: bool | None) -> list[Labelled]:
        """A refusal names its sentence by its number in the shared batch, which must not reach a client."""
        refusals: list[PnmaError] = []
        labelled = list(self.model.label_sentences(sentences, memory=memory, on_refusal=refusals.append))
        causes = {place: PnmaError(cause) for place, _, cause in (str(error).partition(": ") for error in refusals)}
        return [causes.get(sentence.place(number), sentence) for number, sentence in enumerate(labelled, start=1)]
