"""The readers against the published counts of the public corpora."""

from itertools import islice

import pytest
from corpus_files import cells, roles, written

from dataset_scripts import read_sentences


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ewt-train.gold_conll.gz", [12_542, 204_550, 40_482, 1_028_137]),
        ("ewt-dev.gold_conll", [1_974, 24_969, 4_977, 105_068]),
        ("ewt-dev.conll09", [1_974, 24_969, 4_977, 105_068]),
    ],
)
def test_ewt_counts(shared, name, counts):
    sizes = ((len(s.words), len(s.frames)) for s in read_sentences(shared / "data/ewt" / name))
    rows = [(1, words, frames, words * frames) for words, frames in sizes]
    assert list(map(sum, zip(*rows, strict=True))) == counts


def test_english_universal_propositions_equal_the_ewt_heads(shared):
    def arguments(name):
        frames = (frame for sentence in read_sentences(shared / "data" / name) for frame in sentence.frames)
        return [(frame.predicate, *role) for frame in frames for role in roles(frame)]

    universal = arguments("up/en_ewt-up-dev.conllu")
    assert len(universal) == 9_682
    assert universal == arguments("ewt/ewt-dev.conll09")


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("samples/conll2005-spec.txt", "conll2005"),
        ("samples/conll2009-czech.txt", "conll2009"),
        ("samples/conll2012-chinese.gold_skel", "conll2012"),
        ("samples/conll2012-english.gold_conll", "conll2012"),
        ("scoring/system.props", "conll2005"),
        ("scoring/system.conll09", "conll2009"),
        ("ewt/ewt-dev.gold_conll", "propbank"),
        ("up/en_ewt-up-dev.conllu", "up-english"),
        *((f"up/{name}.conllu", "up") for name in ("de-up-dev", "fi-up-dev", "pt_bosque-up-train", "zh-up-dev")),
    ],
)
def test_real_files_are_recognised_and_written_back(shared, name, format):
    path = shared / "data" / name
    sentences = list(islice(read_sentences(path), 200))
    assert sentences[0].origin.format == format
    rows = cells(written(sentences, format))
    assert rows == cells(path.read_text(encoding="utf-8"))[: len(rows) if len(sentences) == 200 else None]
