"""Separates a line such as `[ARG0: She] [V leave.01: left] .` into its text and its brackets, and escapes words."""

import re
from dataclasses import dataclass, field

from ..errors import SentenceError

# What a line may say of its sentence, each in brackets of its own.
COMPLETE_MARK, TOKENISED_MARK, HEADS_MARK = "complete", "tokenised", "heads"

_LABEL_CHARACTER = r"(?:\\.|[^\\\[\]:])"
_BRACKET_PIECE = re.compile(
    rf"""
      \\(?P<escaped>[\\\[\]#:\s])
    | \[(?P<mark>(?i:complete|tokeni[sz]ed|heads))\]
    | \[(?P<label>(?!\s){_LABEL_CHARACTER}{{1,200}}+ | {_LABEL_CHARACTER}{{1,200}}+(?<!\s)):\s*+
    | (?P<opening>\[)
    | (?P<closing>\])
    | [^\\\[\]]+ | \\
    """,
    re.VERBOSE,
)
# A lone # and then words, after the last bracket or stop. Read as text, they would make it another sentence.
_TRAILING_COMMENT = re.compile(r"[.!?\]]\s+#\s+[^\W\d][^\[\]#]*+(?:#[^\[\]]*+)?$")
_LABEL_PART = re.compile(r"(?:\\.|[^\\\s])+")


@dataclass(slots=True)
class Bracket:
    """A label, such as `["V", "leave.01"]`, on a range of characters of the line's text."""

    label: list[str]
    start: int
    end: int = 0


@dataclass(slots=True)
class BracketedText:
    """A line without its notation, and what the notation said."""

    text: str = ""
    brackets: list[Bracket] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    # The characters of `text` that are white space within a word.
    escaped_spaces: set[int] = field(default_factory=set)


def scan_brackets(line: str) -> BracketedText:
    """Takes a line apart. Brackets may nest."""
    if _TRAILING_COMMENT.search(line):
        raise SentenceError(r"a comment needs a line of its own; write \# for a # that belongs to the text")
    found = BracketedText()
    parts: list[str] = []
    length = 0
    unclosed: list[Bracket | None] = []  # None for a `[` that is a word, as AllenNLP's descriptions print it
    for piece in _BRACKET_PIECE.finditer(line):
        text = piece["escaped"] or piece[0]
        if piece["mark"]:
            found.marks.add(piece["mark"].lower().replace("z", "s"))
            text = " "
        elif piece["label"]:
            label = [re.sub(r"\\(.)", r"\1", part) for part in _LABEL_PART.findall(piece["label"])]
            found.brackets.append(Bracket(label, length))
            unclosed.append(found.brackets[-1])
            text = " " if line.endswith("]", 0, piece.start()) else ""
        elif piece["opening"]:
            if not line[piece.end() : piece.end() + 1].isspace():
                raise SentenceError(
                    f"{line[piece.start() : piece.start() + 20].rstrip()!r} has no role and colon, as in "
                    r"[ARG1: the bolt]; write \[ and \] for brackets that belong to the text"
                )
            unclosed.append(None)
        elif piece["closing"]:
            if not unclosed:
                raise SentenceError(
                    rf"the ] in column {piece.start() + 1} closes nothing; write \] for one that belongs to the text"
                )
            if bracket := unclosed.pop():
                bracket.end, text = length, ""
        elif piece["escaped"] and text.isspace():
            found.escaped_spaces.add(length)
        parts.append(text)
        length += len(text)
    if bracket := next(filter(None, unclosed), None):
        raise SentenceError(f"unclosed bracket: [{' '.join(bracket.label)}: never ends")
    found.text = "".join(parts)
    return found


def escape_word(word: str) -> str:
    """The word as it is written on a line."""
    if not word or "\n" in word or "\r" in word:
        raise SentenceError(f"a line cannot hold {word!r}; jsonl can")
    return re.sub(r"[\\\[\]\s]|^#$", r"\\\g<0>", word)


def escape_label(name: str) -> str:
    """A role or roleset as it is written before the colon."""
    return escape_word(name).replace(":", r"\:")
