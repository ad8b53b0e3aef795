"""Adapters for other libraries. They do not ship with a checkpoint."""
