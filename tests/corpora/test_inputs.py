import gzip
import io
import tracemalloc

import pytest
from corpus_files import SAMPLES, roles, sample, sample_text, save, written

from dataset_scripts import has_words, read_sentences
from modeling_pnma import PnmaError


def first_words(inputs):
    return [sentence.words[0] for sentence in read_sentences(inputs)]


def one_word(path, word):
    return save(path, f"doc 0 0 {word} NN * - -\n")


def test_folders_and_globs_are_read_in_order_of_name(tmp_path, caplog):
    one_word(tmp_path / "b" / "1.gold_conll", "b1")
    one_word(tmp_path / "b" / "1.gold_skel", "[WORD]")
    one_word(tmp_path / "a" / "2[x].gold_conll", "a2")
    one_word(tmp_path / ".hidden" / "0.gold_conll", "hidden")
    save(tmp_path / "README.txt", "About this corpus")
    assert first_words(tmp_path) == ["a2", "b1"]
    assert "left out 2 of 4 files, such as README.txt" in caplog.text
    assert first_words(f"{tmp_path}/**/*.gold_conll") == ["a2", "b1"]
    assert first_words([tmp_path / "b", tmp_path / "a" / "2[x].gold_conll"]) == ["b1", "a2"]


def test_gzip_and_standard_input(tmp_path, monkeypatch):
    content = SAMPLES["up"].read_bytes()
    (tmp_path / "up.gz").write_bytes(gzip.compress(content))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content), encoding="ascii"))
    assert list(read_sentences([tmp_path / "up.gz", "-"])) == sample("up") * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("latin", "Zoë - *".encode("latin-1"), "not UTF-8"),
        ("wide", "Zoë - *".encode("utf-16"), "not UTF-8"),
        ("plain.gz", b"Go go (V*)", "a broken gzip"),
        ("cut.gz", gzip.compress(b"Go go (V*)")[:-9], "a broken gzip"),
        ("mangled.gz", gzip.compress(b"")[:10] + b"\xff" * 20, "a broken gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bytes_name_the_file(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PnmaError, match=f"{name}: {cause}"):
        list(read_sentences(tmp_path / name))


def test_nothing_to_read(tmp_path, caplog):
    for inputs, cause in [([], "no input"), (tmp_path / "*.x", "no such file"), (tmp_path, "no file in this folder")]:
        with pytest.raises(PnmaError, match=cause):
            read_sentences(inputs)
    assert first_words(save(tmp_path / "empty", "\n")) == []
    assert "empty: the file holds no sentence" in caplog.text


@pytest.mark.parametrize(
    ("words", "props"), [("dev.words", "dev.props"), ("DEV.WORDS", "DEV.PROPS"), ("words/dev.words", "props/dev.props")]
)
def test_either_half_of_a_pair_finds_the_other(words, props, tmp_path):
    expected = [(s.words, list(map(roles, s.frames))) for s in sample("conll2005")]
    props = save(tmp_path / props, written(sample("conll2005"), "props"))
    assert not any(map(has_words, read_sentences(props)))
    words = save(tmp_path / words, written(sample("conll2005"), "words"))
    for inputs in (words, props, [words, props], [props, words], tmp_path):
        assert [(s.words, list(map(roles, s.frames))) for s in read_sentences(inputs)] == expected
    props.unlink()
    assert [(s.words, s.coverage) for s in read_sentences(words)] == [(words, "none") for words, _ in expected]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Go\n", r"a.props:3: .*a.words ends before"),
        ("Go\n\nHi\n\nMore\n", r"a.words:5: .*a.props ends before"),
        ("Go\n\nHi\nthere\n", r"a.props:3: the sentence has 1 row, but 2 words at .*a.words:3"),
        ("Go\n\nHi there\n", r"a.words:3: 2 columns"),
    ],
)
def test_halves_that_disagree(words, message, tmp_path):
    save(tmp_path / "a.words", words)
    with pytest.raises(PnmaError, match=message):
        first_words(save(tmp_path / "a.props", "go (V*)\n\n-\n"))


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(copies):
        path = save(tmp_path / "long", sample_text("propbank") * copies)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_sentences(path)) == 3 * copies
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(600) < 2 * peak(60)
