"""Events: who did what to whom, with one phrase for each role."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..frames import NUMBERED_ROLE, Argument, Frame
from .display import Shown, whole_text
from .glosses import plain_role
from .negation import is_negated

# PropBank's senses for auxiliaries and semi-modals ("have to", "going to", "used to").
_AUXILIARY_ROLESETS = frozenset(
    ["be.03", "become.03", "do.01", "get.24", "go.04", "have.01", "have.02", "have.07", "use.03"]
)
# These mark other words of the predicate. A light verb has only ARGM-PRR, since its noun's frame holds the event.
_PREDICATE_ROLES = ("V", "ARGM-PRR")
_REPEAT_SEPARATOR = "; "

# The columns before and after those of the roles, with their types.
_LEADING_COLUMNS = {"sentence": str, "predicate": str, "lemma": str, "roleset": str, "negated": bool, "score": float}
_TRAILING_COLUMNS = {"roleset_score": float, "guessed": bool, "sentence_number": int, "predicate_position": int}


class Participant(NamedTuple):
    """What fills one role of an event. `head` is the text of its head word, if that is known."""

    text: str
    head: str | None


class Event(NamedTuple):
    """A frame as a reader would put it. The roles are spelled as in the frame files, such as ARG0 and ARGM-TMP."""

    frame: Frame
    predicate: str
    negated: bool
    roles: dict[str, Participant]


def sentence_events(sentence: Shown) -> Iterator[Event]:
    """One event for each frame that has participants or modifiers and is no auxiliary."""
    for frame in sentence.frames:
        if frame.roleset in _AUXILIARY_ROLESETS:
            continue
        mentions = _mentions(sentence, frame)
        if all(role in _PREDICATE_ROLES for role in mentions):
            continue
        particles = [part.words for mention in mentions.pop("V", ()) for part in mention]
        predicate = _joined_text(sentence, [frame.verb_range, *particles])
        roles = {role: _participant(sentence, repeats) for role, repeats in mentions.items()}
        yield Event(frame, predicate, is_negated(sentence, frame), roles)


def event_columns(roles: Iterable[str]) -> dict[str, type]:
    """The name and type of each column of a table of events, for a model with these roles."""
    names = sorted({plain_role(role) for role in roles} - {"V"}, key=lambda r: (not NUMBERED_ROLE.fullmatch(r), r))
    return _LEADING_COLUMNS | {name: str for role in names for name in (role, f"{role}_head")} | _TRAILING_COLUMNS


def event_rows(sentence: Shown, number: int) -> Iterator[dict[str, Any]]:
    """The rows of the `number`th sentence of a text. A row has no keys for the roles that its event lacks."""
    text = whole_text(sentence)
    for frame, predicate, negated, roles in sentence_events(sentence):
        row = {
            "sentence": text,
            "predicate": predicate,
            "lemma": frame.lemma,
            "roleset": frame.roleset,
            "negated": negated,
            "score": frame.score,
            "roleset_score": frame.roleset_score,
            "guessed": frame.guessed,
            "sentence_number": number,
            "predicate_position": frame.predicate,
        }
        for role, participant in roles.items():
            row[role], row[f"{role}_head"] = participant
        yield row


def _mentions(sentence: Shown, frame: Frame) -> dict[str, list[list[Argument]]]:
    """Each role's mentions. A mention is a list of parts, the first of which has its head."""
    mentions: dict[str, list[list[Argument]]] = {}
    # A reference may come before its antecedent, so the references wait until the end.
    for argument in sorted(frame.arguments, key=lambda argument: (argument.role[:2] == "R-", argument.words)):
        earlier = mentions.setdefault(plain_role(argument.role), [])
        prefix = argument.role[:2]
        if prefix == "R-":
            _resolve(sentence, argument, earlier)
        elif earlier and (prefix == "C-" or earlier[-1][0].role[:2] == "C-"):
            earlier[-1].insert(len(earlier[-1]) if prefix == "C-" else 0, argument)
        else:
            earlier.append([argument])
    return mentions


def _resolve(sentence: Shown, reference: Argument, mentions: list[list[Argument]]) -> None:
    """Adds to a role's mentions what a relative pronoun stands for, unless they have it."""
    if not mentions:
        antecedent = _antecedent(sentence, reference)
        mentions.append([antecedent or reference])
        if antecedent is None:
            return
    words = [word.lower() for word in sentence.words[slice(*reference.words)]]
    # "Whose children" and "half of whom" are not the antecedent itself, so they stay and give the head.
    if len(words) > 1 and ("whose" in words or "of" in words[1:]):
        before = [mention for mention in mentions if mention[0].words < reference.words]
        (before or mentions)[-1].insert(0, reference)


def _antecedent(sentence: Shown, reference: Argument) -> Argument | None:
    """For a frame that lacks it: the words before the pronoun, in the smallest argument of any frame that has some."""
    stop = reference.words[0]
    while stop and not any(character.isalnum() for character in sentence.words[stop - 1]):
        stop -= 1
    around = [a for frame in sentence.frames for a in frame.arguments if a.words[0] < stop <= a.words[1]]
    if not around:
        return None
    phrase = max(around, key=lambda argument: argument.words[0])
    head = phrase.head if phrase.head is not None and phrase.head < stop else None
    return Argument(reference.role, (phrase.words[0], stop), head=head)


def _participant(sentence: Shown, mentions: list[list[Argument]]) -> Participant:
    texts = [_joined_text(sentence, [part.words for part in parts]) for parts in mentions]
    heads = [_head_word(sentence, parts[0]) for parts in mentions]
    head = None if None in heads else _REPEAT_SEPARATOR.join(map(str, heads))
    return Participant(_REPEAT_SEPARATOR.join(texts), head)


def _joined_text(sentence: Shown, ranges: list[tuple[int, int]]) -> str:
    return " ".join([sentence.text_of(*words) for words in sorted(ranges)])


def _head_word(sentence: Shown, argument: Argument) -> str | None:
    first, stop = argument.words
    position = first if stop - first == 1 else argument.head
    return None if position is None else sentence.words[position]
