"""The model: embedder, recurrent stack, decoder and memory, as one Hugging Face checkpoint."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel

from .configuration import MemoryKind, PnmaConfig
from .embedding.elmo import Elmo
from .embedding.embedder import Embedder
from .embedding.encoder import TransformerEncoder
from .embedding.fast_encoder import Precision
from .embedding.layout import Layout
from .errors import PnmaError
from .hub.checkpoint import CONFIG_FILE, HUB_OPTIONS, TOKENIZER_FILE, staged, verified_files
from .hub.export import AUTO_MAP, CODE_FILE, PIPELINE_ENTRY, shipped_code
from .hub.packing import unpacked
from .hub.publishing import push
from .hub.storage import read_parts, write_parts
from .labelling import OnRefusal, Request, label_stream, word_requests
from .memory.arguments import ArgumentHead
from .memory.explanation import Explanation, explain
from .memory.lessons import Lessons
from .memory.readings import require_memory
from .memory.store import Memory
from .memory.teaching import add_unlabelled, teach
from .predicates.finder import PredicateHead
from .predicates.vocabulary import VOCABULARY_FILE, Vocabulary
from .records import Sentence
from .roles.conditioning import CONDITIONINGS
from .roles.stacks import STACKS, MultiHopAttention
from .roles.tagger import RoleHead, StateHead
from .roles.tags import TagScheme
from .text.splitting import split_text


class PnmaModel(PreTrainedModel):
    """A semantic role labeller. `label` takes text, `label_words` words, and `label_sentences` a stream of records."""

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
        """`transformer` is a pretrained encoder to use in place of a new one."""
        super().__init__(config)
        self.vocabulary = vocabulary or Vocabulary()
        self.scheme = TagScheme(config.style, config.roles, config.boundary_tags)
        encoder: TransformerEncoder | Elmo | None = None
        if config.encoder_config is not None:
            if tokenizer is None:
                raise PnmaError("a model with an encoder needs its tokenizer: use from_pretrained, or train.py")
            transformer = transformer or AutoModel.from_config(config.encoder_config)
            encoder = TransformerEncoder(transformer, tokenizer, config.window, config.precision)
        elif config.elmo_options is not None:
            encoder = Elmo(config.elmo_options)
        self.embedder = Embedder(config, encoder, self.vocabulary.tables)
        self.conditioning = CONDITIONINGS[config.conditioning](self.embedder.size, config, self.vocabulary.lexicon)
        self.stack = STACKS[config.stack](self.conditioning.size, config)
        self.attention = MultiHopAttention(self.stack.size, config, len(self.scheme)) if config.attention_hops else None
        self.role_head = RoleHead(self.stack.size, self.scheme, config)
        self.predicate_head = None
        if config.predicate_size:
            self.predicate_head = PredicateHead(
                self.embedder.size, config.predicate_size, self.vocabulary.lexicon, encoder is not None
            )
        self.memory_head = self._new_memory_head() if config.neighbours else None
        self.memory: Memory | None = None
        self.lessons = Lessons()
        # The words of the memory's sentences by id, if the model's maker chose to store them.
        self.texts: dict[str, list[str]] = {}
        # How it was trained, for the model card; and the card itself once someone has edited it.
        self.record: dict[str, Any] = {}
        self.edited_card: str | None = None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Each part initialises itself, and loading refuses a checkpoint that lacks a tensor."""

    def _new_memory_head(self) -> ArgumentHead | StateHead:
        if self.config.memory_kind == "arguments":
            return ArgumentHead(self.embedder.size, self.scheme, self.config.neighbours)
        return StateHead(self.stack.size, self.scheme, self.config, self.config.neighbours)

    def attach_memory_head(self, kind: MemoryKind, neighbours: int) -> ArgumentHead | StateHead:
        """Starts the second phase. A head that has a classifier and a decoder begins with copies of the base's."""
        self.config.memory_kind, self.config.neighbours = kind, neighbours
        self.memory_head = self._new_memory_head().to(self.device).eval()
        self.memory_head.load_state_dict(self.role_head.state_dict(), strict=False)
        return self.memory_head

    def label(self, text: str, *, memory: bool | None = None) -> list[Sentence]:
        """Splits text into sentences and finds their frames. `memory` overrides the checkpoint's default."""
        if not isinstance(text, str):
            raise PnmaError('label takes one string: label("She left."). For words use label_words([["She", "left"]])')
        return list(self.label_sentences(split_text(text, self.config.language), memory=memory))

    def label_words(
        self,
        sentences: Iterable[Sequence[str]],
        predicates: Iterable[Sequence[int] | None] | None = None,
        *,
        memory: bool | None = None,
    ) -> list[Sentence]:
        """Finds the frames of sentences given as words, for the predicates at the given positions or for its own."""
        return list(self._label(word_requests(sentences, predicates), memory))

    def label_sentences(
        self,
        sentences: Iterable[Sentence],
        *,
        find_predicates: bool = False,
        memory: bool | None = None,
        on_refusal: OnRefusal | None = None,
    ) -> Iterator[Sentence]:
        """Labels a stream of records in order. Those whose predicates are marked keep them.

        A sentence past the limits raises, or goes to `on_refusal` and comes back with `coverage` "none".
        """
        requests = (
            (s, None if find_predicates or (s.coverage == "none" and not s.frames) else s.predicates) for s in sentences
        )
        return self._label(requests, memory, on_refusal)

    def _label(
        self, requests: Iterable[Request], memory: bool | None, on_refusal: OnRefusal | None = None
    ) -> Iterator[Sentence]:
        if memory:
            require_memory(self)
        return label_stream(self.eval() if self.training else self, requests, memory, on_refusal)

    def uses_neighbours(self, memory: bool | None) -> bool:
        return self.memory is not None and (self.config.use_memory if memory is None else memory)

    def explain(
        self, sentences: Iterable[Sentence], corpus: Iterable[Sentence] = (), *, examples: int = 3
    ) -> list[list[Explanation]]:
        """For each labelled sentence, the nearest stored examples to each argument. `corpus` supplies their words."""
        return explain(self, list(sentences), corpus, max(examples, 0))

    def teach(self, sentences: Iterable[Sentence], *, store_text: bool = False) -> list[str]:
        """Adds annotated sentences to the memory, with no gradient step, and returns their ids."""
        return teach(self, sentences, store_text)

    def add_unlabelled(self, sentences: Iterable[Sentence]) -> int:
        """Adds the states of plain sentences to a memory of states, as the paper suggests. Returns how many."""
        return add_unlabelled(self, sentences)

    def forget(self, ids: Iterable[str]) -> None:
        """Takes taught sentences out again. `lessons` lists them."""
        self.lessons.remove(ids)

    def emissions(self, states: Tensor, layout: Layout, neighbours: Tensor | None = None) -> tuple[Tensor, RoleHead]:
        """Tag scores and the head that made them: the memory's if `neighbours` [real words, K] are given."""
        head, features = self.role_head, states
        if neighbours is not None:
            assert self.memory is not None and isinstance(self.memory_head, StateHead)
            head = self.memory_head
            features = layout.pad(self.memory_head.neighbourhood(layout.unpad(states), self.memory.vectors, neighbours))
        scores = head.classifier(features)
        return scores if self.attention is None else scores + self.attention(states, layout), head

    def forward(
        self,
        sentences: Sequence[Sentence] = (),
        layers: Tensor | None = None,
        extra: int = 0,
        states: Tensor | None = None,
        neighbours: Tensor | None = None,
        arguments: tuple[Tensor, ...] = (),
    ) -> Tensor:
        """The summed training loss on annotated sentences.

        The first phase may pass the encoder's cached `layers`, and how many of the last sentences are `extra` ones.
        The second passes `arguments` alone, or for the paper's memory `states` and `neighbours`, with one row for each
        word of each frame.
        """
        if arguments:
            assert isinstance(self.memory_head, ArgumentHead)
            return self.memory_head.loss(*arguments)
        frames = [(number, frame) for number, sentence in enumerate(sentences) for frame in sentence.frames]
        lengths, main = [len(sentence.words) for sentence in sentences], len(sentences) - extra
        loss = torch.zeros((), device=self.device)
        if states is None:
            words, for_predicates = self.embedder(sentences, layers)
            if self.predicate_head is not None:
                loss = self.predicate_head.loss(for_predicates, sentences, extra)
        if not frames:
            return loss
        layout = Layout.of(lengths, [(number, frame.predicate) for number, frame in frames], self.device)
        tags = torch.tensor([tag for number, frame in frames for tag in self.scheme.encode(frame, lengths[number])])
        if states is None:
            rolesets, is_extra = [frame.roleset for _, frame in frames], [number >= main for number, _ in frames]
            inputs = self.conditioning(self.conditioning.per_word(words), layout, rolesets, is_extra)
        states = self.stack(inputs, layout) if states is None else layout.pad(states)
        emissions, head = self.emissions(states, layout, neighbours)
        return loss + head.decoder.loss(emissions, layout.pad(tags.to(self.device)), layout).float()

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Writes weights, memory, vocabulary, tokenizer, code, card and config. No file is left half written."""
        if kwargs.get("push_to_hub"):
            raise PnmaError("save first, then call push_to_hub(repo_id), which uploads the memory too")
        if not kwargs.get("is_main_process", True):
            return
        self.config.custom_pipelines, self.config.auto_map = PIPELINE_ENTRY, AUTO_MAP
        with staged(Path(save_directory)) as folder:
            super().save_pretrained(folder, *args, **kwargs)
            if isinstance(self.embedder.encoder, TransformerEncoder):
                self.embedder.encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
            (folder / CODE_FILE).write_text(shipped_code(), encoding="utf-8", newline="\n")
            write_parts(self, folder)

    def push_to_hub(self, repo_id: str, *, with_text: bool = False, tags: Sequence[str] = (), **options: Any) -> str:
        """Uploads the checkpoint in one commit. A new repo is private, and stored sentences stay here, by default."""
        published = copy.copy(self)
        published.model_tags = [*(self.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
        if not with_text:
            published.texts, published.lessons = {}, self.lessons.without_text()
        return push(published, repo_id, **options)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **kwargs: Any) -> Any:
        """Loads a folder or a Hub repo, and refuses one with a missing, damaged or foreign file."""
        source = pretrained_model_name_or_path
        hub_options = {name: kwargs[name] for name in HUB_OPTIONS if kwargs.get(name) is not None}
        config = kwargs.get("config")
        # As remote code, the config's class comes from another copy of its module.
        if not isinstance(config, PreTrainedConfig):
            config = PnmaConfig.from_pretrained(config or source, **hub_options)
        files = verified_files(source, config.files, **hub_options)
        wants_report = kwargs.get("output_loading_info", False)
        config.precision = kwargs.pop("precision", config.precision)
        if config.precision not in get_args(Precision):
            raise PnmaError(f"precision must be one of {', '.join(get_args(Precision))}, not {config.precision!r}")
        kwargs |= {
            "config": config,
            "vocabulary": Vocabulary.load(files[VOCABULARY_FILE]),
            "tokenizer": Tokenizer.from_file(str(files[TOKENIZER_FILE])) if TOKENIZER_FILE in files else None,
            "use_safetensors": True,
            "output_loading_info": True,
            "ignore_mismatched_sizes": True,  # reported below, with the file's name
        }
        if config.encoder_digest:
            model, report = super().from_pretrained(None, **kwargs | unpacked(config, files, hub_options))
        else:
            model, report = super().from_pretrained(source, **kwargs)
        for kind in ("missing", "unexpected", "mismatched"):
            if keys := sorted(map(str, report[f"{kind}_keys"])):
                raise PnmaError(f"{source}: model.safetensors does not fit {CONFIG_FILE}: {kind} {keys[0]}")
        read_parts(model, source, files, hub_options)
        return (model, report) if wants_report else model
