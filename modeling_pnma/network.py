"""The network: its parts, and the one pass through them that training and labelling share."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers.utils import ModelOutput

from .configuration import PnmaConfig, Precision, checked_precision
from .embedding.elmo import Elmo
from .embedding.embedder import Embedder
from .embedding.encoder import TransformerEncoder
from .embedding.layout import Layout, similar_lengths
from .errors import PnmaError
from .frames import Frame
from .memory.arguments import ArgumentMemory
from .memory.lessons.batch_words import BatchWords
from .memory.lessons.collection import Lessons
from .memory.states import StateMemory
from .memory.texts import PublicTexts
from .memory.trained import TrainedMemory
from .predicates.finder import PredicateFinder, lemma_of
from .predicates.vocabulary import Vocabulary
from .records import Sentence
from .roles.conditioning import CONDITIONINGS
from .roles.head_words import HeadWordScorer, mark_head_words
from .roles.other_frames import families_of, with_whole_families
from .roles.scores import RoleScores
from .roles.spans import Calibration, Spans
from .roles.stacks import STACKS, MultiHopAttention
from .roles.tagger import Tagger
from .roles.tags import TagScheme
from .text.limits import MAX_PREDICATES

_MEMORIES: dict[str, type[ArgumentMemory | StateMemory]] = {"arguments": ArgumentMemory, "states": StateMemory}
# Predicate-word pairs that go through the stack at once, and how many of them may be padding.
_PAIRS = {"cpu": (2048, 300), "cuda": (131072, 131072)}


@dataclass
class PnmaOutput(ModelOutput):
    """What one pass gives."""

    # Summed over the batch, if it was asked for.
    loss: Tensor | None = None
    # The tag scores, in groups of propositions of similar length.
    scores: list[RoleScores] | None = None
    # For each sentence its frames. They have their arguments if the pass decoded.
    frames: list[list[Frame]] | None = None
    # [words, size] the embedder's two vectors for each word.
    for_roles: Tensor | None = None
    for_predicates: Tensor | None = None


class PnmaNetwork(PreTrainedModel):
    """All that a checkpoint holds. `PnmaModel` adds the methods that users call."""

    config_class = PnmaConfig
    main_input_name = "sentences"
    # Attention is the encoder's affair; without this it would fall back to the slow kind.
    _supports_sdpa = True

    def __init__(
        self,
        config: PnmaConfig,
        vocabulary: Vocabulary | None = None,
        tokenizer: Tokenizer | None = None,
        transformer: nn.Module | None = None,
    ) -> None:
        """Builds the parts that the config asks for.

        `transformer` is a pretrained encoder to use in place of a new one.
        """
        super().__init__(config)
        self.vocabulary = vocabulary or Vocabulary()
        lexicon, encoder = self.vocabulary.lexicon, _new_encoder(config, tokenizer, transformer)
        self.scheme = TagScheme(config.style, config.roles, config.boundary_tags)
        self.embedder = Embedder(config, encoder, self.vocabulary.tables)
        self.conditioning = CONDITIONINGS[config.conditioning](self.embedder.size, config, lexicon)
        self.stack = STACKS[config.stack](self.conditioning.size, config)
        self.attention = MultiHopAttention(self.stack.size, config, len(self.scheme)) if config.attention_hops else None
        self.tagger = Tagger(self.stack.size, self.scheme, config)
        self.predicate_finder: PredicateFinder | None = None
        if config.predicate_size:
            has_encoder = encoder is not None
            self.predicate_finder = PredicateFinder(self.embedder.size, config.predicate_size, lexicon, has_encoder)
        self.head_word_scorer: HeadWordScorer | None = None
        if config.head_word_size:
            self.head_word_scorer = HeadWordScorer(self.embedder.size, config.head_word_size)
        self.memory: TrainedMemory | None = None
        if config.neighbours:
            self.memory = _MEMORIES[config.memory_kind](config, self.embedder.size, self.tagger)
        self.lessons = Lessons()
        # The words of the memory's sentences, if they were stored: the user's own by id, and those of public corpora.
        self.texts: dict[str, list[str]] = {}
        self.public_texts = PublicTexts()
        # How it was trained, for the model card; and the card itself once someone has edited it.
        self.record: dict[str, Any] = {}
        self.edited_card: str | None = None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Does nothing: each part initialises itself, and loading refuses a checkpoint that lacks a tensor."""

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.config.temperature, self.config.least_score)

    def set_precision(self, precision: Precision) -> None:
        """Chooses how the encoder runs when labelling."""
        self.config.precision = checked_precision(precision)
        if isinstance(self.embedder.encoder, TransformerEncoder):
            self.embedder.encoder.precision = precision

    def forward(
        self,
        sentences: Sequence[Sentence],
        predicates: Sequence[Sequence[int] | None] | None = None,
        *,
        layers: Tensor | None = None,
        return_loss: bool = False,
        role_loss: Callable[[RoleScores], Tensor] | None = None,
        extra: int = 0,
        pseudo: int = 0,
        decode: bool = True,
        use_memory: bool = False,
        use_lessons: bool = False,
        return_scores: bool = True,
    ) -> PnmaOutput:
        """Runs one batch of sentences through the pipeline. The `label` methods batch and check the input for it.

        `predicates` has each sentence's predicate positions, or None to find them. `layers` is the encoder's output,
        if that is cached. With `return_loss` the predicates and senses are the annotated ones, and the last `extra`
        sentences count as being from another source, and the `pseudo` before them as labelled by a model. `role_loss`
        takes the place of the annotated tags' likelihood.
        """
        # Not isinstance: remote code has its own copy of the class, and must take the package's records too.
        if not (isinstance(sentences, Sequence) and sentences and hasattr(sentences[0], "words")):
            raise PnmaError('calling the model takes a list of Sentence records. For text use model.label("She left.")')
        predicates = predicates or [None] * len(sentences)
        # Another thread may teach during this pass, which replaces `self.lessons`.
        lessons, lexicon = self.lessons, self.vocabulary.lexicon

        # 1. Embed each word once, however many predicates its sentence has.
        for_roles, for_predicates = self.embedder(sentences, layers)

        # 2. Find the predicates and their senses.
        loss = None
        unasked: list[tuple[int, Frame]] = []
        if return_loss:
            frames, loss = self._annotated_predicates(for_predicates, sentences, extra, pseudo)
        else:
            frames, unasked = self._find_predicates(for_predicates, sentences, predicates)
        if use_lessons:
            words = BatchWords(sentences, for_roles, for_predicates, self.predicate_finder)
            frames = lessons.corrected_predicates(sentences, predicates, frames, words, lexicon)

        # 3. Score the roles of each predicate.
        kept = []
        for scores in self._score_roles(for_roles, sentences, frames, unasked, extra):
            if loss is not None:
                loss = loss + (role_loss or self._role_loss)(scores)
            # 4. Consult the memory and decode.
            if use_lessons:
                scores = lessons.corrected_scores(scores, lexicon.lemma_totals, self.scheme)
            if decode:
                self._fill_in_arguments(scores, self._decode(scores, self.memory if use_memory else None))
            if return_scores:
                kept.append(scores)

        # 5. Correct the frames by the lessons.
        if use_lessons and decode:
            lessons.correct_frames(sentences, frames, words, lexicon, self.config.style)

        # 6. Find each argument's head word.
        if loss is not None and self.head_word_scorer is not None:
            loss = loss + self.head_word_scorer.loss(for_roles, sentences)
        if decode:
            mark_head_words(self.head_word_scorer, for_roles, sentences, frames)
        return PnmaOutput(loss, kept if return_scores else None, frames, for_roles, for_predicates)

    def _annotated_predicates(
        self, words: Tensor, sentences: Sequence[Sentence], extra: int, pseudo: int
    ) -> tuple[list[list[Frame]], Tensor]:
        """Copies of the annotated frames, and the loss of finding their predicates and senses."""
        frames = [[copy.copy(frame) for frame in sentence.frames] for sentence in sentences]
        if self.predicate_finder is None:
            return frames, torch.zeros((), device=words.device)
        return frames, self.predicate_finder.loss(words, sentences, extra, pseudo)

    def _role_loss(self, scores: RoleScores) -> Tensor:
        return self.tagger.loss(scores.emissions, [frame for _, frame in scores.frames], scores.layout)

    def _find_predicates(
        self, words: Tensor, sentences: Sequence[Sentence], predicates: Sequence[Sequence[int] | None]
    ) -> tuple[list[list[Frame]], list[tuple[int, Frame]]]:
        """Each sentence's frames, as yet without arguments, and the unasked ones with their sentences' numbers.

        Those are found beside given predicates if frames look at each other, or a frame would be worse alone.
        """
        if self.predicate_finder is None:
            return [[Frame(position, score=1.0) for position in given or ()] for given in predicates], []
        temperature, beside_given = self.config.sense_temperature, self.config.other_frames
        found = self.predicate_finder.frames(words, sentences, predicates, temperature, beside_given=beside_given)
        asked = [own if given is None else own[: len(given)] for own, given in zip(found, predicates, strict=True)]
        return asked, [(number, frame) for number, own in enumerate(found) for frame in own[len(asked[number]) :]]

    def _score_roles(
        self,
        words: Tensor,
        sentences: Sequence[Sentence],
        frames: list[list[Frame]],
        unasked: list[tuple[int, Frame]],
        extra: int,
    ) -> Iterator[RoleScores]:
        """Scores the frames in groups of similar length, but not those of a sentence that has too many.

        The `unasked` frames go through the stack with them, and get no scores.
        """
        owned = [(number, frame) for number, own in enumerate(frames) if len(own) <= MAX_PREDICATES for frame in own]
        hidden = {id(frame) for _, frame in unasked}
        if unasked:
            owned = sorted(owned + unasked, key=lambda pair: (pair[0], pair[1].predicate))
        lengths, budget = [len(sentence.words) for sentence in sentences], _PAIRS.get(words.device.type, _PAIRS["cpu"])
        prepared = self.conditioning.per_word(words)
        groups = similar_lengths([lengths[number] for number, _ in owned], *budget)
        families = families_of([number for number, _ in owned], lengths) if self.config.other_frames else []
        for rows in with_whole_families(groups, families) if families else groups:
            group = [owned[row] for row in rows]
            if not (asked := [at for at, (_, frame) in enumerate(group) if id(frame) not in hidden]):
                continue
            propositions = [(number, frame.predicate) for number, frame in group]
            layout = Layout.of(lengths, propositions, words.device, [families[row] for row in rows] if families else ())
            is_extra = [number >= len(sentences) - extra for number, _ in group] if extra else ()
            inputs = self.conditioning(prepared, layout, [frame.roleset for _, frame in group], is_extra)
            states = self.stack(inputs, layout)
            if len(asked) < len(group):
                group = [group[at] for at in asked]
                layout = Layout.of(lengths, [propositions[at] for at in asked], words.device)
                inputs, states = (tensor[asked, : layout.mask.shape[1]] for tensor in (inputs, states))
            lemmas = [lemma_of(frame, sentences[number]) for number, frame in group]
            logits = self.tagger.classifier(states)
            yield RoleScores(group, lemmas, layout, words, inputs, states, logits, self.attend(states, layout))

    def attend(self, states: Tensor, layout: Layout) -> Tensor | None:
        """[propositions, 1, tags] the attention's share of the tag scores, if the model has attention."""
        return None if self.attention is None else self.attention(states, layout)

    @torch.no_grad()
    def _decode(self, scores: RoleScores, memory: TrainedMemory | None) -> Spans:
        if memory is None:
            return self.tagger.spans(scores, self.config.temperature)
        return memory.spans(scores, self.tagger, self.config.temperature)

    def _fill_in_arguments(self, scores: RoleScores, spans: Spans) -> None:
        decoded = spans.frames(scores.layout, self.scheme, self.config.least_score)
        for (_, frame), found in zip(scores.frames, decoded, strict=True):
            frame.arguments, frame.predicate_words = found.arguments, found.predicate_words
            self.vocabulary.lexicon.describe(frame)


def _new_encoder(
    config: PnmaConfig, tokenizer: Tokenizer | None, transformer: nn.Module | None
) -> TransformerEncoder | Elmo | None:
    if config.encoder_config is None:
        return None if config.elmo_options is None else Elmo(config.elmo_options)
    if tokenizer is None:
        raise PnmaError("a model with an encoder needs its tokenizer: use from_pretrained, or train.py")
    transformer = transformer or AutoModel.from_config(config.encoder_config)
    return TransformerEncoder(transformer, tokenizer, config.window, config.precision, config.running_text)
