"""From documents to sentences to words."""
