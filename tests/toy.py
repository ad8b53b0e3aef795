"""A toy language with known roles, and tiny random encoders of the real shapes."""

import json
import os
import random
import socket
import subprocess
import sys

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from modeling_pnma import Argument, Frame, Sentence
from modeling_pnma.cli import main

PEOPLE = ["Kim", "Pat", "the baker", "a clerk", "the old sailor", "our neighbour"]
THINGS = ["bread", "two loaves", "the boat", "a red kettle", "the offer"]
TIMES = ["today", "last week", "on Monday"]
VERBS = {"sold": "sell", "painted": "paint", "turned": "turn", "wanted": "want"}
SHAPES = ["bert", "roberta", "modernbert", "xlm-roberta"]
SMALL = [
    "--stack-size",
    "24",
    "--predicate-size",
    "24",
    "--batch-size",
    "150",
    "--learning-rate",
    "0.01",
    "--precision",
    "fp32",
]
STATES = ["--memory-kind", "states", "--neighbours", 8, "--epochs", 3, "--learning-rate", 4e-4, "--precision", "fp32"]


def toy_sentence(rng, style):
    words, frames = [], []

    def phrase(role, text):
        words.extend(text.split())
        first = len(words) - len(text.split()) if style == "spans" else len(words) - 1
        return Argument(role, (first, len(words)))

    if rng.random() < 0.1:
        phrase("", rng.choice(THINGS))
    else:
        for clause in range(rng.choice([1, 1, 2])):
            words += ["and"] * clause
            arguments, verb = [phrase("ARG0", rng.choice(PEOPLE))], rng.choice(list(VERBS))
            frame = Frame(len(words), f"{VERBS[verb]}.01", arguments, lemma=VERBS[verb])
            words.append(verb)
            arguments.append(phrase("ARG1", rng.choice(THINGS)))
            if verb == "turned" and rng.random() < 0.5:
                words.append("down")
                frame.roleset = "turn_down.02"
            if rng.random() < 0.4:
                arguments.append(phrase("ARGM-TMP", rng.choice(TIMES)))
            frames.append(frame)
    words.append(".")
    pos = ["VBD" if word in VERBS else "X" for word in words]
    return Sentence(words, frames, style, lemmas=[VERBS.get(word, word) for word in words], pos=pos)


def toy_corpus(count, seed, style="spans"):
    rng = random.Random(seed)
    return [toy_sentence(rng, style) for _ in range(count)]


def write_corpus(path, sentences):
    path.write_text("".join(json.dumps(sentence.to_dict()) + "\n" for sentence in sentences))
    return path


def save_encoder(folder, shape, positions=34, seed=0):
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    options = {"vocab_size": 330, "special_tokens": specials, "show_progress": False}
    if shape == "bert":
        tokenizer, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer(**options)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif shape == "xlm-roberta":
        tokenizer, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(unk_token="<unk>", **options)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
    else:
        tokenizer = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.train_from_iterator([" " + " ".join(sentence.words) for sentence in toy_corpus(100, 0)], trainer)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>").save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    tokens = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "cls_token_id": 0, "sep_token_id": 2}
    config = AutoConfig.for_model(shape, vocab_size=330, max_position_embeddings=positions, **sizes, **tokens)
    torch.manual_seed(seed)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def pnma(*arguments):
    main([str(argument) for argument in arguments])


def start(*arguments, **environment):
    on_cpu = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | on_cpu | environment)


def launch_two(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --num_machines 1 --main_process_ip 127.0.0.1"
    return start(
        *launch.split(), "--main_process_port", port, *arguments, ACCELERATE_USE_CPU="true", GLOO_SOCKET_IFNAME="lo"
    )


def roles(sentence):
    return [(frame.predicate, [(a.role, a.words) for a in frame.arguments]) for frame in sentence.frames]


def spans_of(scheme, tags):
    """Role, first word and end of each span of a legal tag sequence, `V` included."""
    found = []
    for position, tag in enumerate(tags):
        if (role := scheme.roles[tag]) is not None:
            found.append((role, found.pop()[1] if scheme.names[tag].startswith("I-") else position, position + 1))
    return found


def frames_of(decoder, emissions, layout):
    return decoder.spans(emissions, layout).frames(layout, decoder.scheme)
