"""Saving replaces only an earlier checkpoint's files, and leaves a whole one whatever happens."""

import json
import shutil
import tarfile

import pytest
import torch
from corpus_files import FIXTURES
from disk_faults import (
    act_like_windows,
    contents,
    in_child,
    interruptions,
    limit_file_size,
    needs_fork,
    on_each_change,
    restore,
)
from toy import SMALL, pnma, write_corpus

from modeling_pnma import Argument, Frame, PnmaError, Sentence, load
from modeling_pnma.hub import loading
from modeling_pnma.output.drafts import reserved

WORDS = [["Kim", "sold", "zqxv", "loaves", "."]]
LESSONS = [
    Sentence([name, "sold", "loaves"], [Frame(1, "sell.01", [Argument("ARG1", (0, 1))])]) for name in ("Kim", "Lee")
]
USERS_FILES = {
    "model.py": b"import torch",
    "texts.json": b"[]",
    "model.safetensors.bak": b"weights",
    "README.md": b"# My project",
    "handler.py": b"def handle(): ...",
    "requirements.txt": b"numpy",
}
WORDS_ONLY = [*SMALL, "--encoder", "none", "--word-size", 8, "--epochs", 1]


def add_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def state_of(model):
    return model.label_words(WORDS), [lesson.id for lesson in model.lessons], model.texts, model.record


@pytest.fixture
def released(tmp_path):
    """A checkpoint as release 0.1 saved it. The archive holds the 46 modules that it copied, which are never run."""
    folder = shutil.copytree(FIXTURES / "format1" / "arguments-and-lessons", tmp_path / "released")
    with tarfile.open(FIXTURES / "format1" / "code.tar.xz") as code:
        return add_files(folder, {member.name: code.extractfile(member).read() for member in code})


def test_a_users_files_are_never_touched(model, base, tmp_path):
    folder = add_files(tmp_path / "project", USERS_FILES)
    model.save_pretrained(folder)
    assert state_of(load(folder, device="cpu")) == state_of(model) and load(folder).edited_card is None
    load(base).save_pretrained(folder)
    assert contents(folder) == contents(base) | USERS_FILES


@pytest.mark.parametrize("name", ["config.json", "memory.safetensors", "training.json", "pnma_modeling.py"])
def test_a_clash_is_refused(model, tmp_path, name):
    folder = add_files(tmp_path / "project", {name: b'{"model_type": "bert"}'})
    with pytest.raises(PnmaError, match=f"files of its own .*{name}"):
        model.save_pretrained(folder)
    assert contents(folder) == {name: b'{"model_type": "bert"}'}


def test_a_config_cannot_list_files_outside_its_folder(base, model, tmp_path):
    folder = shutil.copytree(base, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["files"]["../notes.txt"] = ""
    add_files(tmp_path, {"notes.txt": b"mine", "model/config.json": json.dumps(config).encode()})
    model.save_pretrained(folder)
    assert (tmp_path / "notes.txt").read_bytes() == b"mine"


def test_all_of_a_format1_checkpoint_goes_and_nothing_else(released, base):
    assert len(list(released.glob("*.py"))) == 46
    users = {"train.py": b"from .model import PnmaModel", "crf.py": (released / "crf.py").read_bytes() + b"# mine"}
    load(base).save_pretrained(add_files(released, users))
    assert contents(released) == contents(base) | users


@needs_fork
def test_a_kill_at_any_point_leaves_the_old_or_the_new_model(released, base, tmp_path):
    for path in sorted(released.glob("*.py"))[2:]:  # two modules show as much as 46
        path.unlink()
    (released / "notes.txt").write_text("mine")
    folder, new, seen = tmp_path / "model", load(base, device="cpu"), []
    versions, found = [state_of(load(released, device="cpu")), state_of(new)], set()

    def save():
        torch.set_num_threads(1)
        new.save_pretrained(folder)

    for _ in interruptions(save, lambda: restore(folder, released)):
        visible = {path.name: path.read_bytes() for path in folder.glob("[!.]*")}
        if visible not in seen:
            seen.append(visible)
            shutil.rmtree(tmp_path / "copy", ignore_errors=True)
            found.add(versions.index(state_of(load(add_files(tmp_path / "copy", visible), device="cpu"))))
            if len(seen) % 3 == 0:
                new.save_pretrained(folder)
                assert contents(folder) == contents(base) | {"notes.txt": b"mine"}
    assert found == {0, 1}


@needs_fork
@pytest.mark.parametrize("size", [100, 20_000, 250_000])
def test_a_full_disk_is_named_and_changes_nothing(model, base, tmp_path, size):
    def save():
        torch.set_num_threads(1)
        limit_file_size(size)
        with pytest.raises(PnmaError, match=r"cannot write .*model: File too large"):
            model.save_pretrained(folder)

    folder = shutil.copytree(base, tmp_path / "model")
    assert in_child(save) == 0
    assert contents(folder) == contents(base)


@needs_fork
def test_teaching_names_a_full_disk_and_keeps_the_earlier_lessons(base, tmp_path):
    def teach():
        torch.set_num_threads(1)
        limit_file_size(200)
        with pytest.raises(SystemExit, match=r"cannot write .*taught.*: File too large"):
            pnma("teach", second, "--device", "cpu", "--output", folder)

    first, second = (write_corpus(tmp_path / f"{n}.jsonl", [lesson]) for n, lesson in enumerate(LESSONS))
    folder = tmp_path / "taught"
    pnma("teach", first, "--model", base, "--device", "cpu", "--output", folder)
    before = contents(folder)
    assert in_child(teach) == 0
    assert contents(folder) == before


@needs_fork
@pytest.mark.parametrize("held_open", [False, True])
def test_saving_over_a_loaded_folder_under_the_rules_of_windows(adapted, with_states, tmp_path, held_open):
    def save():
        torch.set_num_threads(1)
        act_like_windows()
        with (folder / "model.safetensors" if held_open else adapted / "config.json").open("rb"):
            new.save_pretrained(folder)

    folder, new = shutil.copytree(adapted, tmp_path / "model"), load(with_states, device="cpu")
    old = load(folder, device="cpu")
    assert in_child(save) == 0
    assert state_of(load(folder, device="cpu")) == state_of(new) != state_of(old)
    assert (contents(folder) == contents(with_states)) != held_open
    new.save_pretrained(folder)
    assert contents(folder) == contents(with_states)


def test_a_load_that_a_save_overtakes_starts_again(adapted, base, tmp_path, monkeypatch):
    folder, real, savers = shutil.copytree(adapted, tmp_path / "model"), loading.read_weights, [load(base)]

    def overtaken(*arguments):
        if savers:
            savers.pop().save_pretrained(folder)
        return real(*arguments)

    monkeypatch.setattr(loading, "read_weights", overtaken)
    assert load(folder).memory is None


def test_saving_lessons_leaves_the_large_files_alone(adapted, base, tmp_path, monkeypatch):
    folder, model = shutil.copytree(base, tmp_path / "taught"), load(adapted, device="cpu")
    model.save_lessons(folder)
    assert contents(folder) == contents(adapted)
    monkeypatch.setattr("modeling_pnma.hub.saving.write_trained_parts", None)
    ids = model.teach(LESSONS)
    model.save_lessons(folder)
    assert state_of(load(folder, device="cpu")) == state_of(model)
    model.forget(ids)
    model.save_lessons(folder)
    assert contents(folder) == contents(adapted)


def test_teaching_into_a_folder_never_drops_its_lessons(adapted, tmp_path):
    first, second = (write_corpus(tmp_path / f"{n}.jsonl", [lesson]) for n, lesson in enumerate(LESSONS))
    output = ["--output", tmp_path / "taught"]
    pnma("teach", first, "--model", adapted, *output)
    pnma("teach", first, "--model", adapted, *output, "--overwrite")
    for flags in ([], ["--overwrite"]):
        with pytest.raises(SystemExit, match=r"pass --model .*taught to add"):
            pnma("teach", second, "--model", adapted, *output, *flags)
    with reserved(tmp_path / "taught", is_folder=True), pytest.raises(SystemExit, match="another run is writing"):
        pnma("teach", second, *output)
    pnma("teach", second, *output)
    assert len(load(tmp_path / "taught").lessons) == 2


def test_no_command_advises_overwriting_a_taught_model(base, toy_files, tmp_path):
    model = load(base, device="cpu")
    model.teach(LESSONS)
    model.save_pretrained(tmp_path)
    for command in (["pack", "--model", base], ["train", *toy_files["spans"], *WORDS_ONLY]):
        with pytest.raises(SystemExit, match="--overwrite replaces its lessons"):
            pnma(*command, "--output", tmp_path)
    assert len(load(tmp_path).lessons) == 2


def test_repeating_a_finished_training_leaves_another_runs_state(toy_files, tmp_path):
    command = ["train", *toy_files["spans"], *WORDS_ONLY, "--output", tmp_path]
    pnma(*command)
    (tmp_path / ".in-progress" / "run-other").mkdir(parents=True)
    add_files(tmp_path / ".in-progress" / "run-other", {"state.pt": b"hours of work"})
    before = contents(tmp_path)
    with reserved(tmp_path, is_folder=True), pytest.raises(SystemExit, match="another run is writing"):
        pnma(*command)
    pnma(*command)  # the other run was killed, and can still be resumed
    assert contents(tmp_path) == before


def test_training_refuses_a_clash_before_it_begins(toy_files, tmp_path, capsys):
    add_files(tmp_path, {"config.json": b"{}"})
    with pytest.raises(SystemExit, match="files of its own"):
        pnma("train", *toy_files["spans"], *WORDS_ONLY, "--output", tmp_path, "--overwrite")
    assert contents(tmp_path) == {"config.json": b"{}"} and "epoch" not in capsys.readouterr().err


@needs_fork
@pytest.mark.skipif(torch.cuda.is_available(), reason="a forked process cannot use the GPU")
def test_training_names_a_full_disk_and_clears_its_caches_under_the_rules_of_windows(base, toy_files, tmp_path):
    command = ["adapt", "--model", base, *toy_files["spans"], "--precision", "fp32", "--output", tmp_path / "model"]

    def without_room():
        torch.set_num_threads(1)
        on_each_change(lambda event, arguments: "state.pt" in str(arguments[0]) and limit_file_size(100))
        with pytest.raises(SystemExit, match=r"cannot write .*: File too large"):
            pnma(*command)

    def on_windows():
        torch.set_num_threads(1)
        act_like_windows()
        pnma(*command)

    assert in_child(without_room) == 0 and in_child(on_windows) == 0
    assert not list((tmp_path / "model").glob(".*")) and load(tmp_path / "model").memory is not None
