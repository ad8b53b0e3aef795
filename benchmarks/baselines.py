"""Two other designs on a given encoder, with length-sorted batches. Their heads are untrained: speed only."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from modeling_pnma import PnmaModel, Sentence
from modeling_pnma.configuration import Precision
from modeling_pnma.embedding.fast_encoder import InferenceCopy
from modeling_pnma.embedding.layout import similar_lengths
from modeling_pnma.embedding.passes import PASS_PIECES
from modeling_pnma.roles.crf import viterbi


class Baseline(nn.Module):
    """Both share our tokenizer, batching and constrained Viterbi, so that neither is slow but by design."""

    def __init__(self, model: PnmaModel, transformer: nn.Module, precision: Precision | None) -> None:
        """Without a `precision` the encoder is plain torch in fp32. With one it gets our fast linear layers."""
        super().__init__()
        self.encoder, self.device, self.scheme = model.embedder.encoder, model.device, model.scheme
        self.transformer = transformer if precision is None else InferenceCopy(transformer, precision)
        self.transitions = model.tagger.decoder.crf.constrained_transitions().detach()

    def batches(self, rows: Sequence[Sentence]) -> list[tuple[list[int], Tensor, Tensor, Tensor]]:
        """Each batch's rows, piece ids, the first piece of each word, and lengths in words."""
        ids, firsts = [], []
        for pieces in self.encoder.pieces([row.words for row in rows]):
            ids.append([*self.encoder.pieces.opening])
            firsts.append([])
            for own in pieces:
                firsts[-1].append(len(ids[-1]))
                ids[-1] += own
            ids[-1] += self.encoder.pieces.closing

        def padded(lists: list[list[int]], group: list[int], value: int) -> Tensor:
            return pad_sequence([torch.tensor(lists[n]) for n in group], True, value).to(self.device)

        return [
            (g, padded(ids, g, -1), padded(firsts, g, 0), torch.tensor([len(firsts[n]) for n in g], device=self.device))
            for g in similar_lengths([len(row) for row in ids], *PASS_PIECES[self.device.type])
        ]

    def encode(self, ids: Tensor, firsts: Tensor) -> Tensor:
        hidden = self.transformer(input_ids=ids.clamp(min=0), attention_mask=(ids >= 0).long())[0]
        return hidden.take_along_dim(firsts[..., None], dim=1).float()

    def decode(self, emissions: Tensor, lengths: Tensor) -> list[list[str]]:
        paths = viterbi(emissions, self.transitions, lengths).tolist()
        return [[self.scheme.names[tag] for tag in path[:n]] for path, n in zip(paths, lengths.tolist(), strict=True)]


class PassPerPredicate(Baseline):
    """AllenNLP's recipe: an encoder pass for each predicate, and a linear layer."""

    def __init__(self, model: PnmaModel, transformer: nn.Module, precision: Precision | None) -> None:
        super().__init__(model, transformer, precision)
        self.classifier = nn.Linear(self.encoder.size, len(self.scheme), device=self.device)

    @torch.no_grad()
    def forward(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        batches = self.batches([sentence for sentence in sentences for _ in sentence.frames])
        return [t for _, ids, at, n in batches for t in self.decode(self.classifier(self.encode(ids, at)), n)]


class PassPerSentence(Baseline):
    """An encoder pass for each sentence, and for each predicate a BiLSTM of 300 units over it and an indicator."""

    def __init__(self, model: PnmaModel, transformer: nn.Module, precision: Precision | None) -> None:
        super().__init__(model, transformer, precision)
        self.indicator = nn.Embedding(2, 50, device=self.device)
        self.lstm = nn.LSTM(self.encoder.size + 50, 300, batch_first=True, bidirectional=True, device=self.device)
        self.classifier = nn.Linear(600, len(self.scheme), device=self.device)

    @torch.no_grad()
    def forward(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        sentences, tags = [sentence for sentence in sentences if sentence.frames], []
        for group, ids, firsts, lengths in self.batches(sentences):
            pairs = [(row, predicate) for row, n in enumerate(group) for predicate in sentences[n].predicates]
            rows, predicates = torch.tensor(pairs, device=self.device).unbind(1)
            is_predicate = torch.arange(firsts.shape[1], device=self.device) == predicates[:, None]
            inputs = torch.cat([self.encode(ids, firsts)[rows], self.indicator(is_predicate.long())], dim=2)
            tags += self.decode(self.classifier(self.lstm(inputs)[0]), lengths[rows])
        return tags
