"""Checkpoints: their files, code and card, in a folder and on the Hub."""
