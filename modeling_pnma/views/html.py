"""A sentence as HTML: it stands once, and choosing one of its predicates shows that frame.

The predicates are radio buttons and the rest is CSS, so it works by keyboard and in notebooks that run no scripts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from uuid import uuid4

from ..frames import Argument, Frame, bio_tags
from .arcs import arcs_html
from .display import Shown, html_text, role_hue, score_text, tagged_ranges, whole_text
from .events import Event, sentence_events
from .glosses import argument_gloss, plain_role

# Text keeps the colour of its surroundings and tints are translucent, so that one style suits light and dark pages.
SENTENCE_STYLE = """
.pnma{font:15px/1.5 system-ui,sans-serif;padding:.8em .2em;border-top:1px solid #8884;overflow-wrap:anywhere;
text-align:start}
.pnma .pnma-text{font-size:1.1em;line-height:1.95}
.pnma .pnma-text span{padding:.15em 0;background:hsl(var(--hue) 80% 55%/.22);
box-shadow:0 2px hsl(var(--hue) 70% 50%)}
.pnma label{display:inline;position:relative;margin:0;padding:.15em .2em;border:1px solid #888;border-radius:.35em;
font:inherit;font-weight:600;cursor:pointer}
.pnma label:hover{background:#8883}
.pnma label:has(:checked){background:#b3261e;border-color:#b3261e;color:#fff}
.pnma label:has(:focus-visible){outline:2px solid #2b7de9;outline-offset:2px}
.pnma input{position:absolute;left:0;margin:0;opacity:0;pointer-events:none}
.pnma .pnma-frame{display:none;margin-top:.4em}
.pnma dl{display:grid;grid-template-columns:minmax(0,min(17em,42%)) minmax(0,1fr);gap:.15em .8em;margin:.2em 0 0}
.pnma dt,.pnma dd{float:none;width:auto;margin:0;padding:0;font-weight:400;line-height:1.5}
.pnma dt{padding-inline-start:.5em;border-inline-start:4px solid hsl(var(--hue) 70% 50%)}
.pnma .pnma-role{display:inline-block;font-size:.75em;font-weight:700}
.pnma .pnma-note{font-size:.8em;opacity:.75;white-space:nowrap}
.pnma .pnma-notice{font-size:.85em;font-style:italic;opacity:.75}
.pnma .pnma-arcs{overflow-x:auto;line-height:0;margin:.3em 0}
.pnma svg{max-width:none}
.pnma text{font:14px ui-monospace,monospace;fill:currentColor;text-anchor:middle}
.pnma text.pnma-role{font-size:11px}
.pnma path{fill:none;stroke:hsl(var(--hue) 70% 50%);stroke-width:1.6;stroke-linejoin:round}
.pnma rect{fill:hsl(var(--hue) 80% 55%/.22)}
@media print{.pnma .pnma-frame{display:block}}
"""


def choice_style(choices: range) -> str:
    """The rules that show a sentence's nth frame while its nth predicate is chosen. Each n needs its own."""
    chosen = '.pnma:has(input[value="{}"]:checked)'.format
    return "".join(
        f"{chosen(n)} .pnma-text span{{--hue:var(--in{n})}}"
        f"{chosen(n)} .pnma-frame:nth-child({n + 1}){{display:block}}\n"
        for n in choices
    )


def sentences_html(sentences: Sequence[Shown]) -> str:
    """A fragment that brings its own style, for a notebook or another page."""
    most = max((len(sentence.frames) for sentence in sentences), default=0)
    # Radio buttons of one name exclude each other across all of a notebook's cells.
    name = uuid4().hex[:12]
    body = "".join(sentence_html(sentence, f"{name}-{number}") for number, sentence in enumerate(sentences))
    return f"<style>{SENTENCE_STYLE}{choice_style(range(most))}</style>{body}"


def sentence_html(sentence: Shown, name: str) -> str:
    """One sentence, without its style. `name` must be unique in the page. Frames without arguments are left out."""
    frames = [frame for frame in sentence.frames if frame.arguments]
    events = {id(event.frame): event for event in sentence_events(sentence)}
    text = "".join(_marked_text(sentence, frames, name)) if frames else html_text(whole_text(sentence))
    panels = "".join(_frame_html(sentence, frame, events.get(id(frame))) for frame in frames)
    notice = f'<div class="pnma-notice">No frames: {html_text(sentence.notice)}</div>' if sentence.notice else ""
    # Without the last two classes, a notebook would typeset what lies between two dollar signs as a formula.
    return (
        f'<div class="pnma tex2jax_ignore mathjax_ignore"><div class="pnma-text" dir="auto">{text}</div>'
        f"<div>{panels}</div>{notice}</div>"
    )


def event_triple(event: Event) -> tuple[str, str, str] | None:
    """Agent, action and patient in lower case, by head words where they are known. None if the event lacks one."""
    if "ARG0" not in event.roles or "ARG1" not in event.roles:
        return None
    phrases = ((event.roles[role].head or event.roles[role].text).lower() for role in ("ARG0", "ARG1"))
    agent, patient = ("I" if phrase == "i" else phrase for phrase in phrases)
    name = (event.frame.roleset or "").rpartition(".")[0].replace("_", " ") or event.frame.lemma or event.predicate
    return agent, ("not " if event.negated else "") + name.lower(), patient


def _marked_text(sentence: Shown, frames: list[Frame], name: str) -> Iterator[str]:
    """The words, in stretches that carry their colour in each frame, with a button on each predicate."""
    # Slot 2n is word n, and slot 2n + 1 is the space after it.
    slots = [text for position in range(len(sentence.words)) for text in _word_and_space(sentence, position)]
    hues = [""] * len(slots)
    buttons: dict[int, list[str]] = defaultdict(list)
    widest = max(frames, key=lambda frame: sum(a.words[1] - a.words[0] for a in frame.arguments))
    for number, frame in enumerate(frames):
        for role, first, stop in _coloured_ranges(sentence, frame):
            for slot in range(2 * first, 2 * stop - 1):
                hues[slot] += f"--in{number}:{role_hue(role)};"
        checked = ' checked=""' if frame is widest else ""
        buttons[2 * frame.predicate].append(f'<input type="radio" name="{name}" value="{number}"{checked}/>')
    for slot, inputs in buttons.items():
        # A second frame on one word gets an asterisk to click.
        slots[slot] = "".join(f"<label>{tag}{'*' if n else slots[slot]}</label>" for n, tag in enumerate(inputs))
    for style, stretch in groupby(zip(hues, slots, strict=True), key=lambda pair: pair[0]):
        text = "".join(text for _, text in stretch)
        yield f'<span style="{style}">{text}</span>' if style else text


def _word_and_space(sentence: Shown, position: int) -> tuple[str, str]:
    offsets = sentence.offsets
    is_last = position + 1 == len(sentence.words)
    spaced = not is_last and (offsets is None or offsets[position][1] < offsets[position + 1][0])
    return html_text(sentence.text_of(position, position + 1)), " " * spaced


def _coloured_ranges(sentence: Shown, frame: Frame) -> list[tuple[str, int, int]]:
    """Chooses the ranges of words that get an argument's colour.

    Of two arguments that overlap, only one can colour the words. The frame's list has both.
    """
    ranges = tagged_ranges(bio_tags(frame, len(sentence.words)))
    return [(role, first, stop) for role, first, stop in ranges if role and (role != "V" or stop - first > 1)]


def _frame_html(sentence: Shown, frame: Frame, event: Event | None) -> str:
    """A frame's roleset and arguments. Its data attributes are what a page's filter reads."""
    name = frame.roleset or frame.lemma or sentence.words[frame.predicate]
    notes = ["negated" if event and event.negated else None, "sense guessed" if frame.guessed else None]
    arcs = arcs_html(sentence, frame) if sentence.style == "heads" else ""
    rows = "".join(_argument_html(sentence, argument) for argument in frame.arguments)
    triple = zip(("agent", "action", "patient"), (event and event_triple(event)) or (), strict=False)
    data = "".join(f' data-{part}="{html_text(text)}"' for part, text in triple)
    return (
        f'<div class="pnma-frame"{data}><b>{html_text(name)}</b>{_note_html(*notes, score_text(frame.score))}'
        f"{arcs}<dl>{rows}</dl></div>"
    )


def _argument_html(sentence: Shown, argument: Argument) -> str:
    return (
        f'<dt style="--hue:{role_hue(argument.role)}">{html_text(argument_gloss(argument) or "")} '
        f'<span class="pnma-role">{html_text(argument.role)}</span></dt>'
        f'<dd data-role="{html_text(plain_role(argument.role))}"><bdi>{html_text(sentence.text_of(*argument.words))}'
        f"</bdi>{_note_html(score_text(argument.score))}</dd>"
    )


def _note_html(*parts: str | None) -> str:
    note = " · ".join(filter(None, parts))
    return f' <span class="pnma-note">{note}</span>' if note else ""
