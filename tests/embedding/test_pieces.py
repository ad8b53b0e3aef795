"""The truth is what the tokenizer itself makes of the written sentence."""

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from modeling_pnma.embedding.pieces import PieceSplitter, attached_words

# A bar stands between two words that are written without a space.
WRITTEN = [
    "The miller (|a tall man|) paid $|40|, then left|.",
    'She said "|well|-|made and|/|or cheap|" twice|!',
    'That is all|.|"',
    "Der Müller schläft|.",
    "我们|昨天|买|了|3|本|书|，|很|贵|。",
    "ねこ|が|さかな|を|たべた|。",
    "แมว|กิน|ปลา",
]


def words_of(written):
    return written.replace("|", " ").split()


def trained(kind):
    """It learns from words with spaces between them, so that no piece spans two words."""
    options = {"vocab_size": 400, "special_tokens": ["<unk>"], "show_progress": False}
    if kind == "wordpiece":
        tokenizer, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer(**options)
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif kind == "sentencepiece":
        tokenizer, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(unk_token="<unk>", **options)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    else:
        tokenizer, trainer = Tokenizer(models.BPE()), trainers.BpeTrainer(**options)
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=kind == "bytes with a prefix")
    tokenizer.train_from_iterator(
        [" ".join(words_of(written)) for written in WRITTEN] + ["a _ xがxさxをxたxกxป"], trainer
    )
    return tokenizer


@pytest.fixture(scope="module", params=["wordpiece", "sentencepiece", "bytes", "bytes with a prefix"])
def tokenizer(request):
    return trained(request.param)


@pytest.mark.parametrize("written", WRITTEN)
def test_spaces_are_put_back(written):
    words = words_of(written)
    text = "".join(
        word if attached else f" {word}" for word, attached in zip(words, attached_words(words), strict=True)
    )
    assert text == written.replace("|", "")


def test_the_pieces_are_those_of_running_text(tokenizer):
    found = PieceSplitter(tokenizer, running_text=True)(list(map(words_of, WRITTEN)))
    for written, pieces in zip(WRITTEN, found, strict=True):
        assert len(pieces) == len(words_of(written)) and all(pieces)
        expected = tokenizer.encode(written.replace("|", "")).tokens
        assert [tokenizer.id_to_token(piece) for word in pieces for piece in word] == expected


def test_format_1_models_keep_the_pieces_of_single_words(tokenizer):
    expected = [tokenizer.encode(text).ids for text in (" 我们", " (", " left", ".")]
    assert PieceSplitter(tokenizer, running_text=False)([["我们", "(", "left", "."]]) == [expected]


def test_every_word_gets_a_piece(tokenizer):
    words = ["", "(", "\u200b", "-", "##", "书", "\u0301", "ねこ", "ゑ", '"', " ", "<unk>"]
    (pieces,) = PieceSplitter(tokenizer, running_text=True)([words])
    assert len(pieces) == len(words) and all(pieces)
