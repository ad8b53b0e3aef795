import sys

import torch

from modeling_pnma.memory import search


def test_faiss_is_never_imported_on_macos(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(search, "_faiss", search._faiss.__wrapped__)
    monkeypatch.delitem(sys.modules, "faiss", raising=False)
    assert not search.index_is_faster(torch.zeros(search.INDEXED_FROM["cpu"], 2))
    assert "faiss" not in sys.modules
