"""How large one sentence may be. Real sentences stay far below; the limits bound time and memory on other input."""

MAX_WORDS = 1000
MAX_PREDICATES = 300
MAX_WORD_CHARACTERS = 10_000
# A word's vector comes from its first so many pieces.
MAX_WORD_PIECES = 96
# Raw text is cut sooner than it must be, because labelling takes words times predicates.
MAX_SPLIT_WORDS = 250
