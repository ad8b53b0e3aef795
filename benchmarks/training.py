"""An epoch on cached features, beside a plain version with pytorch-crf, and a LoRA epoch: training.py CORPUS"""

import argparse
import random
from collections.abc import Callable
from functools import partial

import torch
from accelerate import Accelerator
from speed import timed
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF

from dataset_scripts import read_sentences
from modeling_pnma import PnmaModel, Sentence, load
from modeling_pnma.embedding.onednn import has_bf16
from modeling_pnma.training.batches import SentenceBatches
from modeling_pnma.training.dropout import with_quick_dropout
from modeling_pnma.training.lora import add_lora
from modeling_pnma.training.recipe import Schedule, TrainRecipe


class Plain(nn.Module):
    """The paper's network as one would first write it, at our width: a layer mix, alternating LSTMs, and a CRF."""

    def __init__(self, model: PnmaModel) -> None:
        super().__init__()
        encoder, size, self.scheme = model.embedder.encoder, model.config.stack_size, model.scheme
        self.mix, self.indicator = nn.Parameter(torch.zeros(encoder.layer_count)), nn.Embedding(2, 50)
        widths = [encoder.size + 50] + [size] * (model.config.stack_layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in widths)
        self.connections = nn.ModuleList(nn.Linear(width + size, size) for width in widths)
        self.dropout, self.classifier = nn.Dropout(0.1), nn.Linear(size, len(self.scheme))
        self.crf = CRF(len(self.scheme), batch_first=True)

    def forward(self, sentences: list[Sentence], layers: Tensor) -> Tensor:
        words = self.dropout(layers.float().transpose(1, 2) @ self.mix.softmax(0))
        rows, tags = [], []
        for sentence, vectors in zip(sentences, words.split([len(s.words) for s in sentences]), strict=True):
            for frame in sentence.frames:
                is_predicate = torch.arange(len(vectors), device=words.device) == frame.predicate
                rows.append(torch.cat([vectors, self.indicator(is_predicate.long())], 1))
                tags.append(torch.tensor(self.scheme.encode(frame, len(vectors)), device=words.device))
        inputs, padded = pad_sequence(rows, True), pad_sequence(tags, True, -1)
        for lstm, connection in zip(self.layers, self.connections, strict=True):
            inputs = connection(torch.cat([self.dropout(lstm(inputs)[0]), inputs], 2)).relu().flip(1)
        return -self.crf(self.classifier(inputs), padded.clamp(min=0), padded >= 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", help="its shape is what is timed (default: the starter)")
    parser.add_argument("--steps", type=int, default=40, help="of one epoch; the time is scaled up to all of them")
    arguments = parser.parse_args()
    model, corpus = load(arguments.model), list(read_sentences(arguments.corpus))
    encoder, device = model.embedder.encoder.requires_grad_(False), model.device
    shuffler = random.Random(0)
    steps = [[corpus[n] for n in batch] for batch in SentenceBatches(corpus, Schedule())(0, shuffler)]
    shuffler.shuffle(steps)
    batches = [batch for batch in steps if any(sentence.frames for sentence in batch)][: arguments.steps]
    # The features' values do not matter to the time.
    shapes = [(sum(len(s.words) for s in batch), encoder.layer_count, encoder.size) for batch in batches]
    features = [torch.randn(shape, device=device).bfloat16() for shape in shapes]

    def train(network: Callable[..., Tensor], optimizer: torch.optim.Optimizer, bf16: bool, count: int) -> None:
        for batch, layers in zip(batches[:count], features, strict=False):
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                loss = network(batch, layers)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            loss.item()

    def our_loss(batch: list[Sentence], layers: Tensor | None) -> Tensor:
        return model(batch, layers=layers, return_loss=True, decode=False).loss

    def report(name: str, network: nn.Module, loss: Callable[..., Tensor], bf16: bool) -> None:
        optimizer = torch.optim.AdamW([p for p in network.train().parameters() if p.requires_grad], 1e-5, fused=True)
        train(loss, optimizer, bf16, 2)
        seconds, _ = timed(partial(train, loss, optimizer, bf16, len(batches)), 1)
        print(f"{name}: {seconds / len(batches) * len(steps):.0f} s for an epoch of {len(steps)} steps", flush=True)

    plain, bf16 = Plain(model).to(device), has_bf16(device)
    report("plain, fp32", plain, plain, False)
    if bf16:
        report("plain, bf16", plain, plain, True)
    with with_quick_dropout(model):
        report("ours", model, our_loss, bf16)
        add_lora(encoder.transformer, TrainRecipe(lora_rank=32), Accelerator(mixed_precision="bf16" if bf16 else "no"))
        report("ours with LoRA of rank 32", model, lambda batch, _: our_loss(batch, None), bf16)


if __name__ == "__main__":
    main()
