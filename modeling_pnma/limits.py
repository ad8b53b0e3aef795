"""How large one sentence may be. Real sentences stay far below; the limits bound time and memory on other input."""

MAX_WORDS = 1000
MAX_PREDICATES = 300
MAX_WORD_CHARACTERS = 10_000
