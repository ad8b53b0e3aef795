"""Several files of a folder are replaced together."""

import json
import os
import random

import pytest
from disk_faults import contents, interruptions, needs_fork, no_space, restore

from modeling_pnma import PnmaError
from modeling_pnma.output.drafts import draft_folder
from modeling_pnma.output.folders import adding_files, require_room, switch_version

pytestmark = needs_fork


def read_index(folder):
    return json.loads((folder / "index").read_text()) if (folder / "index").exists() else {"names": {}, "obsolete": []}


def read_version(folder):
    return {name: (folder / stored).read_text() for name, stored in read_index(folder)["names"].items()}


def write_version(folder, files):
    with draft_folder(folder, is_folder=True) as draft:
        old, names = read_index(folder), {name: name for name in files}
        obsolete = sorted({*old["names"], *old["obsolete"]} - {*files})
        for name, text in files.items() | {("index", json.dumps({"names": names, "obsolete": []}))}:
            (draft / name).write_text(text)

        def interim(stand_ins):
            return json.dumps({"names": names | stand_ins, "obsolete": obsolete}).encode()

        switch_version(draft, folder, "index", obsolete, interim)


@pytest.mark.parametrize(
    ("interrupt", "has_links"), [(lambda: os._exit(137), False), (no_space, True)], ids=["kill", "disk"]
)
def test_interrupted_versions_upon_each_other_never_mix(tmp_path, interrupt, has_links, monkeypatch):
    """Each round interrupts at every point, and hands one of the resulting folders on to the next round."""
    if not has_links:
        monkeypatch.setattr(os, "link", lambda *_: no_space())
    generator, folder, start = random.Random(has_links), tmp_path / "folder", tmp_path / "start"
    start.mkdir()
    (start / "notes.txt").write_text("the user's")
    for round in range(2):
        old = read_version(start)
        new = {name: f"{name}{generator.choice(['', round])}" for name in generator.sample(["a.x", "b.x", "c"], 2)}
        for point in interruptions(
            lambda new=new: write_version(folder, new), lambda: restore(folder, start), interrupt
        ):
            assert read_version(folder) in (old, new)
            if generator.random() < 1 / (point + 1):
                restore(tmp_path / "next", folder)
            write_version(folder, {"a.x": "last"})
            assert contents(folder).keys() == {"a.x", "index", "notes.txt"}
        assert read_version(folder) == new
        restore(start, tmp_path / "next")


def test_what_a_killed_first_run_left_does_not_make_a_folder_full(tmp_path):
    folder = tmp_path / "new"
    (tmp_path / "empty").mkdir()
    for _ in interruptions(lambda: write_version(folder, {"a": "1"}), lambda: restore(folder, tmp_path / "empty")):
        if not read_version(folder):
            require_room(folder, overwrite=False)
    with pytest.raises(PnmaError, match="is not empty"):
        require_room(folder, overwrite=False)


def test_the_next_run_finishes_moving_files_that_have_no_index(tmp_path):
    def add(files):
        with adding_files(tmp_path / "data") as draft:
            for name in files:
                (draft / name).parent.mkdir(exist_ok=True)
                (draft / name).write_text("new")

    (tmp_path / "start").mkdir()
    (tmp_path / "start" / "a").write_text("old")
    for _ in interruptions(lambda: add(["a", "sub/b"]), lambda: restore(tmp_path / "data", tmp_path / "start")):
        add([])
        assert contents(tmp_path / "data") in ({"a": b"old"}, {"a": b"new", "sub": None, "sub/b": b"new"})
