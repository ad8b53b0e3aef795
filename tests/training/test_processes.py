"""Real processes: several at once, and killed."""

import json
import os
import signal
import time
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from toy import SMALL, launch_two, pnma, start

from modeling_pnma.training.processes import start_accelerator

ROOT = Path(__file__).parents[2]
# Runs a real script, and notes each rank's weights at the moment when the main one saves.
EACH_RANK = """
import runpy, sys, torch, warnings
from modeling_pnma.training.run import Run

finish = Run.finish
def note_and_finish(run, record):
    warnings.warn("a warning of " + "every rank")
    torch.save(run.model.state_dict(), f"{run.job.output}.rank{run.accelerator.process_index}")
    finish(run, record)
Run.finish = note_and_finish
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture(params=["train", "arguments", "states"])
def command(request, toy_files, encoder):
    """A script and its arguments, without the output."""
    if request.param == "train":
        settings = [*SMALL, "--encoder", encoder]
    else:
        settings = ["--model", request.getfixturevalue("base"), "--neighbours", 8, "--batch-size", 150]
        settings += ["--memory-kind", request.param, "--test", toy_files["spans"][3]]
    return [
        ROOT / ("train.py" if request.param == "train" else "adapt.py"),
        *toy_files["spans"],
        *settings,
        "--precision",
        "fp32",
        "--epochs",
        3,
    ]


def test_two_processes_agree_with_each_other_and_with_one(command, toy_files, tmp_path, capfd):
    (tmp_path / "each_rank.py").write_text(EACH_RANK)
    assert launch_two(tmp_path / "each_rank.py", *command, "--output", tmp_path / "two").wait() == 0
    messages = capfd.readouterr().err
    assert messages.count("a warning of every rank") == 1
    assert "find_unused_parameters" not in messages and "broadcast_buffers" not in messages
    ranks = [torch.load(tmp_path / f"two.rank{rank}") for rank in (0, 1)]
    torch.testing.assert_close(ranks[0], ranks[1], rtol=0, atol=0)

    sharded = json.loads((tmp_path / "two" / "training.json").read_text())[command[0].stem]["score"]
    memory = "--memory" if command[0].stem == "adapt" else "--no-memory"
    pnma("evaluate", toy_files["spans"][3], "--model", tmp_path / "two", "--device", "cpu", memory, "--json")
    whole = json.loads(capfd.readouterr().out)
    assert sharded["sentences"] == 41 and sharded["correct"] > 0
    assert sharded["roles"] == whole["roles"]

    # One process that accumulates two batches takes the same steps.
    assert start(*command, "--accumulation", 2, "--output", tmp_path / "one").wait() == 0
    torch.testing.assert_close(load_file(tmp_path / "one" / "model.safetensors"), ranks[0], atol=2e-3, rtol=0)


@pytest.mark.parametrize("command", ["train", "arguments"], indirect=True)
def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one(command, tmp_path):
    assert start(*command, "--output", tmp_path / "unbroken").wait() == 0
    output = tmp_path / "killed"
    arguments = [*command, "--checkpoint-seconds", 0, "--output", output]
    # While caching, among the steps (where most of the time goes to writing the state), and while saving the model.
    for sign, delay in [(".in-progress/cache", 0), (".in-progress/run-*/state.pt", 0.1), (".pnma/draft", 0)]:
        process = start(*arguments)
        while process.poll() is None and not any(output.glob(sign)):
            time.sleep(0.001)
        time.sleep(delay)
        process.kill()
        assert process.wait() == -signal.SIGKILL
    with pytest.raises(SystemExit, match="unfinished run with other data or settings"):
        pnma(command[0].stem, *arguments[1:], "--seed", 1)
    assert start(*arguments).wait() == 0
    files = [json.loads((folder / "config.json").read_text())["files"] for folder in (output, tmp_path / "unbroken")]
    assert files[0] == files[1]
    assert sorted(os.listdir(output)) == sorted(os.listdir(tmp_path / "unbroken"))


def test_training_on_a_cpu_keeps_few_compiled_kernels_unless_told_otherwise(monkeypatch, tmp_path):
    name = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
    monkeypatch.setattr("modeling_pnma.training.processes.uses_gpu", lambda: False)
    monkeypatch.setattr("modeling_pnma.training.processes.Accelerator", dict)
    monkeypatch.setenv(name, "500")
    start_accelerator("fp32", [], tmp_path)
    assert os.environ.pop(name) == "500"
    start_accelerator("fp32", [], tmp_path)
    assert int(os.environ[name]) <= 64
