"""The formats, by name."""

from collections.abc import Mapping

from modeling_pnma.errors import PnmaError

from .brackets import Brackets
from .columns import ColumnFormat
from .conll2005 import Conll2005, Props, Words
from .conll2008 import Conll2008
from .conll2009 import Conll2009
from .conll2012 import Conll2012
from .jsonl import JsonLines
from .propbank import PropBank
from .universal import UniversalEnglish, UniversalProjected
from .universal_plus import UniversalPlus, UniversalPlusSpans

Format = ColumnFormat | JsonLines | Brackets

_WHOLE: list[Format] = [
    Conll2005(),
    Conll2008(),
    Conll2009(),
    Conll2012(),
    PropBank(),
    UniversalEnglish(),
    UniversalProjected(),
    UniversalPlus(),
    UniversalPlusSpans(),
    JsonLines(),
    Brackets(),
]
READERS: dict[str, Format] = {format.name: format for format in _WHOLE}
# The two halves of CoNLL-2005 are written one at a time, and read together as conll2005.
WRITERS: dict[str, Format] = {**READERS, "words": Words(), "props": Props()}

FORMATS = tuple(READERS)
OUTPUT_FORMATS = tuple(WRITERS)


def find_format(name: str, formats: Mapping[str, Format]) -> Format:
    if name not in formats:
        raise PnmaError(f"unknown format {name!r}; choose from {', '.join(formats)}")
    return formats[name]
