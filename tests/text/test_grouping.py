from itertools import count, islice, product

from modeling_pnma.records import Sentence
from modeling_pnma.text.grouping import label_groups


def test_every_group_comes_back_whole_however_far_the_labeller_reads_ahead():
    for sizes in (sizes for length in range(5) for sizes in product(range(3), repeat=length)):
        groups = [[Sentence([f"{group}.{n}"]) for n in range(size)] for group, size in enumerate(sizes)]
        assert list(label_groups(groups, iter)) == list(label_groups(groups, list)) == groups


def test_an_endless_stream_is_read_lazily():
    assert len(list(islice(label_groups(([Sentence([str(n)])] for n in count()), iter), 3))) == 3
