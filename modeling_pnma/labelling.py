"""Labelling a stream of sentences: checking each, and batching them for the network."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from .embedding.embedder import table_keys
from .embedding.layout import fill_batches
from .errors import PnmaError, counted
from .frames import Frame, Style
from .network import PnmaNetwork, PnmaOutput
from .records import Sentence
from .roles.scores import RoleScores
from .text.limits import MAX_PREDICATES, MAX_WORD_CHARACTERS, MAX_WORDS

# A sentence, and the positions of its predicates or None to have them found.
Request = tuple[Sentence, Sequence[int] | None]
OnRefusal = Callable[[PnmaError], None]
# Gives the cached encoder output of the sentences with the given numbers.
LayerSource = Callable[[list[int]], Tensor]
# Is shown the sentences of each pass through the network, their given predicates, and its output with the scores.
OnPass = Callable[[Sequence[Sentence], Sequence[Sequence[int] | None], PnmaOutput], None]

# Words that are embedded at once.
_WORDS = {"cpu": 2048, "cuda": 32768}
# A stream is read this many embedding batches ahead, to find sentences of similar length.
_LOOK_AHEAD = 4


def check_request(model: PnmaNetwork, sentence: Sentence, predicates: Sequence[int] | None) -> None:
    """Refuses a sentence that is past a limit, or lacks something that the model needs."""
    count = len(sentence.words)
    if count > MAX_WORDS:
        raise PnmaError(f"{count:,} words, and a sentence may have {MAX_WORDS:,}")
    if max(map(len, sentence.words), default=0) > MAX_WORD_CHARACTERS:
        raise PnmaError(f"a word is longer than the {MAX_WORD_CHARACTERS:,} characters allowed")
    try:
        "".join(sentence.words).encode()
    except UnicodeEncodeError:
        raise PnmaError("a word holds half of a surrogate pair, which is not text") from None
    for table in {"lemma", "pos"}.intersection(model.embedder.tables):
        table_keys(table, sentence)
    if predicates is None:
        if model.predicate_finder is None:
            raise PnmaError("this model was trained without predicate detection, so the predicates must be given")
    elif len(predicates) > MAX_PREDICATES:
        raise PnmaError(f"{len(predicates):,} predicates, and a sentence may have {MAX_PREDICATES:,}")
    elif not all(0 <= position < count for position in predicates):
        words = counted(count, "word")
        raise PnmaError(f"the predicates {list(predicates)} are not all among the {words}, counted from 0")


def check_requests(model: PnmaNetwork, sentences: Sequence[Sentence]) -> None:
    """Refuses the first of some annotated sentences that the model cannot take."""
    for number, sentence in enumerate(sentences, start=1):
        try:
            if sentence.frames and sentence.style != model.config.style:
                raise PnmaError(f"the roles are on {sentence.style}, and the model labels {model.config.style}")
            check_request(model, sentence, sentence.predicates)
        except PnmaError as error:
            refuse(sentence.place(number), error, None)


def checked_records(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Passes on a stream of `Sentence` records, and refuses anything else."""
    # Remote code has its own `Sentence` class, so a record is known by its attributes.
    for sentence in sentences if isinstance(sentences, Iterable) else [None]:
        if not hasattr(sentence, "frames"):
            raise PnmaError(
                'give a list or a stream of Sentence records, as model.label("She left.") returns. '
                "Sentence.from_dict makes one from a dict"
            )
        yield sentence


def word_requests(sentences: Iterable[Sequence[str]], predicates: Iterable[Any] | None) -> list[Request]:
    """Turns the arguments of `label_words` into requests. It never guesses whether a list holds words or sentences."""
    usage = 'label_words([["She", "left", "."]], predicates=[[1]])'
    lists: list[Any] = list(sentences) if isinstance(sentences, Iterable) else [None]
    if not all(isinstance(words, Iterable) and not isinstance(words, str) for words in lists):
        raise PnmaError(f"label_words takes a list of sentences, each a list of words: {usage}. For text use label")
    # Predicates that the caller picks need not be all that the sentence has.
    records = [Sentence(list(words), [], coverage="partial") for words in lists]
    if not all(isinstance(word, str) for record in records for word in record.words):
        raise PnmaError(f"every word must be a string: {usage}")
    if predicates is None:
        return [(record, None) for record in records]
    try:
        positions = [None if given is None else sorted(set(map(operator.index, given))) for given in predicates]
        return list(zip(records, positions, strict=True))
    except (TypeError, ValueError):
        raise PnmaError(f"predicates must hold one list of word positions for each sentence: {usage}") from None


def label_stream(
    model: PnmaNetwork,
    requests: Iterable[Request],
    on_refusal: OnRefusal | None = None,
    *,
    use_memory: bool,
    use_lessons: bool,
    on_pass: OnPass | None = None,
) -> Iterator[Sentence]:
    """Labels in order and in bounded memory.

    A sentence with a notice comes back unannotated, and with `on_refusal` so does one that is refused.
    """
    budget = _LOOK_AHEAD * _WORDS.get(model.device.type, _WORDS["cpu"])
    chunks = fill_batches(enumerate(requests, start=1), lambda item: len(item[1][0].words) + 1, budget)
    for chunk in chunks:
        accepted = accepted_requests(model, chunk, on_refusal)
        labelled = label_batch(
            model, list(accepted.values()), use_memory=use_memory, use_lessons=use_lessons, on_pass=on_pass
        )
        results = dict(zip(accepted, labelled, strict=True))
        for number, (sentence, _) in chunk:
            result = results.get(number)
            if isinstance(result, PnmaError):
                refuse(sentence.place(number), result, on_refusal)
                result = None
            yield result or replace(sentence, frames=[], coverage="none")


def accepted_requests(
    model: PnmaNetwork, numbered: Iterable[tuple[int, Request]], on_refusal: OnRefusal | None
) -> dict[int, Request]:
    """The requests that the model is to label: all but the refused ones and text with a notice."""
    accepted = {}
    for number, (sentence, predicates) in numbered:
        if sentence.notice and predicates is None:
            continue
        try:
            check_request(model, sentence, predicates)
            accepted[number] = (sentence, predicates)
        except PnmaError as error:
            refuse(sentence.place(number), error, on_refusal)
    return accepted


def refuse(place: str, cause: PnmaError, on_refusal: OnRefusal | None) -> None:
    """Passes a refusal to `on_refusal`, or raises it."""
    error = PnmaError(f"{place}: {cause}")
    if on_refusal is None:
        raise error from None
    on_refusal(error)


def embedding_batches(
    sentences: Sequence[Sentence], wanted: Iterable[int], device: torch.device
) -> Iterator[list[int]]:
    """The numbers of the `wanted` sentences, in batches of similar length."""
    length = [len(sentence.words) for sentence in sentences].__getitem__
    return fill_batches(sorted(wanted, key=length), length, _WORDS.get(device.type, _WORDS["cpu"]))


@torch.no_grad()
def label_batch(
    model: PnmaNetwork,
    requests: Sequence[Request],
    *,
    use_memory: bool = False,
    use_lessons: bool = False,
    layers: LayerSource | None = None,
    on_pass: OnPass | None = None,
) -> list[Sentence | PnmaError]:
    """Labels requests that have been checked. A sentence with too many predicates gives an error in its place."""
    sentences = [sentence for sentence, _ in requests]
    frames: dict[int, list[Frame]] = {}
    wanted = [n for n, (sentence, given) in enumerate(requests) if sentence.words and (given is None or len(given))]
    options = {"use_memory": use_memory, "use_lessons": use_lessons, "return_scores": on_pass is not None}
    for numbers in embedding_batches(sentences, wanted, model.device):
        members, predicates = zip(*(requests[number] for number in numbers), strict=True)
        output = model(members, predicates, layers=layers and layers(numbers), **options)
        frames.update(zip(numbers, output.frames, strict=True))
        if on_pass:
            on_pass(members, predicates, output)
    return [
        labelled_sentence(request, frames.get(number, []), model.config.style)
        for number, request in enumerate(requests)
    ]


def labelled_sentence(request: Request, frames: list[Frame], style: Style) -> Sentence | PnmaError:
    """The request's sentence with these frames, or an error if they are too many."""
    if len(frames) > MAX_PREDICATES:
        return PnmaError(f"{len(frames):,} predicates were found, and a sentence may have {MAX_PREDICATES:,}")
    sentence, given = request
    labelled = sentence.with_frames(frames, style)
    if given is not None and sentence.coverage == "partial":
        labelled.coverage = "partial"
    return labelled


@torch.no_grad()
def role_scores(
    model: PnmaNetwork, sentences: Sequence[Sentence], layers: LayerSource | None = None
) -> Iterator[RoleScores]:
    """The base's scores for the predicates that the sentences have. Their frames hold the model's own senses."""
    for numbers in embedding_batches(sentences, (n for n, s in enumerate(sentences) if s.frames), model.device):
        members = [sentences[number] for number in numbers]
        predicates = [member.predicates for member in members]
        for scores in model(members, predicates, layers=layers and layers(numbers), decode=False).scores:
            yield replace(scores, frames=[(numbers[n], frame) for n, frame in scores.frames])
