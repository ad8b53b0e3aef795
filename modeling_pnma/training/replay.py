"""What keeps a model from forgetting while it is fine-tuned: its own earlier answers, wherever the new data is silent.

It is distilled from itself on the predicates that the new sentences leave unmarked, and on sentences that it stores.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..frames import Argument, Frame
from ..labelling import LayerSource, label_batch, role_scores
from ..model import PnmaModel
from ..predicates.finder import lemma_of
from ..predicates.lexicon import lexicon_key
from ..records import Sentence

_LEAST_REPLAYED, _MOST_REPLAYED, _LONGEST_REPLAYED = 1000, 4000, 60
# A file annotates only some kinds of predicate if it omits this share of the lemmas that the model is sure of.
# EWT omits 4%, and MASC, which has only verbs, 30 to 40%.
_OMITTED_SHARE, _SURE = 0.15, 0.9
# Ordinary mistakes spoil many frames, so a correction must disagree more than so many times as often as it agrees.
_AGREEMENT_WEIGHT = 3
# An argument that is corrected under fewer lemmas may be right under all others.
_LEMMAS_OF_A_GENERAL_CORRECTION = 3


def stored_sentences(model: PnmaModel, count: int, known: Iterable[Sentence], seed: int) -> list[Sentence]:
    """A sample of the sentences whose words the model holds, for replay beside `count` new ones."""
    if model.predicate_finder is None or model.config.lemma_size or model.config.pos_size:
        return []  # it cannot label bare words
    texts = [text.words for text in model.public_texts.by_id.values()] + list(model.texts.values())
    seen = {tuple(sentence.words) for sentence in known}
    usable = [words for words in texts if len(words) <= _LONGEST_REPLAYED and tuple(words) not in seen]
    size = min(max(count, _LEAST_REPLAYED), _MOST_REPLAYED, len(usable))
    return [Sentence(words, [], model.config.style, "partial") for words in random.Random(seed).sample(usable, size)]


def answers(
    model: PnmaModel, sentences: Sequence[Sentence], layers: LayerSource | None, find: bool
) -> list[list[Frame]]:
    """The model's frames without memory or lessons, for the predicates that it finds or for the annotated ones."""
    if find and model.predicate_finder is None:
        return [[] for _ in sentences]
    labelled = label_batch(model, [(s, None if find else s.predicates) for s in sentences], layers=layers)
    return [one.frames if isinstance(one, Sentence) else [] for one in labelled]


def incomplete_files(sentences: Sequence[Sentence], found: Sequence[list[Frame]]) -> set[str | None]:
    """The files that claim to mark every predicate, but leave out a whole kind of them, such as nouns.

    Lemmas are counted, not words, so that a file which corrects a few words many times is still believed.
    """
    sure: dict[str | None, set[str]] = defaultdict(set)
    omitted: dict[str | None, set[str]] = defaultdict(set)
    for sentence, frames in zip(sentences, found, strict=True):
        for frame in frames:
            if sentence.coverage == "full" and (frame.score or 0) >= _SURE:
                sure[file_of(sentence)].add(lemma_of(frame, sentence))
                if frame.predicate not in sentence.predicates:
                    omitted[file_of(sentence)].add(lemma_of(frame, sentence))
    return {file for file, lemmas in omitted.items() if len(lemmas) > max(_OMITTED_SHARE * len(sure[file]), 2)}


def file_of(sentence: Sentence) -> str | None:
    return sentence.origin.path if sentence.origin else None


@dataclass
class Corrections:
    """Where the new data mostly contradicts the model. Its earlier answers there must not be rehearsed."""

    words: set[str]  # as to whether they are predicates
    lemmas: set[str]  # as to their senses or arguments
    arguments: set[tuple[str, str]]  # the model's role and the first word, under any lemma

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], found: Sequence[list[Frame]], given: Sequence[list[Frame]]
    ) -> "Corrections":
        """Finds where the annotation contradicts the model.

        `found` has the model's frames for its own predicates, and `given` for the annotated ones.
        """
        words: Counter[str] = Counter()
        lemmas: Counter[str] = Counter()
        arguments: Counter[tuple[str, str]] = Counter()
        wrong_under: dict[tuple[str, str], set[str]] = defaultdict(set)
        for sentence, own, answered in zip(sentences, found, given, strict=True):
            positions, annotated = {frame.predicate for frame in own}, {f.predicate: f for f in sentence.frames}
            denied = positions if sentence.coverage == "full" else positions.intersection(sentence.non_predicates)
            for at in denied | annotated.keys():
                words[lexicon_key(sentence.words[at])] += 1 if (at in positions) != (at in annotated) else -1
            for frame in answered:
                lemmas[lemma_of(frame, sentence)] += (
                    -_AGREEMENT_WEIGHT if _agrees(frame, annotated[frame.predicate]) else 1
                )
                right = {(argument.role, argument.words) for argument in annotated[frame.predicate].arguments}
                for argument in frame.arguments:
                    kind, is_right = _kind_of(argument, sentence), (argument.role, argument.words) in right
                    arguments[kind] += -_AGREEMENT_WEIGHT if is_right else 1
                    if not is_right:
                        wrong_under[kind].add(lemma_of(frame, sentence))
        general = {kind for kind in +arguments if len(wrong_under[kind]) >= _LEMMAS_OF_A_GENERAL_CORRECTION}
        return cls(set(+words), set(+lemmas), general)

    def _contradict(self, frame: Frame, sentence: Sentence) -> bool:
        kinds = (_kind_of(argument, sentence) for argument in frame.arguments)
        return lemma_of(frame, sentence) in self.lemmas or not self.arguments.isdisjoint(kinds)

    def completed(self, sentence: Sentence, found: list[Frame]) -> Sentence:
        """A partly annotated sentence with the model's frames and non-predicates where nothing contradicts them."""
        if sentence.coverage == "full":
            return sentence
        keys, judged = [lexicon_key(word) for word in sentence.words], {*sentence.predicates, *sentence.non_predicates}
        free = {at for at, key in enumerate(keys) if at not in judged and key not in self.words}
        kept = [replace(f, arguments=[]) for f in found if f.predicate in free and not self._contradict(f, sentence)]
        frames = sorted(sentence.frames + kept, key=lambda frame: frame.predicate)
        others = free.difference(frame.predicate for frame in found).union(sentence.non_predicates)
        return replace(sentence, frames=frames, non_predicates=sorted(others))


def _kind_of(argument: Argument, sentence: Sentence) -> tuple[str, str]:
    return argument.role, lexicon_key(sentence.words[argument.words[0]])


def _agrees(answer: Frame, annotated: Frame) -> bool:
    first, second = ({(argument.role, argument.words) for argument in f.arguments} for f in (answer, annotated))
    return first == second and annotated.roleset in (None, answer.roleset)


@torch.no_grad()
def tag_probabilities(
    model: PnmaModel, sentences: Sequence[Sentence], layers: LayerSource | None
) -> dict[tuple[int, int], Tensor]:
    """[words, tags] the model's calibrated marginals for each frame, by its sentence's number and its predicate."""
    found = {}
    for scores in role_scores(model, sentences, layers):
        marginals = model.tagger.decoder.marginals(scores.emissions, scores.layout, model.config.temperature)
        for (number, frame), own in zip(scores.frames, scores.layout.rows(marginals.half()), strict=True):
            found[number, frame.predicate] = own.clone()
    return found
