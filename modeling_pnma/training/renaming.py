"""Keeping the memory and the lessons with their predicates when a model's lemmas change."""

from collections.abc import Sequence

import torch

from ..memory.store import lemma_digest, sentence_digest
from ..network import PnmaNetwork
from ..predicates.finder import sense_of
from ..records import Sentence


def rename_lemmas(model: PnmaNetwork, earlier: dict[str, str], sentences: Sequence[Sentence]) -> None:
    """Files the entries under the lexicon's present lemmas. `earlier` has the lemma that each roleset had.

    One lemma can split: "liken" had like.01 and liken.01. An entry from one of the annotated `sentences` follows its
    own roleset, and any other follows its lemma's most frequent one.
    """
    lexicon = model.vocabulary.lexicon
    successors = {earlier[r]: lexicon.lemma(r) for r in sorted(earlier, key=lexicon.totals.__getitem__)}
    model.lessons = model.lessons.with_lemmas(lambda own, old: lexicon.lemma(own) if own else successors.get(old, old))
    if model.memory is None or not model.memory.filed_by_lemma:
        return
    by_lemma = {lemma_digest(old): lemma_digest(new) for old, new in successors.items()}
    by_place = {
        (digest, frame.predicate): lemma_digest(lexicon.lemma(sense_of(frame, sentence)))
        for sentence in sentences
        for digest in [sentence_digest(sentence.words)]
        for frame in sentence.frames
    }
    store = model.memory.store
    entries = zip(store.sentences.tolist(), store.predicates.tolist(), store.lemmas.tolist(), strict=True)
    lemmas = [by_place.get((digest, predicate), by_lemma.get(old, old)) for digest, predicate, old in entries]
    model.memory.store = store.with_lemmas(torch.tensor(lemmas))
