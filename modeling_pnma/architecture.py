"""The choices that shape a network. The config stores them; recipes and flags set them."""

from dataclasses import Field, dataclass, field
from typing import Any, Literal, get_args

from .errors import PnmaError


def setting(default: Any, help: str, *, least: float = 0, most: float = float("inf")) -> Any:
    """A dataclass field with what a command line needs to describe and check it."""
    return field(default=default, metadata={"help": help, "least": least, "most": most})


def checked_setting(field: Field[Any], value: Any, place: str) -> Any:
    """A value as the field's type, or a refusal that begins with `place`."""
    if choices := get_args(field.type):
        if value not in choices:
            raise PnmaError(f"{place} must be one of {', '.join(choices)}, not {value!r}")
    elif field.type in (int, float):
        least, most = field.metadata.get("least", 0), field.metadata.get("most", float("inf"))
        try:
            # Through str, because YAML reads 1e-3 as text and int() would round 2.5.
            value = (int if field.type is int else float)(str(value))
        except ValueError:
            raise PnmaError(f"{place} must be a {'whole ' * (field.type is int)}number, not {value!r}") from None
        if not least <= value <= most:
            raise PnmaError(f"{place} must be between {least} and {most}, not {value}")
    elif type(value) is not field.type:
        raise PnmaError(f"{place} must be {'true or false' if field.type is bool else 'text'}, not {value!r}")
    return value


@dataclass(kw_only=True)
class Architecture:
    fold_case: bool = setting(False, "show the encoder a sentence in capitals or title case in lower case")
    word_size: int = setting(0, "size of a randomly initialised word embedding; 0 for none")
    lemma_size: int = setting(0, "size of a lemma embedding; 0 for none")
    pos_size: int = setting(0, "size of a part-of-speech embedding; 0 for none")
    elmo_size: int = setting(0, "project ELMo's vectors to this size; 0 leaves them as they are")
    embedding_dropout: float = setting(0.25, "dropout on the word vectors", most=0.95)
    indicator_size: int = setting(50, "size of the predicate indicator embedding", least=1)
    conditioning: Literal["indicator", "predicate"] = setting(
        "predicate", "what a word learns of the predicate: the indicator alone, or also its vector and distance"
    )
    stack: Literal["alternating", "bilstm"] = setting("alternating", "the recurrent stack")
    stack_layers: int = setting(4, "LSTM layers", least=1)
    stack_size: int = setting(128, "units of each LSTM", least=1)
    residual: bool = setting(True, "in the alternating stack, a skip and a layer norm around each connection layer")
    other_frames: bool = setting(False, "in the alternating stack, show each frame the sentence's other frames")
    stack_dropout: float = setting(0.1, "dropout after each LSTM layer", most=0.95)
    recurrent_dropout: float = setting(0.0, "dropout between time steps", most=0.95)
    attention_hops: int = setting(0, "hops of self-attention over the stack's output; 0 for none")
    decoder: Literal["crf", "greedy"] = setting("crf", "a CRF, or a softmax read outward from the predicate")
    boundary_tags: bool = setting(False, "mark where a predicate's arguments begin and end (greedy decoder)")
    predicate_size: int = setting(256, "width of the layers that find predicates and senses; 0 for none")
    language: str = setting("en", "language code for splitting raw text")
