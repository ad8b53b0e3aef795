"""Whether a sentence says that an event does not happen.

PropBank's ARGM-NEG is not enough: it leaves out "no one came" and "in no event", and takes in "not only".
"""

import re

from ..frames import NUMBERED_ROLE, Argument, Frame
from .display import Shown
from .glosses import plain_role

# These patterns read lower-case words that are each followed by a space.
_NOT_ONLY = re.compile(r"n\S*t (?:only|merely|solely) ")
_NOT_JUST = re.compile(r"n\S*t (?:just|simply) ")
_NEGATIVE_PHRASE = re.compile(
    r"""(?:(?:by|to|for|from|with|of|on|in|at|about)\ )? (?:(?:absolutely|almost|virtually|practically)\ )?
    (?: (?:nobody|nothing|none|noone|nowhere|no-one|no\ (?:-\ )?one)\ (?:else\ )?+
            (?!(?:but|except|other\ than|if\ not|short\ of|(?:less|more)\ than)\ )
      | no\ (?=\w) (?!(?:\w+er|less|more|worse)\ than\ |(?:one|to|on|in|and|or|but|thanks|matter)\ )
      | neither\ | not\ (?:one|a\ single|even|any\w*|all|every\w*)\ )""",
    re.VERBOSE,
)
_NEGATIVE_ADVERB = re.compile(
    r"""(?:almost\ )?never\ | nowhere\ | no\ longer\ (?!than\ ) | no\ more\ $ | not\ (?:yet|once|at\ all)\ $
    | (?:neither|nor)\ $ | no\ way\ $ | at\ no\ time\ | by\ no\ means\ | on\ no\ (?:account|condition|occasion)\s
    | (?:in|under|at)\ no\ (?:event|case|way|circumstances?|conditions?|point|stage|sense|instance|respect)\ """,
    re.VERBOSE,
)
_LONGEST_ADVERB = 3  # words
_WITHOUT_DOING = re.compile(r"without \w+ing ")
# What may stand between the subject of a clause and a verb in -ing.
_FORMS_OF_BE = frozenset(["am", "is", "are", "was", "were", "be", "been", "'s", "'re", "’s", "’re"])
_WORDS_BEFORE_A_HEAD = 3


def is_negated(sentence: Shown, frame: Frame) -> bool:
    """Whether the sentence denies the event.

    True for "did not come", "never came", "no one came" and "in no event shall it come", but not "not only came".
    """
    return _follows_negation(sentence, frame) or any(
        _negates(sentence, frame, argument) for argument in frame.arguments
    )


def _lowered(sentence: Shown, first: int, stop: int) -> str:
    return " ".join(sentence.words[first:stop]).lower() + " "


def _follows_negation(sentence: Shown, frame: Frame) -> bool:
    """For negative words that need not be arguments: "neither ate nor drank", "nor did she go", "without paying"."""

    def is_negation_before(stop: int) -> bool:
        starts = range(max(stop - _LONGEST_ADVERB, 0), stop)
        return any(_NEGATIVE_ADVERB.fullmatch(_lowered(sentence, first, stop)) for first in starts)

    at = frame.predicate
    if is_negation_before(at) or _WITHOUT_DOING.fullmatch(_lowered(sentence, max(at - 1, 0), at + 1)):
        return True
    # After a negative phrase at the front, the auxiliary comes before the subject.
    auxiliary = min((a.words[0] for a in frame.arguments if NUMBERED_ROLE.fullmatch(a.role)), default=0) - 1
    if not 0 < auxiliary < at or not is_negation_before(auxiliary):
        return False
    modals = [argument.words[0] for argument in frame.arguments if plain_role(argument.role) == "ARGM-MOD"]
    return auxiliary in modals or any(other.predicate == auxiliary and not other.arguments for other in sentence.frames)


def _negates(sentence: Shown, frame: Frame, argument: Argument) -> bool:
    role = plain_role(argument.role)
    if role == "ARGM-NEG":
        return not _is_not_only(sentence, frame, argument)
    is_core = bool(NUMBERED_ROLE.fullmatch(argument.role.removeprefix("R-")))
    if not (is_core or role.startswith("ARGM")):
        return False
    pattern = _NEGATIVE_PHRASE if is_core else _NEGATIVE_ADVERB
    first, stop = argument.words
    if sentence.style == "heads":
        phrases = _phrases_around(sentence, frame, first)
        return any(map(pattern.match, phrases)) and not (is_core and _has_reference(frame, argument))
    if not pattern.match(_lowered(sentence, first, stop)):
        return False
    if not is_core:
        return not any(_opens(argument, inner) for other in sentence.frames for inner in other.arguments)
    return not _has_reference(frame, argument) and not _belongs_to_another(sentence, frame, argument)


def _is_not_only(sentence: Shown, frame: Frame, negation: Argument) -> bool:
    first = negation.words[0]
    words = _lowered(sentence, first, first + 2)
    if not _NOT_JUST.match(words):
        return bool(_NOT_ONLY.match(words))
    # "She doesn't just sing" says that she sings. "You can't just leave" and "Don't just stand there" forbid.
    has_subject = any(NUMBERED_ROLE.fullmatch(a.role) and a.words[0] < first for a in frame.arguments)
    return has_subject and not any(plain_role(argument.role) == "ARGM-MOD" for argument in frame.arguments)


def _phrases_around(sentence: Shown, frame: Frame, head: int) -> list[str]:
    """The phrases that a head word may stand for. None reaches back over the predicate or another participant."""
    taken = {a.words[0] for other in sentence.frames for a in other.arguments if NUMBERED_ROLE.fullmatch(a.role)}
    # In CoNLL-2009 a preposition heads its phrase, and "nothing but praise" is headed by its first word.
    phrases = [_lowered(sentence, head, head + _WORDS_BEFORE_A_HEAD)]
    for first in range(head - 1, max(head - _WORDS_BEFORE_A_HEAD, 0) - 1, -1):
        if first in taken or first == frame.predicate:
            break
        phrases.append(_lowered(sentence, first, head + 3))
    return phrases


def _has_reference(frame: Frame, argument: Argument) -> bool:
    """Whether a relative pronoun refers to the argument.

    In "no one who knows him", the negation lies outside the relative clause.
    """
    return any(other.role == f"R-{argument.role}" for other in frame.arguments)


def _opens(outer: Argument, inner: Argument) -> bool:
    return inner.words[0] == outer.words[0] and inner.words[1] < outer.words[1]


def _belongs_to_another(sentence: Shown, frame: Frame, argument: Argument) -> bool:
    """Whether the argument's negative word negates another predicate.

    Two predicates can have arguments that open with one negative word, and it negates only one of them.
    """
    for other in sentence.frames:
        for rival in other.arguments:
            if not NUMBERED_ROLE.fullmatch(rival.role):
                continue
            if _opens(argument, rival) and _is_clause(sentence, frame, argument, other, rival):
                return True
            if _opens(rival, argument) and not _is_clause(sentence, other, rival, frame, argument):
                return True
    return False


def _is_clause(sentence: Shown, outer: Frame, whole: Argument, inner: Frame, subject: Argument) -> bool:
    """Whether `whole` is a clause, as in "said no one came", and not a noun phrase, as in "has nothing to do"."""
    between = [word.lower() for word in sentence.words[subject.words[1] : inner.predicate]]
    if _has_reference(inner, subject) or between[:1] == ["to"] or not subject.words[1] <= inner.predicate:
        return False
    if any(
        NUMBERED_ROLE.fullmatch(a.role) and subject.words[1] <= a.words[0] < inner.predicate for a in inner.arguments
    ):
        return False  # "nothing I can say"
    if sentence.words[inner.predicate].lower().endswith("ing") and _FORMS_OF_BE.isdisjoint(between):
        return False  # "no one living here"
    # A clause comes before its verb only as a quotation, which punctuation closes.
    return whole.words[0] > outer.predicate or not all(
        word[:1].isalnum() for word in sentence.words[whole.words[1] - 1 : whole.words[1] + 1]
    )
