"""How often a model gives the right lemma and sense: for all verbs' forms, for homographs, and on annotated corpora.

The verbs' forms come from pyInflect, whose source is the AGID word list and not the lexicon that models store.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence

import pyinflect

import modeling_pnma
from dataset_scripts import read_sentences
from dataset_scripts.calibration import expected_calibration_error
from dataset_scripts.frame_files import read_frame_files
from dataset_scripts.scoring.counts import Counts, percent
from modeling_pnma.model import PnmaModel
from modeling_pnma.predicates.lexicon import roleset_words

# A sentence with * before its verb, and the lemmas that count as right.
Case = tuple[str, set[str]]

TEMPLATES = {
    "VB": "They will *{} it .",
    "VBD": "They *{} it yesterday .",
    "VBN": "They have *{} it .",
    "VBG": "They are *{} it .",
    "VBZ": "She *{} it every day .",
}
# These sentences and their lemmas are model-written.
HOMOGRAPHS = {
    "find": ["The divers *found the wreck at dawn .", "No fault was *found in the wiring ."],
    "found": ["The sisters hope to *found a school .", "Who would *found a city in a swamp ?"],
    "see": ["Nobody *saw the thief .", "Last spring I *saw the coast again ."],
    "saw": ["You must *saw the branch off first .", "He began to *saw the board into strips ."],
    "lie": ["Yesterday the letters *lay unread on his desk .", "She *lay down and slept ."],
    "lay": ["The crew will *lay the cable tomorrow .", "Turtles *lay their eggs in the sand ."],
    "feel": ["We *felt the floor shake .", "He has never *felt so tired ."],
    "bear": ["The small towns *bore the cost of the war .", "The envelope *bore a foreign stamp ."],
    "bore": ["I do not want to *bore you .", "Engineers will *bore a tunnel under the river ."],
    "wind": ["She *wound the thread round her finger .", "The rope was *wound on a drum ."],
    "wound": ["He did not mean to *wound her .", "A stray bullet could *wound a bystander ."],
    "fall": ["Snow *fell all night .", "The tower *fell in 1902 ."],
    "fell": ["Loggers plan to *fell the pines .", "One blow can *fell an ox ."],
    "grind": ["The miller *ground the wheat .", "The lens was *ground by hand ."],
    "ground": ["Fog may *ground the helicopters .", "Remember to *ground the wire ."],
}


def verb_cases(frames: str) -> tuple[list[Case], list[Case]]:
    """A case for each form of each verb that names a roleset, and those of them that are irregular pasts."""
    verbs = {
        alias
        for roleset in read_frame_files(frames).values()
        for alias, part_of_speech in roleset.aliases
        if part_of_speech == "v" and alias == roleset_words(roleset.id)[0]
    }
    # Nothing in such a sentence tells the past of "rout" from that of "route", so either lemma counts.
    lemmas: dict[tuple[str, str], set[str]] = defaultdict(set)
    for verb in sorted(verbs):
        for tag, forms in pyinflect.getAllInflections(verb, "V").items():
            if tag in TEMPLATES:
                lemmas[tag, forms[0]].add(verb)
    print(f"pyInflect has {len(set().union(*lemmas.values())):,} of the frame files' {len(verbs):,} verbs")
    cases = {(tag, form): (TEMPLATES[tag].format(form), right) for (tag, form), right in lemmas.items()}
    return list(cases.values()), [case for (tag, form), case in cases.items() if tag == "VBD" and form[-2:] != "ed"]


def report_cases(model: PnmaModel, name: str, cases: Sequence[Case], show_errors: bool) -> None:
    """The model finds the predicates itself, and a verb that it misses counts as wrong."""
    words = [text.replace("*", "").split() for text, _ in cases]
    outcomes: Counter[str] = Counter()
    for (text, right), sentence in zip(cases, model.label_words(words, memory=False), strict=True):
        position = len(text.partition("*")[0].split())
        frame = next((frame for frame in sentence.frames if frame.predicate == position), None)
        outcome = "missed" if frame is None else "right" if frame.lemma in right else "wrong"
        outcomes.update([outcome, *["guessed"] * bool(frame and frame.guessed)])
        if show_errors and outcome != "right":
            print(f"  {text} {frame.roleset if frame else outcome}")
    details = ", ".join(f"{outcomes[kind]} {kind}" for kind in ("wrong", "missed", "guessed"))
    print(f"{name}: {percent(outcomes['right'], len(cases)):.2f}% of {len(cases):,} lemmas right ({details})")


def report_corpus(model: PnmaModel, path: str) -> None:
    """A gold lemma is the first word of the annotated roleset."""
    gold = [sentence for sentence in read_sentences([path]) if sentence.coverage != "none"]
    given = model.label_sentences(gold, memory=False)
    pairs = [pair for a, b in zip(gold, given, strict=True) for pair in zip(a.frames, b.frames, strict=True)]
    lemmas = sum(roleset_words(right.roleset or "")[0] == own.lemma for right, own in pairs)
    senses = sum(right.roleset == own.roleset for right, own in pairs)
    error = expected_calibration_error((own.roleset_score or 0, right.roleset == own.roleset) for right, own in pairs)
    detection = Counts()
    for sentence, found in zip(gold, model.label_sentences(gold, find_predicates=True, memory=False), strict=True):
        correct = len(set(sentence.predicates) & set(found.predicates))
        detection += Counts(correct, len(sentence.frames), len(found.frames))
    print(
        f"{path}: lemmas {percent(lemmas, len(pairs)):.2f}, rolesets {percent(senses, len(pairs)):.2f}, "
        f"calibration error {error:.1f}; "
        f"detection recall {detection.recall:.2f}, F1 {detection.f1:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="annotated files")
    parser.add_argument("--frames", help="folder of frame files")
    parser.add_argument("--model", default="starter")
    parser.add_argument("--show-errors", action="store_true")
    arguments = parser.parse_args()
    model = modeling_pnma.load(arguments.model)
    if arguments.frames:
        for name, cases in zip(("all forms", "irregular pasts"), verb_cases(arguments.frames), strict=True):
            report_cases(model, name, cases, arguments.show_errors)
    homographs = [(text, {lemma}) for lemma, texts in HOMOGRAPHS.items() for text in texts]
    report_cases(model, "homographs", homographs, arguments.show_errors)
    for path in arguments.corpora:
        report_corpus(model, path)


if __name__ == "__main__":
    main()
