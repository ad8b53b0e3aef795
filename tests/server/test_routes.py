"""Each route gives what the model's own method gives, in the shape that the reference promises."""

import gzip
import json

import pytest
from serving import roles_in, serving
from toy import toy_corpus

from modeling_pnma import Sentence
from modeling_pnma.server import page_routes, schemas
from modeling_pnma.server.settings import MAX_ITEMS

TEXTS = ["Kim sold the boat today. Pat painted a red kettle.", "", "The baker turned the offer down."]


@pytest.fixture(scope="module")
def client(model):
    with serving(model) as client:
        yield client


def post(client, path, schema, **body):
    # Escaped, as half of a surrogate pair has to be.
    response = client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code == 200, response.text
    schema.model_validate(response.json())
    return response.json()


def without_scores(value):
    """The last digit of a score depends on the batch."""
    if isinstance(value, dict):
        return {key: without_scores(item) for key, item in value.items() if "score" not in key}
    return list(map(without_scores, value)) if isinstance(value, list) else value


def records(sentences):
    return [sentence.to_dict() for sentence in sentences]


def test_texts_are_labelled_as_in_python(client, model):
    assert client.get("/health").json() == {"status": "ok"}
    answer = post(client, "/label", schemas.LabelledTexts, texts=TEXTS)
    assert without_scores(answer) == without_scores({"results": [records(model.label(text)) for text in TEXTS]})
    assert roles_in(answer["results"][0][0]) == [["ARG0", "ARG1", "ARGM-TMP"]]
    lines = post(client, "/label", schemas.LabelledTexts, texts=["Kim sold\nbread"], lines=True)
    assert [sentence["words"] for sentence in lines["results"][0]] == [["Kim", "sold"], ["bread"]]


def test_a_request_of_many_turns_keeps_its_order(client, model, monkeypatch):
    monkeypatch.setattr(client.worker, "turn_words", 20)
    corpus = [" ".join(sentence.words) for sentence in toy_corpus(24, 5)]
    texts = ["", *corpus[:8], "", "\n\n".join(corpus[8:]), ""]
    answer = post(client, "/label", schemas.LabelledTexts, texts=texts)
    assert without_scores(answer["results"]) == without_scores([records(model.label(text)) for text in texts])


def test_one_bad_text_fails_alone(client):
    answer = post(client, "/label", schemas.LabelledTexts, texts=[None, "Kim sold \ud800.", "Kim sold bread.", 7])
    assert [error["index"] for error in answer["errors"]] == [0, 1, 3]
    assert answer["errors"][1]["message"] == "a word holds half of a surrogate pair, which is not text"
    assert [list(map(roles_in, result)) for result in answer["results"]] == [[], [[]], [[["ARG0", "ARG1"]]], []]


def test_words_keep_their_given_predicates(client, model):
    words = ["Kim", "sold", "bread", "and", "Pat", "painted", "the", "boat", "."]
    given = [[5], None, [], [9]]
    answer = post(client, "/label/words", schemas.LabelledSentences, sentences=[words] * 4, predicates=given)
    expected = model.label_words([words] * 3, given[:3])
    assert [sentence.predicates for sentence in expected] == [[5], [1, 5], []]
    assert without_scores(answer["results"][:3]) == without_scores(records(expected))
    assert [error["index"] for error in answer["errors"]] == [3]
    again = post(client, "/label/sentences", schemas.LabelledSentences, sentences=records(expected))
    assert without_scores(again) == without_scores({"results": records(expected)})


def test_events(client):
    first, nothing, _ = post(client, "/events", schemas.Events, texts=TEXTS)["results"]
    assert [(row["ARG0"], row["lemma"], row["ARG1"], row["ARGM-TMP"], row["sentence_number"]) for row in first] == [
        ("Kim", "sell", "the boat", "today", 0),
        ("Pat", "paint", "a red kettle", None, 1),
    ]
    assert nothing == []


def test_explanations(client, model):
    labelled = model.label("Kim sold the boat.")
    answer = post(client, "/explain", schemas.Explanations, sentences=records(labelled), examples=2)
    assert answer["results"] == [[one.to_dict() for one in own] for own in model.explain(labelled, examples=2)]
    assert [len(one["examples"]) for one in answer["results"][0]] == [2, 2]
    missing = post(client, "/explain/missing", schemas.MissingRoles, sentences=records(labelled), role="ARGM-TMP")
    assert [one["reason"] for one in missing["results"][0]] == [
        model.explain_missing(labelled, "ARGM-TMP")[0][0].reason
    ]


def test_a_review_in_turns_is_the_models_review(client, model, monkeypatch):
    monkeypatch.setattr(client.worker, "turn_words", 30)
    sentences = [Sentence(sentence.words[::-1] + sentence.words) for sentence in toy_corpus(12, 3)] * 2
    doubts = post(client, "/review", schemas.Doubts, sentences=records(sentences), limit=5)["doubts"]
    expected = [(doubt.sentence.words, doubt.predicate) for doubt in model.review(sentences, 5)]
    assert [(doubt["sentence"]["words"], doubt["predicate"]) for doubt in doubts] == expected
    assert len(expected) == 5


def test_senses_and_roles(client, model, monkeypatch):
    monkeypatch.setitem(model.vocabulary.lexicon.descriptions, "turn_down.02", {"ARG0": "rejecter"})
    senses = post(client, "/senses", schemas.Senses, word="Turned")["senses"]
    assert {sense["roleset"]: sense["roles"] for sense in senses} == {
        "turn.01": {},
        "turn_down.02": {"ARG0": "rejecter"},
    }
    about = schemas.ModelInfo.model_validate(client.get("/model").json())
    assert {role.role: role.gloss for role in about.roles}["ARGM-TMP"] == "when"
    assert not about.teachable


def test_an_upload_is_read_and_never_opened_by_its_name(client, tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("id,text\n1,On the disk.\n")
    table = "\ufeffid;body\r\n7;Kim sold bread. Pat painted.\r\n8;\r\n".encode()
    response = client.post("/read", params={"name": str(path), "field": "body"}, content=table)
    upload = schemas.Upload.model_validate(response.json())
    assert [one.sentence.text for one in upload.sentences] == ["Kim sold bread.", "Pat painted."]
    assert upload.sentences[0].place.endswith("record 0 · id: 7")
    assert "On the disk" not in client.post("/read", params={"name": str(path)}, content=b"").text


def test_uploads_are_bounded(client, monkeypatch):
    assert client.post("/read", content=gzip.compress(b"Kim sold bread.")).status_code == 415
    monkeypatch.setattr(page_routes, "MAX_UPLOAD_WORDS", 50)
    assert client.post("/read", content="Kim sold bread. " * 10).status_code == 200
    assert client.post("/read", content="Kim sold bread. " * 11).status_code == 413


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/label", {"texts": "private words"}, 422, "texts: Input should be a valid list"),
        ("/label", {"text": ["private words"]}, 422, "texts: Field required"),
        ("/label", ["private words"], 422, "the body must be a JSON object"),
        ("/label", {"texts": [""] * (MAX_ITEMS + 1)}, 413, "at most 20000 items"),
        ("/label/words", {"sentences": ["private words"]}, 422, "sentences.0: Input should be a valid list"),
        ("/label/words", {"sentences": [["a"]], "predicates": []}, 422, "for each sentence"),
        ("/label/sentences", {"sentences": [{"words": []}, 3]}, 422, "sentences[1]: the sentence must be an object"),
        ("/explain/missing", {"sentences": [{"words": ["a"]}], "role": "ARG9"}, 422, "the model has no role ARG9"),
        ("/view", {"sentences": [{"words": ["a"] * 1001, "frames": [{"predicate": 0}]}]}, 422, "more than 1,000 words"),
        ("/lessons", {"lessons": ["[V: private] words"]}, 403, "start it with --lessons DIR"),
    ],
)
def test_a_refusal_says_what_is_wrong(client, path, body, status, message):
    response = client.post(path, json=body)
    assert response.status_code == status
    assert message in response.json()["detail"]
    assert "private" not in response.text


@pytest.mark.parametrize("body", [b'{"texts": [', b"\xff\xfe\xfd", b"[" * 100_000, b""])
def test_a_body_that_is_not_json_is_the_clients_fault(client, body):
    response = client.post("/label", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert "body" in response.json()["detail"]


def test_the_reference_types_every_json_answer(client):
    paths = client.get("/openapi.json").json()["paths"]
    answers = {path: route["responses"]["200"]["content"] for path in paths for route in paths[path].values()}
    untyped = [path for path, kinds in answers.items() if not kinds.get("application/json", {}).get("schema")]
    assert untyped == ["/lessons/download"]
    assert {"/health", "/label", "/label/words", "/events", "/explain", "/lessons"} <= answers.keys()
