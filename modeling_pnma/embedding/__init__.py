"""From words to vectors: encoders and their fast copies, ELMo and lookup tables."""
