"""Finding predicates and choosing their rolesets, on the same encoder pass as the roles."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from operator import attrgetter

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..embedding.layout import Layout, long_tensor
from ..frames import Frame
from ..records import Sentence
from ..roles.features import FeatureVectors
from ..roles.stacks import BiLstm
from .inflections import follows_base_form_marker
from .lexicon import BEFORE_A_BASE_FORM, Evidence, Lexicon, lexicon_key

# The rolesets that one predicate may have.
Candidates = dict[str, Evidence]

_DROPOUT = 0.2
# Below a half, because users can filter out a doubtful frame by its score but cannot get a missed one back.
_DETECTION_THRESHOLD = 0.4
# Training hides the lexicon this often, or the finder would not learn to judge a word that is not in it.
_FEATURE_DROPOUT = 0.4
# Extra sentences may have predicates that the corpus would pass over, and mostly show no word that is none.
_EXTRA_WEIGHT = 0.3
# How much the senses' scores count in choosing a homograph's verb. In full, the commoner verb would nearly always win.
_HOMOGRAPH_PRIOR = 0.3
# The log-odds of a base form against a past form after "to" or a modal, as counted in annotated English.
_ODDS_AFTER_A_MARKER = 5.9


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
        keys = [list(map(lexicon_key, sentence.words)) for sentence in sentences]
        states = self(words, list(map(len, keys)))
        senses = [{frame.predicate: sense_of(frame, sentence) for frame in sentence.frames} for sentence in sentences]
        own = [found.get(at) for found, sentence in zip(senses, keys, strict=True) for at in range(len(sentence))]
        # Where only some predicates are annotated, the other words are no evidence against.
        judged = [s.coverage == "full" or at in s.non_predicates for s in sentences for at in range(len(s.words))]
        targets = torch.tensor([(bool(sense), bool(sense) or full) for sense, full in zip(own, judged, strict=True)])
        is_predicate, weight = targets.to(states.device, torch.float).unbind(1)
        counted = sum(map(len, keys[:main]))
        left_out = own[:counted] + [None] * (len(own) - counted)
        logits = self._detection_logits(states, list(map(self.lexicon.word_features, chain(*keys), left_out)))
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

    def frames(
        self,
        words: Tensor,
        sentences: Sequence[Sentence],
        predicates: Sequence[Sequence[int] | None],
        temperature: float = 1.0,
        threshold: float = _DETECTION_THRESHOLD,
        beside_given: bool = False,
    ) -> list[list[Frame]]:
        """Makes frames with senses but no arguments. Where a sentence's predicates are None, they are found.

        With `beside_given`, a sentence's given predicates are followed by any others that are found.
        """
        keys = [list(map(lexicon_key, sentence.words)) for sentence in sentences]
        states = self(words, list(map(len, keys)))
        found = [[Frame(at, score=1.0) for at in given or ()] for given in predicates]
        if beside_given or None in predicates:
            for number, at, chance in self._detected(states, keys, threshold):
                if (given := predicates[number]) is None or (beside_given and at not in given):
                    found[number].append(Frame(at, score=chance))
        if any(found):
            self._choose_senses(found, states, sentences, keys, temperature)
        return found

    def _detected(self, states: Tensor, keys: list[list[str]], threshold: float) -> Iterator[tuple[int, int, float]]:
        """Each predicate's sentence, its position and its probability."""
        words = list(chain.from_iterable(keys))
        features = {word: self.lexicon.word_features(word) for word in set(words)}
        chances = self._detection_logits(states, list(map(features.__getitem__, words))).sigmoid().cpu().double()
        rows, starts = (chances > threshold).nonzero()[:, 0], long_tensor(accumulate(map(len, keys), initial=0))
        numbers = torch.searchsorted(starts, rows, right=True) - 1
        columns = (numbers, rows - starts[numbers], chances[rows].round(decimals=4))
        return zip(*(column.tolist() for column in columns), strict=True)

    def _choose_senses(
        self,
        found: list[list[Frame]],
        states: Tensor,
        sentences: Sequence[Sentence],
        keys: list[list[str]],
        temperature: float,
    ) -> None:
        """Fills in the lemma and roleset of each sentence's frames."""
        lexicon, undecided, rows, choices, places = self.lexicon, [], [], [], []
        starts = accumulate(map(len, keys), initial=0)
        for start, sentence, own_keys, frames in zip(starts, sentences, keys, found, strict=False):
            for frame in frames:
                word, candidates = own_keys[frame.predicate], lexicon.candidates(own_keys, frame.predicate)
                choices.append(candidates or {lexicon.new_roleset(word): Evidence([])})
                rows.append(start + frame.predicate)
                places.append((sentence.words, frame.predicate))
                undecided.append((frame, word, not candidates))
        scores = self._sense_logits(states, rows, choices).log_softmax(1)
        scores = self._resolve_homographs(scores, states, rows, choices, places)
        best = (part.tolist() for part in (scores / temperature).softmax(1).max(1))
        for (frame, word, guessed), candidates, probability, choice in zip(undecided, choices, *best, strict=True):
            sense = list(candidates)[choice]
            frame.lemma = lexicon.lemma(sense)
            if lexicon.first_sense is not None:
                frame.roleset, frame.guessed = sense, guessed
                frame.roleset_score = round(probability * lexicon.coverage(word, guessed), 4)

    def _resolve_homographs(
        self,
        scores: Tensor,
        states: Tensor,
        rows: list[int],
        choices: list[Candidates],
        places: list[tuple[list[str], int]],
    ) -> Tensor:
        """Where a word is one verb's base form and another's past ("found"), shares its probability out by context.

        `places` has each predicate's sentence and position.
        """
        forms = _by_candidate(long_tensor(map(attrgetter("form"), _evidence_in(choices)), scores.device), choices, 0)
        homographs = ((forms == 1).any(1) & (forms == -1).any(1)).nonzero()[:, 0].tolist()
        if not (numbers := [n for n in homographs if places[n][1]]):
            return scores
        signs = forms[numbers].float()
        own = scores[numbers]  # [homographs, most candidates]
        base, past = (own.masked_fill(signs != sign, -torch.inf).logsumexp(1, keepdim=True) for sign in (1, -1))
        context = self._base_form_logits(states, long_tensor((rows[n] for n in numbers), states.device))
        # A tuned encoder shows the verb's spelling in the word before too, so the grammar must overrule it.
        is_marked = signs.new_tensor([follows_base_form_marker(*places[n]) for n in numbers], dtype=torch.bool)
        context = context.clamp(min=_ODDS_AFTER_A_MARKER).where(is_marked, context)
        shares = nn.functional.logsigmoid(signs * (context[:, None] + _HOMOGRAPH_PRIOR * (base - past)))
        shifts = shares + base.logaddexp(past) - base.where(signs == 1, past)
        return scores.index_put((long_tensor(numbers, scores.device),), own + shifts * signs.abs())

    def _base_form_logits(self, states: Tensor, rows: Tensor) -> Tensor:
        """[verbs] base form against past, from the word before: a verb's own state would give away its spelling."""
        return (nn.functional.embedding(rows - 1, states) * self.features([[BEFORE_A_BASE_FORM]])).sum(1).float()

    def _detection_logits(self, states: Tensor, bags: list[list[str]]) -> Tensor:
        features = self.features(bags)
        if self.training:
            features = features * (torch.rand_like(features[:, :1]) > _FEATURE_DROPOUT)
        return self.detector(states + features)[:, 0].float()

    def _sense_logits(self, states: Tensor, rows: list[int], choices: list[Candidates]) -> Tensor:
        """[predicates, most candidates]"""
        evidence, device = list(_evidence_in(choices)), states.device
        places = long_tensor(rows).repeat_interleave(long_tensor(map(len, choices))).to(device)
        distances = long_tensor(map(attrgetter("particle"), evidence), device)
        predicates, particles = nn.functional.embedding(torch.stack([places, places + distances]), states)
        logits = (self.features(list(map(attrgetter("features"), evidence))) * predicates).sum(1)
        # The particle's own state tells "turn it down" from "turn down the road".
        logits = logits + (distances > 0) * self.particle(particles)[:, 0]
        return _by_candidate(logits.float(), choices, -torch.inf)


def _evidence_in(choices: list[Candidates]) -> Iterator[Evidence]:
    return chain.from_iterable(map(dict.values, choices))


def _by_candidate(values: Tensor, choices: list[Candidates], padding: float) -> Tensor:
    """[candidates of all predicates] to [predicates, most candidates]"""
    counts = long_tensor(map(len, choices))
    is_real = (torch.arange(int(counts.max())) < counts[:, None]).to(values.device)
    return values.new_full(is_real.shape, padding).masked_scatter(is_real, values)
