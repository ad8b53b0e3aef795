"""What the tests of the readers and writers share."""

import io
from pathlib import Path

from dataset_scripts import read_sentences, write_sentences

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLES = {
    "conll2005": FIXTURES / "bakery.conll05",
    "conll2008": FIXTURES / "bakery.conll08",
    "conll2009": FIXTURES / "bakery.conll09",
    "conll2012": FIXTURES / "bakery.v4_gold_conll",
    "propbank": FIXTURES / "bakery.gold_conll",
    "up-english": FIXTURES / "bakery-english.conllu",
    "up": FIXTURES / "bakery-german.conllu",
    "up2": FIXTURES / "bakery.conllup",
    "up2-spans": FIXTURES / "bakery-spans.conllup",
    "jsonl": FIXTURES / "bakery.jsonl",
    "brackets": FIXTURES / "bakery.txt",
}
COLUMN_FORMATS = [format for format in SAMPLES if format not in ("jsonl", "brackets")]


def sample_text(format):
    return SAMPLES[format].read_text(encoding="utf-8")


def sample(format):
    return list(read_sentences(SAMPLES[format]))


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read_text(folder, text, format=None):
    return list(read_sentences(save(folder / "corpus", text), format))


def written(sentences, format):
    stream = io.StringIO()
    write_sentences(sentences, format, stream)
    return stream.getvalue()


def cells(text):
    return [line.split() for line in text.splitlines() if line.strip()]


def roles(frame):
    return [(argument.role, *argument.words) for argument in frame.arguments]
