"""Teaching over HTTP: what the server knows and what its folder holds never differ."""

import copy

import pytest
from disk_faults import contents, no_space
from serving import LESSON, roles_for, serving
from toy import roles, toy_corpus

from dataset_scripts import read_sentences
from modeling_pnma import Sentence, load
from modeling_pnma.correcting.preview import changed_frames
from modeling_pnma.hub import saving
from modeling_pnma.memory.store import sentence_id
from modeling_pnma.server import lesson_routes, schemas

TAUGHT, UNTAUGHT = [["ARG0", "ARG2"]], [["ARG0", "ARG1"]]


@pytest.fixture
def client(model, tmp_path):
    with serving(copy.deepcopy(model), tmp_path / "lessons") as client:
        yield client


def test_a_lesson_is_on_disk_when_it_is_acknowledged(client, tmp_path):
    others = [{"words": text.split()} for text in ("Pat sold the boat .", "Pat painted the boat .")]
    taught = schemas.Taught.model_validate(
        client.post("/lessons", json={"lessons": [LESSON], "sentences": others}).json()
    )
    assert roles(load(tmp_path / "lessons").label("Kim sold the boat.")[0])[0][1][1] == ("ARG2", (2, 4))
    assert roles_for(client, "Kim sold the boat.") == TAUGHT
    (change,) = taught.changes
    assert change.sentence.words == others[0]["words"]
    assert (change.before.arguments[1].role, change.after.arguments[1].role) == ("ARG1", "ARG2")
    (lesson,) = schemas.Lessons.model_validate(client.get("/lessons").json()).lessons
    assert ([lesson.id], lesson.sentence.words) == (taught.ids, ["Kim", "sold", "the", "boat", "."])

    assert client.delete(f"/lessons/{lesson.id}").status_code == 200
    assert (roles_for(client, "Kim sold the boat."), len(load(tmp_path / "lessons").lessons)) == (UNTAUGHT, 0)
    assert client.delete(f"/lessons/{lesson.id}").status_code == 404


def test_the_changes_are_those_that_labelling_everything_twice_shows(client):
    model, corpus = client.worker.model, [Sentence(sentence.words) for sentence in toy_corpus(60, 7)]
    records = [sentence.to_dict() for sentence in corpus]
    lessons = [LESSON, "Pat [not V: painted] bread .", "Kim turned [ARG1: the] [V: offer] ."]
    for change in [
        *({"lessons": [lesson]} for lesson in lessons),
        {"forget": [sentence_id(["Kim", "sold", "the", "boat", "."])]},
    ]:
        before = list(model.label_sentences(corpus))
        found = client.post("/lessons", json=change | {"sentences": records}).json()["changes"]
        changes = changed_frames(before, model.label_sentences(corpus), model.lessons)
        expected = [(one.sentence.words, one.predicate) for one in changes]
        assert [(one["sentence"]["words"], one["predicate"]) for one in found] == expected
    assert expected


@pytest.mark.parametrize("format", ["brackets", "jsonl"])
def test_a_download_teaches_the_same_again(client, model, tmp_path, format):
    odd = {"words": ["#", "[Pat]", "wanted", "naïve"], "frames": [{"predicate": 2}], "coverage": "partial"}
    client.post("/lessons", json={"lessons": [LESSON, "Pat [not V: painted] bread .", odd]}).raise_for_status()
    (tmp_path / "download").write_bytes(client.get("/lessons/download", params={"format": format}).content)
    pupil = copy.deepcopy(model)
    pupil.teach(read_sentences(tmp_path / "download"), store_text=True)
    with serving(pupil) as other:
        assert other.get("/lessons").json() == client.get("/lessons").json()
    assert len(pupil.lessons) == 3


def test_a_refused_or_unsaved_change_leaves_no_trace(client, tmp_path, monkeypatch):
    (id,) = client.post("/lessons", json={"lessons": [LESSON]}).json()["ids"]
    before, good = contents(tmp_path), "[ARG2: Pat] [V: painted] bread ."
    overlapping = {"words": ["a", "b"], "frames": [{"predicate": 0, "arguments": [{"role": "ARG0", "words": [0, 2]}]}]}
    monkeypatch.setattr(lesson_routes, "MAX_TAUGHT_WORDS", 10)
    for body, status in [
        ({"lessons": [good, "[V: unclosed"]}, 422),
        ({"lessons": [good, overlapping], "forget": [id]}, 422),
        ({"lessons": [good], "sentences": [{"words": 3}]}, 422),
        ({"lessons": [good], "forget": [id, "unknown"]}, 404),
        ({"lessons": [good, "[V: sold]" + " bread" * 10]}, 413),
        ({"lessons": [None]}, 422),
        ({}, 422),
    ]:
        assert client.post("/lessons", json=body).status_code == status, body
    with monkeypatch.context() as patch:
        patch.setattr(saving, "switch_version", lambda *_: no_space())
        response = client.post("/lessons", json={"lessons": [good], "forget": [id]})
    assert (response.status_code, "No space left" in response.text) == (507, True)
    assert contents(tmp_path) == before
    assert (roles_for(client, "Kim sold the boat."), roles_for(client, "Pat painted bread.")) == (TAUGHT, UNTAUGHT)
    client.post("/lessons", json={"lessons": [good]}).raise_for_status()
    assert len(load(tmp_path / "lessons").lessons) == 2


def test_a_lesson_without_words_is_listed_but_not_downloaded(model):
    taught = copy.deepcopy(model)
    (id,) = taught.teach([LESSON])
    with serving(taught) as client:
        assert client.get("/lessons").json()["lessons"] == [{"id": id, "predicates": ["sell"], "sentence": None}]
        assert client.get("/lessons/download").text == ""
        assert client.delete(f"/lessons/{id}").status_code == 403
