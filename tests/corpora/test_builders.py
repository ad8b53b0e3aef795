import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpus_files import SAMPLES, sample, save, written

from dataset_scripts import builders, read_sentences
from dataset_scripts.builders import FEATURES, load_corpus, sentence_from_row, sentence_to_row
from modeling_pnma import Argument, Frame, PnmaError, Sentence


@pytest.fixture
def load(tmp_path):
    return lambda inputs: load_corpus(inputs, cache_dir=tmp_path / "cache")


def test_rows_give_the_sentences_back(load, tmp_path):
    frame = Frame(1, None, [Argument("A0", (0, 1), 0.1, "goer")], 0.3)
    labelled = Sentence(["I", "go"], [frame], offsets=[(4, 5), (6, 8)], text="I go")
    assert sentence_from_row(sentence_to_row(labelled)) == labelled
    paths = [*SAMPLES.values(), save(tmp_path / "labelled", written([labelled], "jsonl"))]
    corpus = load(paths)
    assert corpus.features == FEATURES
    assert corpus[0]["frames"][1]["arguments"][1]["text"] == "oven # 2"
    for row, sentence in zip(corpus, read_sentences(paths), strict=True):
        read = sentence_from_row(row)
        assert (read, row) == (sentence, sentence_to_row(sentence))
        assert (read.origin.path, read.origin.line) == (sentence.origin.path, sentence.origin.line)


def test_the_cache_serves_only_the_same_bytes_and_parser(load, tmp_path, monkeypatch):
    path = save(tmp_path / "a.props", "go (V*)\n")
    words = save(tmp_path / "a.words", "Go\n")
    first = load(path)
    with monkeypatch.context() as patch:
        patch.setattr(builders, "read_source", None)
        assert load(path).cache_files == first.cache_files
    with monkeypatch.context() as patch:
        patch.setattr(builders, "parser_version", lambda: "newer")
        assert load(path).cache_files != first.cache_files
    before = words.stat()
    save(words, "GO\n")
    os.utime(words, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(path)[0]["words"] == ["GO"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("doc 0 0 Hi UH * - -\n\ndoc 1 0 [WORD] UH * - -\n", "corpus:3: an unfilled skeleton"),
        ("Go go (V*\n", "corpus:1: unclosed bracket"),
        ("", "corpus: no sentence"),
    ],
)
def test_faults_come_as_plain_errors_every_time(text, message, load, tmp_path):
    for _ in range(2):
        with pytest.raises(PnmaError, match=message):
            load(save(tmp_path / "corpus", text))


def test_standard_input_cannot_be_cached(load):
    with pytest.raises(PnmaError, match="must be a file"):
        load("-")


def test_callers_at_the_same_time_share_one_parse(load, monkeypatch):
    parsed = []
    read_source = builders.read_source
    monkeypatch.setattr(builders, "read_source", lambda *given: parsed.append(given) or read_source(*given))
    with ThreadPoolExecutor(3) as pool:
        corpora = list(pool.map(load, [SAMPLES["up"]] * 3))
    assert [list(map(sentence_from_row, corpus)) for corpus in corpora] == [sample("up")] * 3
    assert len(parsed) == 1
