"""What `pnma serve` accepts and refuses as it starts. The browser's tests run it as a process."""

import json
import shutil
import signal
import socket

import pytest
from disk_faults import contents
from serving import LESSON
from toy import pnma

from modeling_pnma.server import address, app, running


@pytest.fixture
def start(monkeypatch):
    """Runs the command up to where it would serve, calls `then` there, and returns the worker, settings and folder."""
    seen = []
    monkeypatch.delenv("PNMA_TOKEN", raising=False)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(running, "take_over_process", lambda _: None)
    monkeypatch.setattr(app, "make_app", lambda *parts: seen.append(parts[:3]))

    def start(*arguments, then=lambda worker, settings, folder: None):
        monkeypatch.setattr(running, "serve", lambda *_: then(*seen[-1]))
        pnma("serve", "--port", 0, "--device", "cpu", *arguments)
        return seen[-1]

    return start


def teach(_, __, folder):
    folder.change([], [LESSON])


def test_a_folder_is_continued_only_for_its_own_model(start, adapted, base, tmp_path):
    start("--model", adapted, "--lessons", tmp_path, then=teach)
    before = contents(tmp_path)
    for named in ([], ["--model", adapted], ["--model", tmp_path]):
        worker, _, _ = start(*named, "--lessons", tmp_path)
        assert [lesson.words for lesson in worker.model.lessons] == [["Kim", "sold", "the", "boat", "."]]
    with pytest.raises(SystemExit, match="was made from another model"):
        start("--model", base, "--lessons", tmp_path)
    assert contents(tmp_path) == before


def test_two_servers_cannot_share_a_folder(start, adapted, tmp_path):
    def second(*_):
        with pytest.raises(SystemExit, match="another run is writing"):
            start("--lessons", tmp_path)

    start("--model", adapted, "--lessons", tmp_path, then=second)


def test_foreign_files_stay(start, adapted, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(SystemExit, match="files of its own"):
        start("--model", adapted, "--lessons", tmp_path)
    assert contents(tmp_path) == {"config.json": b"{}"}


def test_a_runs_precision_is_not_saved(start, adapted, tmp_path):
    shutil.copytree(adapted, tmp_path / "own")
    worker, _, _ = start("--lessons", tmp_path / "own", "--precision", "bf16", then=teach)
    saved, original = (json.loads((folder / "config.json").read_text()) for folder in (tmp_path / "own", adapted))
    assert (worker.model.config.precision, saved["precision"]) == ("bf16", original["precision"])


def test_an_address_that_others_reach_needs_a_token(start, adapted, monkeypatch):
    asked, create_server = [], socket.create_server

    def on_loopback(wanted, **_):
        asked.append(wanted[0])
        return create_server(("127.0.0.1", 0))

    monkeypatch.setattr(socket, "create_server", on_loopback)
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(SystemExit, match="needs a token"):
            start("--host", host)
    _, settings, _ = start("--model", adapted)
    assert (asked, settings.hosts, settings.token) == (["127.0.0.1"], {"localhost", "127.0.0.1", "::1"}, None)
    monkeypatch.setenv("PNMA_TOKEN", "open-sesame")
    monkeypatch.setattr(address, "is_loopback", lambda _: False)
    assert start("--model", adapted, "--host", "0.0.0.0")[1].hosts is None
    _, settings, _ = start("--model", adapted, "--host", "0.0.0.0", "--allow-host", "Labels.example")
    assert (asked[-1], settings.token, "labels.example" in settings.hosts) == ("0.0.0.0", "open-sesame", True)


def test_a_taken_port_is_named_before_anything_is_written(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="cannot listen on"):
        start("--port", taken.getsockname()[1], "--lessons", tmp_path / "lessons")
    assert contents(tmp_path) == {}
