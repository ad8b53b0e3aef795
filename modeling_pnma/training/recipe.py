"""Recipes: the settings of both phases, from defaults, a small YAML file and flags, in rising priority."""

import argparse
import os
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import yaml

from ..architecture import Architecture, checked_setting, setting
from ..errors import PnmaError


@dataclass(kw_only=True)
class Schedule:
    """What the loop needs to know, in either phase."""

    epochs: int = setting(0, "passes over the corpus; 0 chooses by the corpus's size")
    patience: int = setting(0, "stop after this many epochs without a better development F1; 0 for half of the epochs")
    batch_size: int = setting(1500, "size of one process's batch, in the batch unit", least=1)
    batch_unit: Literal["words", "predicates"] = setting(
        "words", "words count once for each predicate of their sentence"
    )
    accumulation: int = setting(1, "batches of one process in each step", least=1)
    optimizer: Literal["adamw", "adam"] = setting("adamw", "with adam, weight decay is an L2 penalty")
    learning_rate: float = setting(2e-3, "peak learning rate")
    weight_decay: float = setting(0.2, "weight decay")
    decay: Literal["linear", "halving", "constant"] = setting(
        "linear", "linear: warm up, then fall to 0; halving: halve after half and three quarters of the epochs"
    )
    clip: float = setting(5.0, "largest gradient norm; 0 for no clipping")
    precision: Literal["auto", "fp32", "bf16", "fp16"] = setting("auto", "auto: mixed where the hardware has it")
    seed: int = setting(0, "random seed", most=2**32)


@dataclass(kw_only=True)
class TrainRecipe(Schedule, Architecture):
    """The settings of the first phase."""

    start_from: str = setting("", "a trained model to fine-tune: a folder, a Hub repo or 'starter'")
    replay: float = setting(1.0, "in fine-tuning, how firmly the model keeps its earlier answers elsewhere; 0 for not")
    coverage: Literal["auto", "full", "partial"] = setting(
        "auto", "in fine-tuning, whether words that a corpus does not mark are no predicates; auto tells by file"
    )
    store_text: bool = setting(False, "in fine-tuning, keep the sentences in the checkpoint, for explanations")
    extra_parts: int = setting(3, "each epoch takes one of so many parts of the extra sentences", least=1)
    pseudo_parts: int = setting(3, "the same for the pseudo-labelled sentences", least=1)
    restyle: float = setting(
        0.0, "share of the sentences that a step sees in lower case, without a final mark or like a headline", most=1
    )
    encoder: str = setting("FacebookAI/roberta-base", "Hub name or folder of the encoder; 'none' for none")
    encoder_depth: float = setting(0.67, "share of the encoder's layers that are kept, from the bottom", most=1)
    tuning: Literal["frozen", "lora", "full"] = setting("frozen", "how much of the encoder learns")
    encoder_learning_rate: float = setting(0.0, "its peak learning rate; 0 for 4e-4 with lora and 3e-5 with full")
    lora_rank: int = setting(16, "rank of the LoRA matrices", least=1)
    standardise: bool = setting(True, "standardise each of the encoder's layers before mixing them")
    calibrate: bool = setting(True, "fit the probabilities to the development data, and leave out unlikely arguments")
    cache_features: bool = setting(True, "run a frozen encoder once and keep its output on disk")
    elmo: str = setting("", "folder with ELMo's options and weights, to use in place of the encoder")
    vectors: str = setting("", "GloVe or word2vec text file")
    vector_limit: int = setting(100_000, "keep that file's first so many words, and those of the training corpus")
    frames: str = setting("", "folder of PropBank frame files, for rolesets' aliases and role descriptions")

    @property
    def has_fixed_features(self) -> bool:
        """Whether the encoder gives a training sentence the same vectors in every step."""
        return self.tuning == "frozen" and not self.restyle

    @property
    def encoder_rate(self) -> float:
        """The encoder's peak learning rate."""
        return self.encoder_learning_rate or {"frozen": 0.0, "lora": 4e-4, "full": 3e-5}[self.tuning]


@dataclass(kw_only=True)
class AdaptRecipe(Schedule):
    """The settings of the second phase."""

    memory_kind: Literal["arguments", "states"] = setting(
        "arguments", "annotated arguments that vote, or the PNMA paper's word states"
    )
    epochs: int = setting(5, "passes over the corpus; 0 chooses by the corpus's size")
    batch_size: int = setting(1024, "arguments in one process's batch; for states, its size in the batch unit", least=1)
    weight_decay: float = setting(0.1, "weight decay")
    memory_fraction: float = setting(0.15, "share of the training states that a memory of states holds", most=1)
    neighbours: int = setting(64, "K, the neighbours of each argument or word", least=1, most=1024)
    store_text: bool = setting(False, "keep the training sentences in the checkpoint, for explanations")


# The defaults that differ when a trained model learns from other data (benchmarks/fine_tuning.py).
FINE_TUNING: dict[str, Any] = {
    "epochs": 6,
    "learning_rate": 1.5e-4,
    "weight_decay": 0.0,
    "batch_size": 500,
    "embedding_dropout": 0.3,
}


@dataclass(kw_only=True)
class RefitRecipe(Schedule):
    """The settings for training a finished model's predicate finder and head word scorer again."""

    epochs: int = setting(3, "passes over the corpus; 0 chooses by the corpus's size")
    learning_rate: float = setting(3e-4, "the predicate finder's peak learning rate")
    extra_parts: int = setting(3, "each epoch takes one of so many parts of the extra sentences", least=1)
    frames: str = setting("", "folder of PropBank frame files, whose rolesets join the model's")


# A few sentences are there to teach something new, which takes a higher rate, and replay keeps the rest in place.
FEW_SENTENCES = 100
FINE_TUNING_ON_FEW = FINE_TUNING | {"epochs": 4, "learning_rate": 6e-4, "embedding_dropout": 0.25}

Recipe = TypeVar("Recipe", TrainRecipe, AdaptRecipe, RefitRecipe)
Sections = dict[str, dict[str, Any]]
_PHASES: dict[str, Any] = {"train": TrainRecipe, "adapt": AdaptRecipe, "refit": RefitRecipe}


def read_recipe(path: Path, extending: tuple[Path, ...] = ()) -> Sections:
    """The file's `train`, `adapt` and `refit` sections, over those of the files that it `extends`."""
    if path.resolve() in extending:
        raise PnmaError(f"{path}: the recipe extends itself")
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise PnmaError(f"{path}: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict) or not content.keys() <= {"extends", *_PHASES}:
        raise PnmaError(f"{path}: a recipe has only the keys extends, train, adapt and refit")
    parents = content.get("extends", [])
    sections: Sections = {phase: {} for phase in _PHASES}
    for parent in parents if isinstance(parents, list) else [parents]:
        for phase, values in read_recipe(path.parent / str(parent), (*extending, path.resolve())).items():
            sections[phase] |= values
    for phase, recipe in _PHASES.items():
        known, values = {field.name: field for field in fields(recipe)}, content.get(phase) or {}
        if not isinstance(values, dict):
            raise PnmaError(f"{path}: {phase} must hold lines of the form 'name: value'")
        for name, value in values.items():
            if name not in known:
                raise PnmaError(f"{path}: {phase} has no setting {name!r}; pnma {phase} --help lists them")
            sections[phase][name] = checked_setting(known[name], value, f"{path}: {name}")
    return sections


def add_flags(parser: argparse.ArgumentParser, recipe: type[Recipe]) -> None:
    """Gives a command one flag for each setting."""
    group = parser.add_argument_group("settings", "Each overrides the recipe's setting of the same name.")
    for field in fields(recipe):
        other = (
            f"; in fine-tuning {FINE_TUNING[field.name]}" if recipe is TrainRecipe and field.name in FINE_TUNING else ""
        )
        options: dict[str, Any] = {"help": f"{field.metadata['help']} (default: {field.default!r}{other})"}
        if field.type is bool:
            options["action"] = argparse.BooleanOptionalAction
        else:
            options["metavar"] = "|".join(get_args(field.type)) or ("TEXT" if field.type is str else "N")
        group.add_argument(_flag(field), **options)


def _flag(field: Field[Any]) -> str:
    return f"--{field.name.replace('_', '-')}"


def given_flags(recipe: type[Recipe], flags: argparse.Namespace) -> dict[str, Any]:
    """The settings that the command line has, checked."""
    given = [field for field in fields(recipe) if getattr(flags, field.name) is not None]
    return {field.name: checked_setting(field, getattr(flags, field.name), _flag(field)) for field in given}


def checked_settings(recipe: type[Recipe], settings: dict[str, Any]) -> dict[str, Any]:
    """The keyword arguments of a Python call, checked."""
    known = {field.name: field for field in fields(recipe)}
    if unknown := sorted(settings.keys() - known.keys()):
        command = "train" if recipe is TrainRecipe else "adapt"
        raise PnmaError(f"{command} has no setting {unknown[0]!r}; pnma {command} --help lists them")
    plain = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in settings.items()}
    return {name: checked_setting(known[name], value, name) for name, value in plain.items() if value is not None}
