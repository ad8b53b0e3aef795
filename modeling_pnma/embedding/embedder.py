"""One vector per word, computed once per sentence: a scalar mix of an encoder's layers, and lookup tables."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..configuration import PnmaConfig
from ..errors import PnmaError
from ..records import Sentence
from ..text.casing import folded_case
from ..text.spelling import plain_word
from .elmo import Elmo
from .encoder import TransformerEncoder

UNKNOWN = 0


def table_keys(table: str, sentence: Sentence) -> list[str]:
    """What a sentence looks up in the table `word`, `vector`, `lemma` or `pos`."""
    column = {"lemma": sentence.lemmas, "pos": sentence.pos}.get(table, sentence.words)
    if column is None:
        raise PnmaError(f"this model has a {table} embedding, so it needs a CoNLL file with that column")
    return column if table == "pos" else list(map(plain_word, column))


class LookupTable(nn.Module):
    """An embedding of strings. An unknown one is tried in lower case, and then gets the row `UNKNOWN`."""

    def __init__(self, keys: list[str], size: int) -> None:
        super().__init__()
        self.rows = {key: row for row, key in enumerate(keys, start=1)}
        self.embedding = nn.Embedding(len(keys) + 1, size)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def forward(self, keys: list[str]) -> Tensor:
        rows = [self.rows.get(key) or self.rows.get(key.lower(), UNKNOWN) for key in keys]
        return self.embedding(torch.tensor(rows, device=self.embedding.weight.device))


class ScalarMix(nn.Module):
    """Two scalar mixes (Peters et al., 2018) of standardised layers: one for roles, and one for predicates."""

    def __init__(self, layer_count: int, size: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(2, layer_count))
        self.scale = nn.Parameter(torch.ones(2, 1))
        self.mean: Tensor
        self.deviation: Tensor
        self.register_buffer("mean", torch.zeros(layer_count, size))
        self.register_buffer("deviation", torch.ones(layer_count, size))

    def forward(self, layers: Tensor) -> tuple[Tensor, ...]:
        """[words, layers, size] to two of [words, size]"""
        weights = self._weights()
        # Autocast would round the result anyway, and cached layers then need no copy in fp32.
        dtype = layers.dtype if torch.is_autocast_enabled(layers.device.type) else weights.dtype
        standardised = (layers.to(dtype) - self.mean.to(dtype)).mul_(self.deviation.reciprocal().to(dtype))
        return torch.bmm(weights.expand(len(layers), -1, -1), standardised).unbind(1)

    def accumulate(self, layers: list[Tensor]) -> Tensor:
        """The same mixes without stacking the layers: each one's [pieces, size] to [pieces, 2, size]."""
        factors = self._weights().T[:, :, None] / self.deviation[:, None]  # [layers, 2, size]
        mixes = torch.addcmul(-(factors * self.mean[:, None]).sum(0), layers[0][:, None], factors[0])
        for layer, factor in zip(layers[1:], factors[1:], strict=True):
            mixes.addcmul_(layer[:, None], factor)
        return mixes

    def _weights(self) -> Tensor:
        return self.scale * self.logits.softmax(1)


class Embedder(nn.Module):
    """Concatenates each word's lookup vectors and the scalar mix of its encoder layers."""

    def __init__(
        self, config: PnmaConfig, encoder: TransformerEncoder | Elmo | None, tables: dict[str, list[str]]
    ) -> None:
        super().__init__()
        self.encoder, self.folds_case = encoder, config.fold_case
        self.size = 0
        if encoder is not None:
            self.mix = ScalarMix(encoder.layer_count, encoder.size)
            projects = isinstance(encoder, Elmo) and config.elmo_size
            self.projection = nn.Linear(encoder.size, config.elmo_size) if projects else nn.Identity()
            self.size = config.elmo_size if projects else encoder.size
        sizes = {name: getattr(config, f"{name}_size") for name in tables}
        self.tables = nn.ModuleDict({name: LookupTable(tables[name], sizes[name]) for name in sorted(tables)})
        self.size += sum(sizes.values())
        self.dropout = nn.Dropout(config.embedding_dropout)

    def encoder_words(self, sentence: Sentence) -> list[str]:
        """A sentence's words as the encoder reads them."""
        words = table_keys("word", sentence)
        return folded_case(words) if self.folds_case else words

    def layers(self, sentences: Sequence[Sentence]) -> Tensor:
        """The encoder's output [words, layers, size], which training caches while the encoder is frozen."""
        assert self.encoder is not None
        return self.encoder(list(map(self.encoder_words, sentences)))

    def forward(self, sentences: Sequence[Sentence], layers: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The words' vectors for roles and for predicates, both [words, size]."""
        for_roles = [
            table([key for sentence in sentences for key in table_keys(name, sentence)])
            for name, table in self.tables.items()
        ]
        # The papers' tables and ELMo projection learn from roles alone.
        for_predicates = [vectors.detach() for vectors in for_roles]
        if self.encoder is not None:
            if layers is None and isinstance(self.encoder, TransformerEncoder):
                words = list(map(self.encoder_words, sentences))
                mixes = self.encoder(words, self.mix.accumulate).to(self.mix.scale.dtype).unbind(1)
            else:
                mixes = self.mix(self.layers(sentences) if layers is None else layers)
            for_roles.append(self.projection(mixes[0]))
            fixed = {name: weight.detach() for name, weight in self.projection.named_parameters()}
            for_predicates.append(nn.functional.linear(mixes[1], **fixed) if fixed else mixes[1])
        return self.dropout(torch.cat(for_roles, 1)), self.dropout(torch.cat(for_predicates, 1))
