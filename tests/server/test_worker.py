"""How the worker shares the model. Requests are queued before it starts, so no test depends on timing."""

import asyncio
import copy
from threading import Thread

import pytest
from toy import roles

from modeling_pnma import Sentence
from modeling_pnma.server.worker import Slice, Worker


@pytest.fixture
def worker(model):
    """Its attribute `batches` has the first word of each sentence of each batch. The word "poison" breaks a batch."""
    worker = Worker(copy.copy(model))
    worker.batches = []

    def label_sentences(sentences, **options):
        worker.batches.append([sentence.words[0] for sentence in sentences])
        if "poison" in worker.batches[-1]:
            raise RuntimeError("a fault in the model")
        return model.label_sentences(sentences, **options)

    worker.model.label_sentences = label_sentences
    return worker


def labelling(worker, *subjects, memory=None):
    labelled = []
    for part in worker.slices(Sentence([subject, "sold", "bread", "."]) for subject in subjects):
        labelled += yield Slice(part, memory)
    return labelled


def outcomes(worker, works, cancelled=()):
    async def all_at_once():
        tasks = [asyncio.ensure_future(worker.do(work)) for work in works]
        await asyncio.sleep(0)
        for number in cancelled:
            tasks[number].cancel()
        thread = Thread(target=worker.run, daemon=True)
        thread.start()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        worker.stop()
        thread.join()
        return results

    return asyncio.run(all_at_once())


def test_waiting_requests_share_a_batch(worker):
    results = outcomes(worker, [labelling(worker, "Kim"), labelling(worker, "Pat", "Kim"), labelling(worker, "Pat")])
    assert worker.batches == [["Kim", "Pat", "Kim", "Pat"]]
    assert [[sentence.words[0] for sentence in own] for own in results] == [["Kim"], ["Pat", "Kim"], ["Pat"]]


def test_requests_with_other_options_do_not(worker):
    outcomes(worker, [labelling(worker, "Kim"), labelling(worker, "Pat", memory=False)])
    assert worker.batches == [["Kim"], ["Pat"]]


def test_a_large_request_takes_turns_with_small_ones(worker):
    worker.turn_words = 10
    outcomes(worker, [labelling(worker, *["Kim"] * 6), labelling(worker, "Pat"), labelling(worker, "Pat")])
    assert worker.batches == [["Kim"] * 2, ["Pat"] * 2, ["Kim"] * 2, ["Kim"] * 2]


def test_very_long_words_do_not_make_a_long_turn(worker):
    outcomes(worker, [labelling(worker, *["x" * 9000] * 3)])
    assert list(map(len, worker.batches)) == [1, 1, 1]


def test_a_failure_stays_with_its_own_request(worker):
    worker.turn_words = 2000
    works = [labelling(worker, subject) for subject in ("Kim", "poison", "x" * 10_001, "Pat")]
    (kim,), failure, (refusal,), (pat,) = outcomes(worker, works)
    assert roles(kim) == roles(pat) == [(1, [("ARG0", (0, 1)), ("ARG1", (2, 3))])]
    assert isinstance(failure, RuntimeError)
    assert str(refusal) == "a word is longer than the 10,000 characters allowed"


def test_an_abandoned_request_is_not_labelled(worker):
    outcomes(worker, [labelling(worker, "Kim"), labelling(worker, "Pat")], cancelled=[0])
    assert worker.batches == [["Pat"]]


def test_a_lone_client_is_never_waited_for(worker, monkeypatch):
    expected, admit = [], worker._admit
    monkeypatch.setattr(worker, "_admit", lambda count, seconds: expected.append(count) or admit(count, seconds))

    async def one_after_another():
        for _ in range(20):
            await worker.do(labelling(worker, "Kim"))
        worker.stop()

    thread = Thread(target=asyncio.run, args=(one_after_another(),), daemon=True)
    thread.start()
    worker.run()
    thread.join()
    assert (len(worker.batches), max(expected)) == (20, 1)
