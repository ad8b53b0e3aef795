import gzip

import pytest
import torch

from modeling_pnma.errors import PnmaError
from modeling_pnma.training.word_vectors import read_word_vectors

GLOVE = "the 0.5 -1\n. . . 2 3e-1\n\u00a0 4 5\n1999 6 7\nApollo 11 8 9\n"
WORDS = ["the", ". . .", "\u00a0", "1999", "Apollo 11"]
VECTORS = torch.tensor([[0.5, -1], [2, 0.3], [4, 5], [6, 7], [8, 9]])


def written(tmp_path, content, name="vectors.txt"):
    data = content.encode() if isinstance(content, str) else content
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "5 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff5 2\r\n" + GLOVE.replace("\n", "\r\n"),
        "\ufeff" + GLOVE + "\n\n",
        GLOVE.replace("the ", "the\t").rstrip(),
        GLOVE + "the 0 0\n",
    ],
)
def test_layouts_give_the_same_vectors(tmp_path, content):
    for path in written(tmp_path, content), written(tmp_path, gzip.compress(content.encode()), "vectors.txt.gz"):
        words, vectors = read_word_vectors(path)
        assert words == WORDS
        torch.testing.assert_close(vectors, VECTORS)


def test_keeps_the_first_words_and_those_asked_for(tmp_path):
    path = written(tmp_path, GLOVE)
    words, vectors = read_word_vectors(path, limit=1, also={"1999", "absent"})
    assert (words, vectors.tolist()) == (["the", "1999"], [[0.5, -1], [6, 7]])
    assert read_word_vectors(path, limit=0)[1].shape == (0, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "no word vectors"),
        ("the,0.1,0.2\n", "line 1: expected a word and its numbers"),
        ("a 0.1 0.2\n\nb 0.1\n", "line 3: expected a word and 2 numbers.*found 1"),
        ("a 0.1 0.2\nb 0.1 0.2 0.3\n", "line 2: expected a word and 2 numbers.*found 3"),
        ("a 0.1 0.2\nb 0,1 0,2\n", "line 2: .*'0,1'"),
        ("a 0.1 0.2\nb nan 0.2\n", "line 2: .*not finite"),
        ("3 2\na 0.1 0.2\n", "promises 3 words, but 1 follow"),
        (b"caf\xe9 0.1 0.2\n", "line 1: .*not UTF-8"),
        (b"1 2\nthe \xcd\xcc\xcc=\xcd\xccL>\n", "line 2: .*text format"),
    ],
)
def test_faults_give_file_line_and_cause(tmp_path, content, cause):
    with pytest.raises(PnmaError, match=f"vectors.txt.*{cause}"):
        read_word_vectors(written(tmp_path, content))


def test_a_cut_download_is_reported(tmp_path):
    with pytest.raises(PnmaError, match="damaged gzip"):
        read_word_vectors(written(tmp_path, gzip.compress(GLOVE.encode())[:-12], "vectors.gz"))
