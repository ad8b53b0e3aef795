"""Correcting a model: listing its doubtful frames, teaching it sentences, and previewing what lessons change."""
