"""Finding predicates and choosing their rolesets, on the same encoder pass as the roles."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..embedding.layout import Layout
from ..frames import Frame
from ..records import Sentence
from ..roles.features import FeatureVectors
from ..roles.stacks import BiLstm
from .lexicon import BEFORE_A_BASE_FORM, Evidence, Lexicon, lexicon_key

_DROPOUT = 0.2
# Below a half, because users can filter out a doubtful frame by its score but cannot get a missed one back.
_DETECTION_THRESHOLD = 0.4
# Training hides the lexicon this often, or the finder would not learn to judge a word that is not in it.
_FEATURE_DROPOUT = 0.4
# Extra sentences may have predicates that the corpus would pass over, and mostly show no word that is none.
_EXTRA_WEIGHT = 0.3
# How much the senses' scores count in choosing a homograph's verb. In full, the commoner verb would nearly always win.
_HOMOGRAPH_PRIOR = 0.3


def sense_of(frame: Frame, sentence: Sentence) -> str:
    """What the finder learns to predict for an annotated frame."""
    return frame.roleset or frame.lemma or lexicon_key(sentence.words[frame.predicate]) or "_"


def lemma_of(frame: Frame, sentence: Sentence) -> str:
    """The lemma under which the memory and the lessons look up a frame that the model made."""
    return frame.lemma or lexicon_key(sentence.words[frame.predicate])


class _Context(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.lstm = BiLstm(size, Architecture(stack_layers=1, stack_size=-(-size // 4), stack_dropout=_DROPOUT))
        self.merge = nn.Linear(self.lstm.size, size)

    def forward(self, words: Tensor, lengths: Sequence[int]) -> Tensor:
        layout = Layout.of(lengths, [(number, 0) for number in range(len(lengths))], words.device)
        return self.merge(layout.unpad(self.lstm(layout.pad(words), layout)))


class PredicateFinder(nn.Module):
    def __init__(self, word_size: int, size: int, lexicon: Lexicon, has_encoder: bool) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.projection = nn.Sequential(nn.Linear(word_size, size), nn.GELU(), nn.Dropout(_DROPOUT))
        # Over an encoder a BiLSTM adds little accuracy, and lets odd neighbours hide a plain verb.
        self.context = None if has_encoder else _Context(size)
        self.features = FeatureVectors(lexicon.feature_names, size)
        self.particle = nn.Sequential(nn.GELU(), nn.Linear(size, 1))
        self.detector = nn.Sequential(nn.GELU(), nn.Linear(size, 1))

    def forward(self, words: Tensor, lengths: Sequence[int]) -> Tensor:
        """[words, size] each word in its context."""
        projected = self.projection(words)
        return projected if self.context is None else projected + self.context(projected, lengths)

    def loss(self, words: Tensor, sentences: Sequence[Sentence], extra: int = 0, pseudo: int = 0) -> Tensor:
        """The summed loss of detection and senses.

        The lexicon has not counted the last `extra` sentences, nor the `pseudo` ones before them.
        """
        main, extra_from = len(sentences) - extra - pseudo, len(sentences) - extra
        keys = [[lexicon_key(word) for word in sentence.words] for sentence in sentences]
        states = self(words, [len(sentence) for sentence in keys])
        senses = [{frame.predicate: sense_of(frame, sentence) for frame in sentence.frames} for sentence in sentences]
        own = [found.get(at) for found, sentence in zip(senses, keys, strict=True) for at in range(len(sentence))]
        # Where only some predicates are annotated, the other words are no evidence against.
        judged = [s.coverage == "full" or at in s.non_predicates for s in sentences for at in range(len(s.words))]
        targets = torch.tensor([(bool(sense), bool(sense) or full) for sense, full in zip(own, judged, strict=True)])
        is_predicate, weight = targets.to(states.device, torch.float).unbind(1)
        counted = sum(map(len, keys[:main]))
        logits = self._detection_logits(states, keys, own[:counted] + [None] * (len(own) - counted))
        weight[counted:] *= _EXTRA_WEIGHT
        loss = nn.functional.binary_cross_entropy_with_logits(logits, is_predicate, weight, reduction="sum")

        rows, choices, answers, forms = [], [], [], []
        for number, (start, found) in enumerate(zip(accumulate(map(len, keys), initial=0), senses, strict=False)):
            for position, sense in found.items():
                candidates = self.lexicon.candidates(keys[number], position, sense if number < main else None)
                if number >= extra_from:
                    candidates = {name: evidence.without_counts() for name, evidence in candidates.items()}
                if sense in candidates and position and candidates[sense].form:
                    forms.append((start + position, candidates[sense].form))
                if sense in candidates and len(candidates) > 1:
                    rows.append(start + position)
                    choices.append(candidates)
                    answers.append(list(candidates).index(sense))
        if rows:
            logits = self._sense_logits(states, rows, choices)
            loss = loss + nn.functional.cross_entropy(logits, logits.new_tensor(answers).long(), reduction="sum")
        if forms:
            places, signs = torch.tensor(forms, device=states.device).unbind(1)
            loss = loss + nn.functional.softplus(-signs * self._base_form_logits(states, places)).sum()
        return loss

    def detected(self, words: Tensor, sentences: Sequence[Sentence]) -> list[list[int]]:
        """The positions of each sentence's predicates."""
        keys = [[lexicon_key(word) for word in sentence.words] for sentence in sentences]
        logits = self._detection_logits(self(words, list(map(len, keys))), keys)
        found = iter((logits.sigmoid() > _DETECTION_THRESHOLD).tolist())
        return [[at for at in range(len(sentence)) if next(found)] for sentence in keys]

    def frames(
        self,
        words: Tensor,
        sentences: Sequence[Sentence],
        predicates: Sequence[Sequence[int] | None],
        temperature: float = 1.0,
        threshold: float = _DETECTION_THRESHOLD,
    ) -> list[list[Frame]]:
        """Makes frames with senses but no arguments. Where a sentence's predicates are None, they are found."""
        keys = [[lexicon_key(word) for word in sentence.words] for sentence in sentences]
        states = self(words, [len(sentence) for sentence in keys])
        chances = self._detection_logits(states, keys).sigmoid().tolist() if None in predicates else []
        found: list[list[Frame]] = []
        undecided, rows, choices = [], [], []
        for start, sentence, given in zip(accumulate(map(len, keys), initial=0), keys, predicates, strict=False):
            if given is None:
                here = chances[start : start + len(sentence)]
                found.append(
                    [Frame(at, score=round(chance, 4)) for at, chance in enumerate(here) if chance > threshold]
                )
            else:
                found.append([Frame(at, score=1.0) for at in given])
            for frame in found[-1]:
                word, candidates = sentence[frame.predicate], self.lexicon.candidates(sentence, frame.predicate)
                choices.append(candidates or {self.lexicon.new_roleset(word): Evidence([])})
                rows.append(start + frame.predicate)
                undecided.append((frame, word, not candidates))
        if not rows:
            return found
        scores = self._sense_logits(states, rows, choices).log_softmax(1)
        scores = self._resolve_homographs(scores, states, rows, choices, [frame for frame, _, _ in undecided])
        best = (part.tolist() for part in (scores / temperature).softmax(1).max(1))
        for (frame, word, guessed), candidates, probability, choice in zip(undecided, choices, *best, strict=True):
            sense = list(candidates)[choice]
            frame.lemma = self.lexicon.lemma(sense)
            if self.lexicon.first_sense is not None:
                frame.roleset, frame.guessed = sense, guessed
                frame.roleset_score = round(probability * self.lexicon.coverage(word, guessed), 4)
        return found

    def _resolve_homographs(
        self, scores: Tensor, states: Tensor, rows: list[int], choices: list[dict[str, Evidence]], frames: list[Frame]
    ) -> Tensor:
        """Where a word is one verb's base form and another's past ("found"), shares its probability out by context."""
        forms = [[found.form for found in candidates.values()] for candidates in choices]
        numbers = [n for n, own in enumerate(forms) if 1 in own and -1 in own and frames[n].predicate]
        if not numbers:
            return scores
        signs = scores.new_tensor([forms[n] + [0] * (scores.shape[1] - len(forms[n])) for n in numbers])
        own = scores[numbers]  # [homographs, most candidates]
        base, past = (own.masked_fill(signs != sign, -torch.inf).logsumexp(1, keepdim=True) for sign in (1, -1))
        context = self._base_form_logits(states, torch.tensor([rows[n] for n in numbers], device=states.device))
        shares = nn.functional.logsigmoid(signs * (context[:, None] + _HOMOGRAPH_PRIOR * (base - past)))
        shifts = shares + base.logaddexp(past) - base.where(signs == 1, past)
        return scores.index_put((signs.new_tensor(numbers, dtype=torch.long),), own + shifts * signs.abs())

    def _base_form_logits(self, states: Tensor, rows: Tensor) -> Tensor:
        """[verbs] base form against past, from the word before: a verb's own state would give away its spelling."""
        return (nn.functional.embedding(rows - 1, states) * self.features([[BEFORE_A_BASE_FORM]])).sum(1).float()

    def _detection_logits(self, states: Tensor, keys: list[list[str]], own: list[str | None] | None = None) -> Tensor:
        words = [word for sentence in keys for word in sentence]
        # Text repeats its words, so each one's features are looked up once.
        kinds: dict[tuple[str, str | None], int] = {}
        rows = [kinds.setdefault((word, own[at] if own else None), len(kinds)) for at, word in enumerate(words)]
        vectors = self.features([self.lexicon.word_features(*kind) for kind in kinds])
        features = nn.functional.embedding(torch.tensor(rows, device=states.device), vectors)
        if self.training:
            features = features * (torch.rand_like(features[:, :1]) > _FEATURE_DROPOUT)
        return self.detector(states + features)[:, 0].float()

    def _sense_logits(self, states: Tensor, rows: list[int], choices: list[dict[str, Evidence]]) -> Tensor:
        """[predicates, most candidates]"""
        flat = [(row, found) for row, candidates in zip(rows, choices, strict=True) for found in candidates.values()]
        places = torch.tensor([(row, row + found.particle) for row, found in flat], device=states.device)
        predicates, particles = nn.functional.embedding(places, states).unbind(1)
        logits = (self.features([found.features for _, found in flat]) * predicates).sum(1)
        # The particle's own state tells "turn it down" from "turn down the road".
        logits = logits + (places[:, 0] != places[:, 1]) * self.particle(particles)[:, 0]
        layout = Layout.of(list(map(len, choices)), [(n, 0) for n in range(len(rows))], states.device)
        return layout.pad(logits).float().masked_fill(~layout.mask, -torch.inf)
