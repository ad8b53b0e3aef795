"""Stored examples: the trained memories, lessons and explanations."""
