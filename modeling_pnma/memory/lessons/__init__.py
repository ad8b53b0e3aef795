"""Taught sentences, and how they carry over to others. `collection.py` is where the network meets them."""
