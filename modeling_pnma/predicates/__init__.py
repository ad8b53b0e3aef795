"""Finding predicates and choosing their senses."""
