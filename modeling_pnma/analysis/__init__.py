"""The PNMA paper's analyses of a model on a corpus, as data and as a report."""
