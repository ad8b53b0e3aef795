import pytest
import torch

from modeling_pnma import PnmaConfig, PnmaError
from modeling_pnma.architecture import Architecture
from modeling_pnma.memory import search
from modeling_pnma.memory.search import MISSING, train_lists
from modeling_pnma.memory.states import StateMemory
from modeling_pnma.memory.store import Store
from modeling_pnma.roles.tagger import Tagger
from modeling_pnma.roles.tags import TagScheme


def clustered_memory(entries, sentences):
    torch.manual_seed(0)
    vectors = (4 * torch.randn(40, 8))[torch.arange(entries) % 40] + torch.randn(entries, 8)
    centroids, lists = train_lists(vectors, seed=0)
    pointers = dict.fromkeys(["tags", "lemmas", "predicates", "words", "stops"], torch.zeros(entries))
    return Store(
        vectors=vectors, sentences=torch.arange(entries) % sentences, centroids=centroids, lists=lists, **pointers
    )


@pytest.fixture(params=["exact", "faiss"])
def searcher(request, monkeypatch):
    if request.param == "faiss":
        pytest.importorskip("faiss")
        monkeypatch.setitem(search.INDEXED_FROM, "cpu", 1)
    return request.param


def test_neighbours_are_the_nearest_in_order(searcher):
    memory = clustered_memory(3000, 100)
    queries = memory.vectors[:200] + 0.3 * torch.randn(200, 8)
    distances = (queries[:, None] - memory.vectors).norm(dim=2)
    found = distances.gather(1, memory.neighbours(queries, 16))
    assert (found.diff(dim=1) > -1e-4).all()
    agree = torch.isclose(found, distances.sort(1).values[:, :16], atol=1e-4).float().mean()
    assert agree == 1 if searcher == "exact" else agree > 0.95
    assert bool(memory._indexes) == (searcher == "faiss")


@pytest.mark.parametrize("sentences", [40, 1000])
def test_a_word_never_retrieves_its_own_sentence(searcher, sentences):
    # With 40 sentences, a word's whole cluster is its own sentence.
    memory = clustered_memory(8000, sentences)
    found = memory.neighbours(memory.vectors[:100], 64, memory.sentences[:100])
    assert (found != MISSING).all()
    assert (memory.sentences[found] != memory.sentences[:100, None]).all()


def test_a_memory_smaller_than_k_gives_what_it_has(searcher):
    memory = clustered_memory(5, 5)
    found = memory.neighbours(memory.vectors[:1], 8, memory.sentences[:1])[0].tolist()
    assert sorted(found[:4]) == [1, 2, 3, 4] and found[4:] == [MISSING] * 4


def test_the_file_restores_the_same_search(searcher, tmp_path):
    memory, queries = clustered_memory(3000, 100), torch.randn(50, 8)
    memory.save(tmp_path / "memory")
    assert torch.equal(Store.load(tmp_path / "memory", 8).neighbours(queries, 16), memory.neighbours(queries, 16))


def test_a_file_that_would_mislead_faiss_is_refused(tmp_path):
    memory = clustered_memory(100, 10)
    memory.lists[3] = 10**6
    memory.save(tmp_path / "memory")
    with pytest.raises(PnmaError, match="list that does not exist"):
        Store.load(tmp_path / "memory", 8)
    with pytest.raises(PnmaError, match="vectors of size 9"):
        Store.load(tmp_path / "memory", 9)


def test_the_neighbourhood_is_the_papers_weighted_sum():
    memory = StateMemory(PnmaConfig(neighbours=3), 0, Tagger(2, TagScheme("heads", ["A0"]), Architecture()))
    memory.rank_vectors.data = torch.tensor([[1.0, 0.0], [0.0, 1.0], [5.0, 5.0]])
    memory.store.vectors = torch.tensor([[1.0, 0.0], [0.0, -2.0], [9.0, 9.0]])
    states = torch.tensor([[0.0, 0.0], [7.0, 8.0]])
    found = memory.adapted_states(states, torch.tensor([[0, 1, MISSING], [MISSING] * 3]))
    # The scores are 1 and 2, so the weights are 1/(1+e) and e/(1+e).
    torch.testing.assert_close(found, torch.tensor([[0.268941, -2 * 0.731059], [7.0, 8.0]]))
