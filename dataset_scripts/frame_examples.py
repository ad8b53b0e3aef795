"""Turns an `<example>` of a PropBank frame file into a sentence annotated the way EWT is."""

from itertools import groupby, pairwise
from xml.etree.ElementTree import Element

from modeling_pnma.frames import Argument, Frame
from modeling_pnma.records import Sentence

# The frame files keep a few labels from older guidelines.
_EWT_ROLES = {"ARGM-PNC": "ARGM-PRP", "R-C-ARG2": "R-ARG2"}


def read_example(example: Element, roleset: str) -> Sentence | None:
    """Reads an example as a sentence.

    None where the example has no predicate, or its offsets miss the text they quote or overlap.
    """
    words = example.findtext("text", "").split()
    relation = example.find("propbank/rel")
    if relation is None:
        return None
    try:
        verb_words = sorted(_checked_positions(relation, relation.attrib["relloc"].split(), words))
        arguments = [_read_argument(element, words) for element in example.iterfind("propbank/arg")]
    except (KeyError, ValueError):
        return None
    lemma = roleset.rpartition(".")[0].partition("_")[0]
    # A relation of several words mostly begins with the predicate ("took off"), but not always ("at an angle").
    predicate = next((i for i in verb_words if words[i].lower().startswith(lemma[:3])), verb_words[0])
    pieces = _contiguous_ranges(verb_words)
    verb = next(piece for piece in pieces if predicate in range(*piece))
    arguments += [Argument("C-V", piece) for piece in pieces if piece != verb]
    arguments.sort(key=lambda argument: argument.words)
    ranges = sorted([verb, *(argument.words for argument in arguments)])
    if any(stop > start for (_, stop), (start, _) in pairwise(ranges)):
        return None
    frame = Frame(predicate, roleset, arguments, lemma=lemma, predicate_words=verb if verb[1] - verb[0] > 1 else None)
    return Sentence(words, [frame], coverage="partial")


def _read_argument(element: Element, words: list[str]) -> Argument:
    first, stop = int(element.attrib["start"]), int(element.attrib["end"]) + 1
    _checked_positions(element, range(first, stop), words)
    role = element.attrib["type"]
    return Argument(_EWT_ROLES.get(role, role), (first, stop))


def _checked_positions(element: Element, offsets: range | list[str], words: list[str]) -> list[int]:
    quoted = (element.text or "").split()
    if quoted and len(offsets) == len(quoted):
        positions = [int(offset) for offset in offsets]
        if all(0 <= i < len(words) and words[i] == word for i, word in zip(positions, quoted, strict=True)):
            return positions
    raise ValueError("the offsets do not point at the quoted words")


def _contiguous_ranges(positions: list[int]) -> list[tuple[int, int]]:
    runs = ([i for _, i in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return [(run[0], run[-1] + 1) for run in runs]
