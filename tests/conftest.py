import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_USERS_ENVIRONMENT = dict(os.environ)
# Keeps the tests, and the processes that they start, off the network and out of the user's caches. The libraries
# read these when they are imported.
_HF_HOME = tempfile.TemporaryDirectory(prefix="pnma-tests-")
os.environ |= {"HF_HOME": _HF_HOME.name, "HF_HUB_OFFLINE": "1"}
# The fake Hub answers at once. The user's own timeout is for another server, and may be more than a socket can wait.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "60"


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout. Tests that need it skip where it is absent."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory):
    """The arguments that name a toy corpus, for each style."""
    from toy import toy_corpus, write_corpus

    folder = tmp_path_factory.mktemp("toy")
    return {
        style: [
            *("--train", write_corpus(folder / f"train-{style}.jsonl", toy_corpus(150, 1, style))),
            *("--dev", write_corpus(folder / f"dev-{style}.jsonl", toy_corpus(41, 2, style))),
        ]
        for style in ("spans", "heads")
    }


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    from toy import save_encoder

    return save_encoder(tmp_path_factory.mktemp("encoder"), "roberta")


@pytest.fixture(scope="session")
def base(tmp_path_factory, toy_files, encoder):
    """A checkpoint that has learnt the toy language."""
    from toy import SMALL, pnma

    output = tmp_path_factory.mktemp("base")
    pnma("train", *toy_files["spans"], *SMALL, "--encoder", encoder, "--epochs", 10, "--output", output)
    return output


@pytest.fixture(scope="session")
def adapted(tmp_path_factory, toy_files, base):
    """With the default memory."""
    from toy import pnma

    output = tmp_path_factory.mktemp("adapted")
    settings = ["--neighbours", 8, "--batch-size", 64, "--precision", "fp32"]
    pnma("adapt", "--model", base, *toy_files["spans"], *settings, "--output", output)
    return output


@pytest.fixture(scope="session")
def with_states(tmp_path_factory, toy_files, base):
    """With the PNMA paper's memory."""
    from toy import STATES, pnma

    output = tmp_path_factory.mktemp("with_states")
    pnma("adapt", "--model", base, *toy_files["spans"], *STATES, "--memory-fraction", 0.5, "--output", output)
    return output


@pytest.fixture(scope="session", params=["adapted", "with_states"])
def either_memory(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def model(adapted):
    from modeling_pnma import load

    return load(adapted, device="cpu")


def _can_reach_the_starters_encoder():
    """Asks the Hub's client alone, so that no fault of the package can turn a failure into a skip."""
    from modeling_pnma import STARTER

    name = json.loads((STARTER / "config.json").read_text())["encoder_name"]
    code = "import sys, huggingface_hub as hub; hub.hf_hub_download(sys.argv[1], 'model.safetensors')"
    run = subprocess.run([sys.executable, "-c", code, name], env=_USERS_ENVIRONMENT, capture_output=True, text=True)
    return "LocalEntryNotFoundError" not in run.stderr


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """The starter, saved whole by a process that may reach the Hub and the user's cache."""
    output = tmp_path_factory.mktemp("starter")
    code = "import sys, modeling_pnma; modeling_pnma.load().save_pretrained(sys.argv[1])"
    run = subprocess.run([sys.executable, "-c", code, output], env=_USERS_ENVIRONMENT, capture_output=True, text=True)
    if run.returncode and not _can_reach_the_starters_encoder():
        pytest.skip("the starter's encoder is not in the cache, and the Hub cannot be reached")
    assert run.returncode == 0, run.stderr
    return output
