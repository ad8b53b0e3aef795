"""The sentences that a run trains and evaluates on."""

import random
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dataset_scripts import read_sentences, require_words
from dataset_scripts.builders import load_corpus, sentence_from_row

from ..configuration import PnmaConfig
from ..errors import PnmaError, counted
from ..frames import VERB, Style, expressible
from ..records import Sentence
from .cache import digest
from .restyling import with_whole_quotation

# Names of files, folders or globs, and the sentences themselves.
Data = Sequence[str | Sentence]

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 2000


@dataclass
class Splits:
    train: list[Sentence]
    dev: list[Sentence]
    # From another source, such as the frame files' examples.
    extra: list[Sentence]
    style: Style
    # What the user should be told about the data.
    notes: list[str] = field(default_factory=list)
    # Whether `dev` was taken out of the training data.
    is_held_out: bool = False
    # Labelled by models, to the conventions of `train`.
    pseudo: list[Sentence] = field(default_factory=list)

    @classmethod
    def read(
        cls, train: Data, dev: Data, extra: Data, format: str | None, trained: PnmaConfig | None, pseudo: Data = ()
    ) -> "Splits":
        """Reads and checks the data. `trained` is the config of the model that it is for, if that exists already."""
        notes: list[str] = []
        inputs = ((train, format), (dev, format), (extra, None), (pseudo, None))
        own, held, *others = (_annotated(data, format, trained, notes) if data else [] for data, format in inputs)
        if not own:
            raise PnmaError("there are no training sentences")
        style = own[0].style
        for sentences in (own, held, *others):
            for number, sentence in enumerate(sentences, start=1):
                if sentence.style != style:
                    raise PnmaError(f"{sentence.place(number)}: roles on {sentence.style}, after roles on {style}")
        if lost := sum(len(f.arguments) - len(expressible(f, style)) for sentence in own for f in sentence.frames):
            overlap = counted(lost, "training argument overlaps", "training arguments overlap")
            notes.append(f"{overlap} another, which one tag per word cannot express")
        known, roles = {tuple(s.words) for s in own + held}, roles_of(own).union(trained.roles if trained else ())
        usable = [[s for s in o if s.frames and tuple(s.words) not in known and roles_of([s]) <= roles] for o in others]
        for kind, given, kept in zip(("extra", "pseudo-labelled"), others, usable, strict=True):
            if left_out := len(given) - len(kept):
                causes = "being in the training or development data, or having no frame or a role that training lacks"
                subject = counted(left_out, f"{kind} sentence is", f"{kind} sentences are")
                notes.append(f"{subject} left out for {causes}")
        return cls(own, held, usable[0], style, notes, pseudo=list(map(with_whole_quotation, usable[1])))

    @property
    def roles(self) -> set[str]:
        """The roles of the training sentences."""
        return roles_of(self.train)

    def with_held_out(self, seed: int, known: Container[str | None]) -> "Splits":
        """Makes a tenth of the training sentences the development data.

        Copies of a sentence stay together, and a role or roleset that is not `known` keeps most of its examples.
        """
        copies: dict[tuple[str, ...], list[Sentence]] = {}
        for sentence in self.train:
            copies.setdefault(tuple(sentence.words), []).append(sentence)
        labels = {words: {label for label in _labels(own) if label not in known} for words, own in copies.items()}
        spare = Counter(label for own in labels.values() for label in own)
        spare = Counter({label: count // 5 for label, count in spare.items()})
        held: set[tuple[str, ...]] = set()
        wanted = min(int(_HELD_OUT_SHARE * len(copies)), _MOST_HELD_OUT)
        annotated = [words for words, own in copies.items() if any(sentence.frames for sentence in own)]
        for words in random.Random(seed).sample(annotated, len(annotated))[1:]:
            if len(held) < wanted and all(spare[label] for label in labels[words]):
                held.add(words)
                spare.subtract(labels[words])
        train, dev = ([s for s in self.train if (tuple(s.words) in held) == side] for side in (False, True))
        whole = f"of the {len(self.train):,} sentences"
        note = f"{counted(len(dev), f'{whole} is', f'{whole} are')} held out as development data"
        return replace(self, train=train, dev=dev, notes=[*self.notes, note], is_held_out=True)

    def digest(self) -> str:
        splits = (self.train, self.dev, self.extra, self.pseudo)
        return digest([[digest(s.to_dict()) for s in split] for split in splits])


def roles_of(sentences: Sequence[Sentence]) -> set[str]:
    """The roles of all arguments."""
    return {a.role for sentence in sentences for frame in sentence.frames for a in frame.arguments} - {VERB}


def argument_count(sentences: Sequence[Sentence]) -> int:
    return sum(len(frame.arguments) for sentence in sentences for frame in sentence.frames)


def file_names(data: Data) -> list[str]:
    """What the record of a run calls its data. It gets published, so it has no folders."""
    return list(dict.fromkeys(Path(one).name if isinstance(one, str) else "Python" for one in data))


def _labels(sentences: Sequence[Sentence]) -> set[str]:
    return roles_of(sentences) | {frame.roleset for s in sentences for frame in s.frames if frame.roleset}


def _annotated(data: Data, format: str | None, trained: PnmaConfig | None, notes: list[str]) -> list[Sentence]:
    files = [one for one in data if isinstance(one, str)]
    sentences = [one for one in data if isinstance(one, Sentence)]
    if files and trained and trained.language != "en":
        # Lines in the bracket notation are split into words by the model's rules, which the datasets cache lacks.
        for sentence in read_sentences(files, format, trained.language):
            require_words(sentence)
            sentences.append(sentence)
    elif files:
        sentences += map(sentence_from_row, load_corpus(files, format))
    name = ", ".join(files) or "the given sentences"
    annotated = [sentence for sentence in sentences if sentence.coverage != "none" and sentence.words]
    if not any(sentence.frames for sentence in annotated):
        raise PnmaError(f"{name}: no sentence has a frame")
    if left_out := len(sentences) - len(annotated):
        notes.append(f"{name}: {counted(left_out, 'sentence is', 'sentences are')} not annotated, and so left out")
    # Someone who types roles for a model of heads marks single words, and need not say that they are heads.
    ranges = (a.words for sentence in annotated for frame in sentence.frames for a in frame.arguments)
    if trained and trained.style == "heads" and all(stop - first == 1 for first, stop in ranges):
        return [replace(sentence, style="heads") for sentence in annotated]
    return annotated
