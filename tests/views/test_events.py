"""Events from frames, on cases worked by hand."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_pnma import Argument, Frame, Sentence
from modeling_pnma.views.events import event_columns, event_rows, sentence_events
from modeling_pnma.views.glosses import argument_gloss, plain_role


def annotated(*lines, style="spans"):
    """Each line has all the words: `[ARG0 the *baker] [V=sell.01 sold] bread`. A star marks a head."""
    frames = []
    for line in lines:
        words, arguments = [], []
        for role, phrase, word in re.findall(r"\[(\S+) ([^]]+)]|(\S+)", line):
            first, parts = len(words), (phrase or word).split()
            words += [part.lstrip("*") for part in parts]
            head = next((first + at for at, part in enumerate(parts) if part[0] == "*"), None)
            if role.partition("=")[0] == "V":
                frames.append(Frame(first, role.partition("=")[2] or None, arguments))
            elif role:
                arguments.append(Argument(role, (first, len(words)), head=head))
    return Sentence(words, sorted(frames, key=lambda frame: frame.predicate), style)


def roles_of(*lines, **options):
    return {event.predicate: event.roles for event in sentence_events(annotated(*lines, **options))}


def negated(*lines, **options):
    return [event.predicate for event in sentence_events(annotated(*lines, **options)) if event.negated]


def test_a_row_has_each_roles_text_and_head():
    sentence = annotated("[ARG1 The *bill] was [V=back.01 backed] [ARG0 by both *parties] [ARGM-TMP last week]")
    (row,) = event_rows(sentence, 4)
    assert {name: value for name, value in row.items() if value is not None} == {
        "sentence": "The bill was backed by both parties last week",
        "predicate": "backed",
        "roleset": "back.01",
        "negated": False,
        "guessed": False,
        "sentence_number": 4,
        "predicate_position": 3,
        "ARG1": "The bill",
        "ARG1_head": "bill",
        "ARG0": "by both parties",
        "ARG0_head": "parties",
        "ARGM-TMP": "last week",
    }


def test_continuations_are_joined_and_repeats_are_listed():
    assert roles_of("[ARG1 We are *late] , [V said] [ARG0 Kim] , [C-ARG1 and it *rains]") == {
        "said": {"ARG1": ("We are late and it rains", "late"), "ARG0": ("Kim", "Kim")}
    }
    assert roles_of("[AM-TMP On *Monday] [A0 she] [V rang] [C-V up] [AM-TMP an *hour] , [C-AM-TMP later]") == {
        "rang up": {"ARGM-TMP": ("On Monday; an hour later", "Monday; hour"), "ARG0": ("she", "she")}
    }
    assert roles_of("[C-ARG1 It] [V seems] [ARG1 to *work]") == {"seems": {"ARG1": ("It to work", "work")}}
    assert roles_of("[ARG1-DSP Go] , [V said] Kim , [C-ARG1-DSP now]") == {"said": {"ARG1": ("Go now", "Go")}}


def test_references_give_way_to_their_antecedent():
    assert roles_of("[ARG0 the *man] [R-ARG0 who] [V left]") == {"left": {"ARG0": ("the man", "man")}}
    assert roles_of("[A0 man] [R-A0 who] [V left]", style="heads") == {"left": {"ARG0": ("man", "man")}}
    assert roles_of("[ARG0 the *man] [R-ARG0 whose *dog] [V left]")["left"] == {"ARG0": ("the man whose dog", "dog")}
    lacking = "I met the clerk , [R-ARG0 who] [V left]"
    assert roles_of(lacking, "I [V met] [ARG1 the *clerk , who left]")["left"] == {"ARG0": ("the clerk", "clerk")}
    assert roles_of(lacking)["left"] == {"ARG0": ("who", "who")}


def test_auxiliaries_and_light_verbs_are_no_events():
    lines = [
        "She [V=have.01 has] been taking a walk",
        "[ARG1 She] has [V=be.03 been] taking a walk",
        "She has been [V=take.LV taking] a [ARGM-PRR walk]",
        "[ARG0 She] has been [ARGM-LVB taking] a [V=walk.01 walk]",
    ]
    assert list(roles_of(*lines)) == ["walk"]
    assert list(roles_of("[ARG0 She] [V=have.03 has] [ARG1 cats]")) == ["has"]
    assert list(roles_of("She [V has] left", "[A0 She] has [V left]")) == ["left"]


@pytest.mark.parametrize(
    "line",
    [
        "[ARG0 They] did [ARGM-NEG n’t] [V pay]",
        "[A0 They] [AM-NEG never] [V pay]",
        "[ARG0 They] [ARGM-TMP never] [V pay]",
        "[ARG0 They] [ARGM-TMP no longer] [V pay]",
        "[ARG0 No one] will [V pay]",
        "[ARG0 None of the tenants] [V pay]",
        "[ARG0 Neither Kim nor Pat] will [V pay]",
        "[ARG0 They] [V pay] [ARG1 absolutely nothing]",
        "[ARG0 They] [V pay] [ARG1 no rent]",
        "[ARG0 They] [V pay] rent [ARG2 to nobody]",
        "[ARGM-ADV In no event] shall [ARG0 the buyer] [V pay]",
        "[ARGM-LOC Under no circumstances] [V pay] [ARG1 cash]",
        "Nor [ARGM-MOD shall] [ARG0 the buyer] [V pay]",
        "[ARG0 They] neither [V pay] nor leave",
        "[ARG0 You] [ARGM-MOD ca] [ARGM-NEG n't] just [V pay]",
        "Do [ARGM-NEG n't] just [V pay]",
        "[ARG0 They] no longer [V pay]",
        "In no case [ARGM-MOD may] [ARG0 they] [V pay]",
        "[ARG0 the guests] , [R-ARG0 none of whom] [V pay]",
    ],
)
def test_negated(line):
    assert negated(line) == ["pay"]


@pytest.mark.parametrize(
    "line",
    [
        "[ARG0 They] [ARGM-NEG not] only [V pay] but tip",
        "[ARGM-NEG Not only] do [ARG0 they] [V pay]",
        "[ARG0 They] do [ARGM-NEG n't] just [V pay] , they tip",
        "[ARG0 Not only Kim but Pat] will [V pay]",
        "[ARGM-DIS No] , [ARG0 they] [V pay]",
        "[ARG0 They] [V pay] [ARGM-TMP in no time]",
        "[ARG0 They] [V pay] [ARGM-TMP no later than May]",
        "[ARG0 They] [ARGM-ADV no doubt] [V pay]",
        "[ARG0 They] [V pay] [ARG1 no fewer than ten fines]",
        "[ARG0 They] [V pay] [ARG1 nothing but cash]",
        "[ARG0 No one but Kim] will [V pay]",
        "[ARG0 None other than Kim] will [V pay]",
        "[ARG0 They] [V pay] [ARG1 no - show fees]",
        "[ARG0 No. 10] will [V pay]",
        "[ARG0 They] [V say] [ARG1 no]",
        "[ARG0 They] [V pay] [ARGM-ADV if no one objects]",
        "[ARG0 They] [V pay] [ARGM-MNR with no fuss]",
        "[ARG0 Nothingness] will [V pay]",
    ],
)
def test_not_negated(line):
    assert negated(line) == []


def test_a_negative_word_negates_only_its_own_clause():
    assert negated("[ARG0 She] [V said] [ARG1 no one came]", "She said [ARG1 no one] [V came]") == ["came"]
    assert negated("[ARG1 No one came] , [ARG0 she] [V said]", "[ARG1 No one] [V came] , she said") == ["came"]
    assert negated("[ARG0 No one who saw it] [V left]", "[ARG0 No one] [R-ARG0 who] [V saw] it left") == ["left"]
    assert negated("[ARG0 No one hurt there] [V left]", "[ARG1 No one] [V hurt] there left") == ["left"]
    assert negated("She [V has] [ARG1 nothing to sell]", "She has [ARG1 nothing] to [V sell]") == ["has"]
    assert negated("She [V met] [ARG1 no one selling it]", "She met [ARG0 no one] [V selling] it") == ["met"]


def test_what_one_does_without_is_negated():
    assert negated("[A0 She] [V left] [AM-MNR without paying]", "[A0 She] left without [V paying]") == ["paying"]


def test_negation_is_found_from_head_words():
    assert negated("No [A0 one] [V came]", style="heads") == ["came"]
    assert negated("In no [ARGM-ADV event] [V pay]", style="heads") == ["pay"]
    assert negated("[AM-ADV In] no event [V pay]", style="heads") == ["pay"]
    assert negated("She [V said] no one [A1 came]", "She said no [A1 one] [V came]", style="heads") == ["came"]
    assert negated("No [A0 one] but Kim [V came]", style="heads") == []


def test_both_spellings_give_the_same_columns():
    columns = event_columns(["AM-TMP", "R-A0", "A1", "C-V", "C-A1", "A0"])
    assert columns == event_columns(["ARG0", "ARG1", "ARG1-DSP", "ARGM-TMP"])
    assert list(columns)[:12] == [
        *("sentence", "predicate", "lemma", "roleset", "negated", "score"),
        *("ARG0", "ARG0_head", "ARG1", "ARG1_head", "ARGM-TMP", "ARGM-TMP_head"),
    ]
    assert [plain_role(role) for role in ("AA", "AGENT", "R-AM-LOC")] == ["ARGA", "AGENT", "ARGM-LOC"]


def test_a_rolesets_own_description_wins_over_the_general_gloss():
    assert argument_gloss(Argument("A0", (0, 1), description="seller")) == "seller"
    assert argument_gloss(Argument("C-AM-TMP", (0, 1))) == "when (continued)"
    assert argument_gloss(Argument("Theme", (0, 1))) is None


ROLES = ["ARG0", "A1", "C-ARG0", "R-ARG0", "R-A1", "C-V", "AM-NEG", "ARGM-TMP", "C-ARGM-TMP"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.data())
def test_no_phrase_is_lost_and_every_row_fits_the_columns(data):
    words = data.draw(st.lists(st.sampled_from(["no", "nor", "whose", "one", ",", "", "to"]), min_size=1, max_size=6))
    positions = st.integers(0, len(words) - 1)
    ranges = st.tuples(positions, positions).map(lambda pair: (min(pair), max(pair) + 1))
    arguments = st.lists(st.builds(Argument, st.sampled_from(ROLES), ranges), max_size=4)
    frames = data.draw(st.lists(st.builds(Frame, positions, st.none(), arguments), max_size=3))
    sentence = Sentence(words, frames, data.draw(st.sampled_from(["spans", "heads"])))
    assert all(row.keys() <= event_columns(ROLES).keys() for row in event_rows(sentence, 0))
    for event in sentence_events(sentence):
        for argument in event.frame.arguments:
            if argument.role != "C-V" and not argument.role.startswith("R-"):
                assert argument.text in event.roles[plain_role(argument.role)].text
