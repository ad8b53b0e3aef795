"""Reads and writes the bracket notation, in which people write corrections: one frame a line.

[V torque.01: Torque] [ARG1: the bolt] [ARG2: to 68 Nm] .
[not V: Mind] you , it [V: held] . [complete]
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from ..errors import PnmaError, SentenceError
from ..frames import VERB, Argument, Frame, Style, tagged_verb
from ..records import Origin, Sentence
from ..schema.checks import check_frames, check_non_predicates, in_nested_order
from .bracket_syntax import (
    COMPLETE_MARK,
    HEADS_MARK,
    TOKENISED_MARK,
    Bracket,
    BracketedText,
    escape_label,
    escape_word,
    scan_brackets,
)
from .splitting import split_text

BRACKET_FORMAT = "brackets"
_NON_PREDICATE_LABEL = ["not", VERB]
_LONE_CLITIC = re.compile(r"(?<!\S)(?:['’](?:s|m|d|re|ve|ll)|n['’]t)(?!\S)", re.IGNORECASE)
_CLAUSE_MARKS = frozenset(".,;:!?")


def read_bracket_lines(
    lines: Iterable[str], name: str = "lessons", language: str = "en", style: Style = "spans"
) -> Iterator[Sentence]:
    """The sentences of some lines, in the order in which they first appear. Messages call the lines `name`.

    Lines with the same words make one sentence. A blank line ends the sentences that are complete or not annotated,
    so that a corpus can repeat one, and is not held in memory. A comment goes with the next line's sentence.
    """
    waiting: deque[Sentence] = deque()
    growing: dict[tuple[str, ...], Sentence] = {}
    paragraph: set[tuple[str, ...]] = set()
    comments: list[str] = []
    for number, line in enumerate(chain.from_iterable(map(_physical_lines, lines)), 1):
        if not line.strip():
            for words in paragraph:
                if growing[words].coverage != "partial":
                    del growing[words]
            paragraph.clear()
            while len(waiting) > 1 and growing.get(tuple(waiting[0].words)) is not waiting[0]:
                yield waiting.popleft()
        elif line.lstrip().startswith("#"):
            comments.append(line.strip())
        else:
            try:
                sentence = _parse_bracket_line(line, language, style)
                sentence.origin = Origin(name, number, BRACKET_FORMAT, [])
                paragraph.add(words := tuple(sentence.words))
                if growing.setdefault(words, sentence) is sentence:
                    waiting.append(sentence)
                else:
                    _merge_annotation(growing[words], sentence)
                _check_annotation(growing[words])
            except SentenceError as error:
                raise PnmaError(f"{name}:{number}: {error}") from None
            comments_of(growing[words]).extend(comments)
            comments.clear()
    if waiting:
        comments_of(waiting[-1]).extend(comments)
    yield from waiting


def comments_of(sentence: Sentence) -> list[str]:
    """The comments that were read with a sentence in this notation."""
    origin = sentence.origin
    return origin.kept if origin and origin.format == BRACKET_FORMAT and isinstance(origin.kept, list) else []


def bracket_lines(sentence: Sentence, language: str = "en") -> list[str]:
    """The lines that read back as this sentence: one for each frame, then one for the words that are no predicates."""
    if not sentence.words:
        raise SentenceError("the sentence has no words")
    if sentence.coverage == "none" and sentence.frames:
        raise SentenceError("its predicates are given but not annotated, which brackets cannot say; jsonl can")
    _check_annotation(sentence)
    words = [escape_word(word) for word in sentence.words]
    labelled = [_labelled_spans(frame) for frame in sentence.frames]
    if sentence.non_predicates:
        labelled.append([Argument(" ".join(_NON_PREDICATE_LABEL), (at, at + 1)) for at in sentence.non_predicates])
    marks = f" [{HEADS_MARK}]" if sentence.style == "heads" else ""
    # The reader may use another language's rules, which differ most where the script does.
    text = " ".join(sentence.words)
    if not text.isascii() or [text[slice(*word)] for word in _typed_words(text, language)] != list(sentence.words):
        marks += f" [{TOKENISED_MARK}]"
    lines = [re.sub("^#", r"\\#", _bracketed(words, spans)) + marks for spans in labelled or [[]]]
    if sentence.coverage == "full":
        lines[-1] += f" [{COMPLETE_MARK}]"
    return lines


def _physical_lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r"))


def _parse_bracket_line(line: str, language: str, style: Style) -> Sentence:
    found = scan_brackets(line)
    words = _spaced_words(found) if TOKENISED_MARK in found.marks else _typed_words(found.text, language)
    if not words:
        raise SentenceError("the line has no words; a mark such as [complete] goes at the end of its sentence's line")
    verbs: list[Frame] = []
    arguments: list[Argument] = []
    non_predicates: set[int] = set()
    for bracket in found.brackets:
        first, stop = _words_within(bracket, found.text, words)
        match bracket.label:
            case label if label == _NON_PREDICATE_LABEL:
                non_predicates.update(range(first, stop))
            case [role, *roleset] if role == VERB and len(roleset) <= 1:
                verb = (first, stop) if stop - first > 1 else None
                verbs.append(Frame(first, roleset[0] if roleset else None, arguments, predicate_words=verb))
            case [role] if Argument(role, (first, stop)) not in arguments:
                arguments.append(Argument(role, (first, stop)))
            case [role]:
                raise SentenceError(f"{role} stands twice on the same words")
            case label:
                raise SentenceError(f"{' '.join(label)!r} is no role such as ARG1, nor V, V with a roleset, or not V")
    if len(verbs) > 1:
        raise SentenceError("two V on one line; give each predicate a line, and call a verb's further piece C-V")
    if arguments and not verbs:
        raise SentenceError("the line has roles but no predicate; mark it as in [V: left]")
    return Sentence(
        [found.text[start:end] for start, end in words],
        verbs,
        "heads" if HEADS_MARK in found.marks else style,
        "full" if COMPLETE_MARK in found.marks else "partial" if found.brackets else "none",
        non_predicates=sorted(non_predicates),
    )


def _typed_words(text: str, language: str) -> list[tuple[int, int]]:
    """The characters of each word, as labelling the same text would find them."""
    # The tokeniser finds the 've of "I've", but would cut it again where it stands alone.
    clitics = [match.span() for match in _LONE_CLITIC.finditer(text)]
    inside = {at for clitic in clitics for at in range(*clitic)}
    words = (word for sentence in split_text(text, language) for word in sentence.offsets or ())
    return sorted([*clitics, *(word for word in words if word[0] not in inside)])


def _spaced_words(found: BracketedText) -> list[tuple[int, int]]:
    """The characters of each word of a line that is tokenised already. Spaces and brackets part its words."""
    text = "".join("_" if at in found.escaped_spaces else character for at, character in enumerate(found.text))
    cuts = sorted({0, len(text), *(at for bracket in found.brackets for at in (bracket.start, bracket.end))})
    word = re.compile(r"\S+")
    return [match.span() for start, end in pairwise(cuts) for match in word.finditer(text, start, end)]


def _words_within(bracket: Bracket, text: str, words: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The range of words that a bracket holds."""
    name = f"[{' '.join(bracket.label)}: {text[bracket.start : bracket.end].strip()}]"
    first = bisect_right(words, bracket.start, key=lambda word: word[1])
    stop = bisect_left(words, bracket.end, key=lambda word: word[0])
    if first >= stop or bracket.start == bracket.end:
        raise SentenceError(f"{name} holds no word")
    # In "[ARG2: the U.S]." the dot belongs to the word, and the bracket takes it in.
    before, after = text[words[first][0] : bracket.start], text[bracket.end : words[stop - 1][1]]
    for word, outside in [(first, before), (stop - 1, after)]:
        if any(map(str.isalnum, outside)):
            raise SentenceError(f"{name} cuts the word {text[slice(*words[word])]!r}; put all of it inside or outside")
    # In "[ARG2: to 68 Nm.]" the dot ends the sentence, not the argument.
    while stop - first > 1 and words[stop - 2][1] == words[stop - 1][0]:
        if not _CLAUSE_MARKS.issuperset(text[slice(*words[stop - 1])]):
            break
        stop -= 1
    return first, stop


def _merge_annotation(sentence: Sentence, line: Sentence) -> None:
    """Adds what a further line says to the sentence."""
    for frame in line.frames:
        earlier = next((other for other in sentence.frames if other.predicate == frame.predicate), frame)
        if earlier is frame:
            sentence.frames = sorted([*sentence.frames, frame], key=lambda one: one.predicate)
        elif earlier != frame:
            raise SentenceError(
                f"{sentence.words[frame.predicate]!r} already has another frame in this sentence, which first appears "
                f"at {sentence.place(1)}; delete one of the two"
            )
    sentence.non_predicates = sorted({*sentence.non_predicates, *line.non_predicates})
    sentence.coverage = max(sentence.coverage, line.coverage, key=["none", "partial", "full"].index)
    if line.style == "heads":
        sentence.style = "heads"


def _check_annotation(sentence: Sentence) -> None:
    check_frames(sentence.frames, len(sentence.words), sentence.style)
    check_non_predicates(sentence.non_predicates, sentence.frames, len(sentence.words))


def _labelled_spans(frame: Frame) -> list[Argument]:
    """The frame's brackets, each with its written label as the role."""
    verb = f"{VERB} {escape_label(frame.roleset)}" if frame.roleset else VERB
    arguments = [Argument(escape_label(argument.role), argument.words) for argument in frame.arguments]
    return [*arguments, Argument(verb, tagged_verb(frame))]


def _bracketed(words: Sequence[str], spans: Sequence[Argument]) -> str:
    written = list(words)
    for span in reversed(in_nested_order(spans)):
        first, stop = span.words
        written[first] = f"[{span.role}: {written[first]}"
        written[stop - 1] += "]"
    return " ".join(written)
