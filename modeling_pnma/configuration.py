"""The config of a checkpoint."""

from dataclasses import Field, field, fields
from typing import Any, ClassVar, Literal, get_args, get_origin

from transformers import AutoConfig, PreTrainedConfig

from .architecture import Architecture, checked_setting, setting
from .errors import PnmaError
from .frames import Style

FORMAT_VERSION = 2

Precision = Literal["auto", "fp32", "bf16", "int8"]
MemoryKind = Literal["arguments", "states"]


def checked_precision(wanted: Any) -> Precision:
    """Refuses what is not the name of a precision."""
    if wanted not in get_args(Precision):
        raise PnmaError(f"precision must be one of {', '.join(get_args(Precision))}, not {wanted!r}")
    return wanted


class PnmaConfig(PreTrainedConfig, Architecture):
    """The architecture, and what training learnt about the corpus and the encoder."""

    model_type: ClassVar[str] = "pnma"
    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    format_version: int = FORMAT_VERSION
    style: Style = "spans"
    roles: list[str] = field(default_factory=list)
    encoder_name: str | None = None
    # The commit of the encoder's Hub repo that training began with. Format 1 did not record it.
    encoder_revision: str | None = None
    encoder_config: Any = None
    # Only in a packed checkpoint, whose encoder is fetched by name and must match it.
    encoder_digest: str | None = None
    # How the encoder runs when labelling; auto is what is fast on the hardware.
    precision: Precision = "auto"
    window: int = setting(510, "pieces that the encoder sees at once, its special tokens included", least=3)
    # Whether words get the pieces that they have in running text. Format 1 split each word alone.
    running_text: bool = False
    # Whether raw text that is clearly not in `language` is left without frames. Training sets it if the corpus is.
    check_language: bool = False
    elmo_options: dict[str, Any] | None = None
    vector_size: int = 0
    head_word_size: int = setting(0, "width of the scorer of head words; 0 if training had none to learn from")
    sense_temperature: float = setting(1.0, "what the senses' scores are divided by", least=1e-6)
    temperature: float = setting(1.0, "what the decoder's scores are divided by", least=1e-6)
    least_score: float = setting(0.0, "the probability below which an argument is left out", most=1)
    # 0 until the memory phase has run.
    neighbours: int = 0
    memory_kind: MemoryKind = "arguments"
    memory_fraction: float = 0.0
    use_memory: bool = False
    # Whether a memory of arguments also votes on spans that continue another, as it did in format 1.
    votes_on_continuations: bool = False
    # The SHA-256 of each of the checkpoint's data files.
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version not in range(1, FORMAT_VERSION + 1):
            raise PnmaError(
                f"config.json has checkpoint format {self.format_version}, and this PNMA reads formats up to "
                f"{FORMAT_VERSION}: upgrade PNMA, or load with AutoModel.from_pretrained(..., trust_remote_code=True)"
            )
        check_config(self)
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        super().__post_init__(**kwargs)


def own_settings() -> list[Field[Any]]:
    """The config's fields, without those that every config of transformers has."""
    inherited = {field.name for field in fields(PreTrainedConfig)}
    return [field for field in fields(PnmaConfig) if field.name not in inherited]


def check_config(config: PnmaConfig) -> None:
    """Refuses a setting of the wrong kind, out of its range or at odds with another."""
    for own in own_settings():
        if own.type in (bool, int, float, str) or get_origin(own.type) is Literal:
            setattr(config, own.name, checked_setting(own, getattr(config, own.name), own.name))
    if not isinstance(config.encoder_config, dict | PreTrainedConfig | None):
        raise PnmaError(f"encoder_config must hold the encoder's settings, not {config.encoder_config!r}")
    if not isinstance(config.roles, list) or not all(isinstance(role, str) for role in config.roles):
        raise PnmaError(f"roles must be a list of names, not {config.roles!r}")
    if config.decoder == "greedy" and config.style == "spans":
        raise PnmaError("the greedy decoder needs roles on heads; use the crf decoder for spans")
    if config.other_frames and (config.stack != "alternating" or config.stack_layers < 2):
        raise PnmaError("other_frames needs the alternating stack, with at least two layers")
    if config.boundary_tags and config.decoder != "greedy":
        raise PnmaError("boundary tags need the greedy decoder")
