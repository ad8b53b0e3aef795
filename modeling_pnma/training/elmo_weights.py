"""Reads ELMo's published files into the state dict of `Elmo`, so that a checkpoint needs neither them nor h5py."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..embedding.elmo import Elmo
from ..errors import PnmaError

Reader = Callable[[str], Tensor]


def read_elmo(folder: str | Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The options and the state dict from a folder with one `*options*.json` and one `*weights*.hdf5`."""
    options_path = _only_file(Path(folder), "*options*.json")
    weights_path = _only_file(Path(folder), "*weights*.hdf5")
    try:
        options = json.loads(options_path.read_bytes())
        with torch.device("meta"):
            expected = Elmo(options).state_dict()
    except KeyError as error:
        raise PnmaError(f"{options_path}: not ELMo's options: {error} is missing or unknown") from error
    except (TypeError, ValueError, RuntimeError) as error:
        raise PnmaError(f"{options_path}: not ELMo's options: {error}") from error
    state = _read_weights(weights_path, options)
    for name, tensor in state.items():
        if tensor.shape != expected[name].shape:
            raise PnmaError(
                f"{weights_path} does not belong with {options_path.name}: "
                f"{name} has the shape {list(tensor.shape)}, not {list(expected[name].shape)}"
            )
    return options, state


def _only_file(folder: Path, pattern: str) -> Path:
    if not folder.is_dir():
        raise PnmaError(f"{folder}: not a folder; give the folder that holds ELMo's options and weights")
    paths = list(folder.glob(pattern))
    if len(paths) != 1:
        raise PnmaError(f"{folder}: expected one file named {pattern}, found {len(paths)}")
    return paths[0]


def _read_weights(path: Path, options: dict[str, Any]) -> dict[str, Tensor]:
    try:
        import h5py
    except ImportError as error:
        raise PnmaError("reading ELMo's weights needs h5py: pip install 'pnma[elmo]'") from error
    try:
        with h5py.File(path) as file:

            def read(name: str) -> Tensor:
                if name not in file:
                    raise PnmaError(f"{path}: {name} is missing; these are not the weights that the options describe")
                return torch.from_numpy(file[name][...]).float()

            state = _character_cnn(read, options["char_cnn"]) | _lstms(read, options["lstm"])
    except OSError as error:
        raise PnmaError(f"{path}: not a readable HDF5 file: {error}") from error
    # Safetensors takes neither transposed views nor tensors that share memory.
    return {name: tensor.clone(memory_format=torch.contiguous_format) for name, tensor in state.items()}


def _character_cnn(read: Reader, options: dict[str, Any]) -> dict[str, Tensor]:
    state = {
        "characters.weight": read("char_embed"),
        "projection.weight": read("CNN_proj/W_proj").T,
        "projection.bias": read("CNN_proj/b_proj"),
    }
    for index in range(len(options["filters"])):
        # [1, width, in, out] to [out, in, width]
        state[f"convolutions.{index}.weight"] = read(f"CNN/W_cnn_{index}")[0].permute(2, 1, 0)
        state[f"convolutions.{index}.bias"] = read(f"CNN/b_cnn_{index}")
    for index in range(options["n_highway"]):
        for ours, theirs in (("gate", "carry"), ("transform", "transform")):
            state[f"highways.{index}.{ours}.weight"] = read(f"CNN_high_{index}/W_{theirs}").T
            state[f"highways.{index}.{ours}.bias"] = read(f"CNN_high_{index}/b_{theirs}")
    return {f"tokens.{name}": tensor for name, tensor in state.items()}


def _lstms(read: Reader, options: dict[str, Any]) -> dict[str, Tensor]:
    state = {}
    for index, direction in enumerate(("rightward", "leftward")):
        for depth in range(options["n_layers"]):
            ours, theirs = f"{direction}.layers.{depth}", f"RNN_{index}/RNN/MultiRNNCell/Cell{depth}/LSTMCell"
            from_input, from_state = read(f"{theirs}/W_0").T.chunk(2, 1)
            write, candidate, forget, output = read(f"{theirs}/B").chunk(4)
            state[f"{ours}.from_input.weight"] = from_input
            state[f"{ours}.from_state.weight"] = from_state
            # TensorFlow adds 1 to the forget gate at run time.
            state[f"{ours}.from_input.bias"] = torch.cat([write, candidate, forget + 1, output])
            state[f"{ours}.projection.weight"] = read(f"{theirs}/W_P_0").T
    return state
