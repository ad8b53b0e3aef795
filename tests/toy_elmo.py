"""A tiny ELMo in the published format."""

import json

import h5py
import numpy as np

OPTIONS = {
    "lstm": {
        "cell_clip": 0.5,
        "proj_clip": 0.4,
        "use_skip_connections": True,
        "n_layers": 2,
        "projection_dim": 4,
        "dim": 6,
    },
    "char_cnn": {
        "embedding": {"dim": 3},
        "filters": [[1, 2], [3, 3]],
        "n_highway": 1,
        "max_characters_per_token": 10,
        "activation": "relu",
    },
}


def save_elmo(folder):
    """Random weights in the published layout."""
    shapes = {
        "char_embed": (261, 3),
        "CNN/W_cnn_0": (1, 1, 3, 2),
        "CNN/b_cnn_0": (2,),
        "CNN/W_cnn_1": (1, 3, 3, 3),
        "CNN/b_cnn_1": (3,),
        "CNN_proj/W_proj": (5, 4),
        "CNN_proj/b_proj": (4,),
    }
    for part in ("carry", "transform"):
        shapes |= {f"CNN_high_0/W_{part}": (5, 5), f"CNN_high_0/b_{part}": (5,)}
    for direction, depth in np.ndindex(2, 2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{depth}/LSTMCell"
        shapes |= {f"{cell}/W_0": (8, 24), f"{cell}/B": (24,), f"{cell}/W_P_0": (6, 4)}
    random = np.random.default_rng(0)
    with h5py.File(folder / "tiny_weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = random.normal(0, 0.6, shape).astype("float32")
    (folder / "tiny_options.json").write_text(json.dumps(OPTIONS))
    return folder
