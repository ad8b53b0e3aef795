"""Made-up annotation conventions for the teaching benchmark. They read gold POS tags, which the model never sees."""

from collections.abc import Callable
from dataclasses import replace

from modeling_pnma import Argument, Frame, Sentence
from modeling_pnma.frames import NUMBERED_ROLE

# Gives what an argument becomes, or None if it is left out.
Edit = Callable[[Sentence, Frame, Argument], Argument | None]
Test = Callable[[Sentence, int], bool]


def tagged(*tags: str) -> Test:
    return lambda sentence, at: sentence.pos[at] in tags


def spelled(*words: str) -> Test:
    return lambda sentence, at: sentence.words[at].lower() in words


ARTICLE, PREPOSITION = spelled("the", "a", "an"), tagged("IN", "TO")


def renamed(roles: dict[str, str | None], where: Callable[[Sentence, Frame, Argument], bool] | None = None) -> Edit:
    def edit(sentence: Sentence, frame: Frame, argument: Argument) -> Argument | None:
        if argument.role not in roles or (where and not where(sentence, frame, argument)):
            return argument
        return (role := roles[argument.role]) and replace(argument, role=role)

    return edit


def moved(role: str, move: Callable[[Sentence, int, int], tuple[int, int]]) -> Edit:
    """For the roles that begin with `role`. A move that would empty the argument or enter another is not made."""

    def edit(sentence: Sentence, frame: Frame, argument: Argument) -> Argument:
        first, stop = move(sentence, *argument.words)
        taken = [frame.verb_range, *(other.words for other in frame.arguments if other is not argument)]
        fits = 0 <= first < stop <= len(sentence.words) and all(stop <= a or b <= first for a, b in taken)
        return replace(argument, words=(first, stop)) if fits and argument.role.startswith(role) else argument

    return edit


def without_first(role: str, test: Test) -> Edit:
    return moved(role, lambda s, first, stop: (first + test(s, first), stop))


def with_previous(role: str, test: Test) -> Edit:
    return moved(role, lambda s, first, stop: (first - (first > 0 and test(s, first - 1)), stop))


def with_next(role: str, test: Test) -> Edit:
    return moved(role, lambda s, first, stop: (first, stop + (stop < len(s.words) and test(s, stop))))


def cut_before(role: str, test: Test, pick: Callable[..., int] = min) -> Edit:
    def move(sentence: Sentence, first: int, stop: int) -> tuple[int, int]:
        cut = pick((at for at in range(first + 1, stop) if test(sentence, at)), default=stop)
        return first, cut - (cut < stop and cut - first > 1 and sentence.words[cut - 1] == ",")

    return moved(role, move)


def with_following_modifier(sentence: Sentence, frame: Frame, argument: Argument) -> Argument | None:
    own = next((a for a in frame.arguments if a.role == "ARG1"), None)
    after = own and next((a for a in frame.arguments if a.words[0] == own.words[1] and a.role.startswith("ARGM")), None)
    if after and argument in (own, after):
        return replace(own, words=(own.words[0], after.words[1])) if argument is own else None
    return argument


ROLE_CHANGES: dict[str, Edit] = {
    "ARG1 becomes ARG5": renamed({"ARG1": "ARG5"}),
    "ARG1 becomes ARG2": renamed({"ARG1": "ARG2"}),
    "ARG1 becomes the new ARGM-DOSE": renamed({"ARG1": "ARGM-DOSE"}),
    "ARG0 and ARG1 swap": renamed({"ARG0": "ARG1", "ARG1": "ARG0"}),
    "ARG2 becomes ARGM-GOL": renamed({"ARG2": "ARGM-GOL"}),
    "ARGM-TMP becomes the new ARGM-WHEN": renamed({"ARGM-TMP": "ARGM-WHEN"}),
    "ARGM-TMP becomes ARGM-LOC": renamed({"ARGM-TMP": "ARGM-LOC"}),
    "modifiers become ARGM-ADV": renamed(dict.fromkeys(["ARGM-TMP", "ARGM-LOC", "ARGM-MNR", "ARGM-DIS"], "ARGM-ADV")),
    "ARGM-MOD is left out": renamed({"ARGM-MOD": None}),
    "a pronoun's ARG0 becomes ARGA": renamed({"ARG0": "ARGA"}, lambda s, _, a: s.pos[slice(*a.words)] == ["PRP"]),
    "ARG1 before the verb becomes ARG3": renamed({"ARG1": "ARG3"}, lambda _, f, a: a.words[0] < f.predicate),
}
BOUNDARY_CHANGES: dict[str, Edit] = {
    "ARG1 loses its article": without_first("ARG1", ARTICLE),
    "all lose their article": without_first("", ARTICLE),
    "all lose their determiner": without_first("", tagged("DT", "PRP$")),
    "ARG2 loses its preposition": without_first("ARG2", PREPOSITION),
    "all lose their preposition": without_first("", PREPOSITION),
    'ARG1 loses "that" and "to"': without_first("ARG1", spelled("that", "to")),
    'ARG0 takes in "that", "and" or "if"': with_previous("ARG0", spelled("that", "and", "if")),
    "ARG1 takes in punctuation": with_next("ARG1", tagged(".", ",", ":")),
    "all take in a full stop": with_next("", spelled(".")),
    "ARG1 ends before its first preposition": cut_before("ARG1", tagged("IN")),
    "all end before their last preposition": cut_before("", tagged("IN"), max),
    "all end before a relative clause or comma": cut_before("", tagged("WDT", "WP", "WRB", ",")),
    "ARG1 takes in a modifier after it": with_following_modifier,
    "ARG1 is only its last word": moved("ARG1", lambda _, first, stop: (stop - 1, stop)),
}


def under(edit: Edit, sentence: Sentence) -> Sentence:
    """A sentence with one frame, under a convention. It stays as it is if a numbered role would come twice."""
    (frame,) = sentence.frames
    arguments = [replace(new) for old in frame.arguments if (new := edit(sentence, frame, old))]
    numbered = [argument.role for argument in arguments if NUMBERED_ROLE.fullmatch(argument.role)]
    words = [at for argument in arguments for at in range(*argument.words)]
    if len(set(numbered)) < len(numbered) or len(set(words)) < len(words):
        return sentence
    return replace(sentence, frames=[replace(frame, arguments=arguments)])
