"""Who may use a server, how much they may send, and what reaches the log."""

import copy
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

import pytest
from serving import LESSON, serving

BODY = {"texts": ["Kim sold bread."]}


@pytest.fixture(scope="module")
def client(model, tmp_path_factory):
    with serving(copy.deepcopy(model), tmp_path_factory.mktemp("lessons"), max_body=1000) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "[broken"},
    ],
)
def test_another_site_cannot_teach(client, headers):
    assert client.post("/lessons", json={"lessons": [LESSON]}, headers=headers).status_code == 403
    assert client.get("/lessons", headers=headers).status_code == 403
    assert client.get("/lessons").json()["lessons"] == []


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1:9", "[::1]:8000"])
def test_its_own_page_is_served(client, host):
    assert client.post("/label", json=BODY, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_every_answer_has_a_strict_policy(client):
    for path in ("/", "/docs", "/static/main.js", "/nothing"):
        policy = client.get(path).headers["content-security-policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))


def test_the_token_guards_every_route_but_health(model):
    with serving(model, hosts=None, token="open-sesame") as client:
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method in methods:
                assert client.request(method, path).status_code == (200 if path == "/health" else 401)
        for wrong in (b"Bearer open", b"Bearer open-sesame2", b"Basic open-sesame", b"open-sesame", b"Bearer \xe9"):
            assert client.post("/label", json=BODY, headers={"Authorization": wrong}).status_code == 401
        client.headers.update({"Authorization": "Bearer open-sesame", "Host": "labels.example"})
        assert client.post("/label", json=BODY).status_code == 200
        assert client.post("/label", json=BODY, headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize("is_chunked", [False, True])
def test_the_limit_on_the_body_is_exact(client, is_chunked):
    def status(size):
        body = b'{"texts": []}'.ljust(size)
        content = iter([body[:600], body[600:]]) if is_chunked else body
        return client.post("/label", content=content, headers={"Content-Type": "application/json"}).status_code

    assert (status(1000), status(1001), status(300_000)) == (200, 413, 413)


def held(model):
    """A copy that labels only once `release` is set, and sets `entered` when it is asked to."""
    slow = copy.copy(model)
    slow.entered, slow.release = Event(), Event()

    def label_sentences(*arguments, **options):
        slow.entered.set()
        slow.release.wait(60)
        return model.label_sentences(*arguments, **options)

    slow.label_sentences = label_sentences
    return slow


def test_a_full_queue_refuses_and_recovers(model):
    slow = held(model)
    with serving(slow, max_queue=2) as client, ThreadPoolExecutor(3) as pool:
        answers = as_completed([pool.submit(client.post, "/label", json=BODY) for _ in range(3)])
        refused = next(answers).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert client.get("/health").status_code == 200
        slow.release.set()
        assert [answer.result().status_code for answer in answers] == [200, 200]
        assert client.post("/label", json=BODY).status_code == 200


def test_a_client_that_leaves_frees_its_place(model):
    slow = held(model)
    with serving(slow, max_queue=1) as client:
        with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
            head = b"POST /label HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 18"
            connection.sendall(head + b'\r\n\r\n{"texts": ["Kim"]}')
            assert slow.entered.wait(60)
            assert client.get("/nothing").status_code == 429
        assert any(client.get("/nothing").status_code == 404 for _ in range(1000))
        slow.release.set()


def test_a_stopping_server_answers_what_it_has_accepted(model):
    slow = held(model)
    with serving(slow) as client, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(client.post, "/label", json=BODY)
        assert slow.entered.wait(60)
        client.server.should_exit = True
        while client.server.servers[0].is_serving():
            slow.release.wait(0.01)
        slow.release.set()
        assert answer.result().json()["results"][0][0]["frames"]


def test_an_unexpected_error_is_logged_without_the_text(model, caplog, capfd):
    broken = copy.copy(model)
    broken.label_sentences = lambda sentences, **_: {}[sentences[0].text]
    with serving(broken) as client:
        response = client.post("/label", json={"texts": ["confidential"]})
        assert (response.status_code, client.get("/lessons").status_code) == (500, 200)
    assert "KeyError" in caplog.text
    assert "confidential" not in caplog.text + "".join(capfd.readouterr())
