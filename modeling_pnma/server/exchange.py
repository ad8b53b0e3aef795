"""What the routes share: reading records from a body, and answering with JSON."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from starlette.responses import JSONResponse

from ..errors import PnmaError
from ..records import Sentence
from .worker import Work, Worker


class Answer(JSONResponse):
    """JSON that is sent as it is, without the cost of checking it against the route's schema."""

    def render(self, content: Any) -> bytes:
        # Escaped, because a text may hold half of a surrogate pair, which UTF-8 cannot.
        return json.dumps(content, separators=(",", ":")).encode()


async def answer(worker: Worker, work: Work[dict[str, Any]]) -> Answer:
    """The response with the result of some work."""
    return Answer(await worker.do(work))


def sentences_from_records(records: Iterable[Any]) -> Iterator[Sentence]:
    """The sentences of a request's field `sentences`."""
    for index, fields in enumerate(records):
        try:
            yield Sentence.from_dict(fields)
        except PnmaError as error:
            raise PnmaError(f"sentences[{index}]: {error}") from None


def in_turns(worker: Worker, sentences: Iterable[Sentence]) -> Work[list[Sentence]]:
    """Takes a whole stream that is slow to read, and lets other requests pass meanwhile."""
    taken: list[Sentence] = []
    for part in worker.slices(sentences):
        if taken:
            yield None
        taken += part
    return taken


def ignore_refusal(_: PnmaError) -> None:
    """For a sentence that is past the model's limits, where it is enough to leave it out."""
