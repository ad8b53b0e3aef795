"""Splitting words into an encoder's subword pieces."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from tokenizers import Tokenizer

from ..text.limits import MAX_WORD_PIECES

# Running text has no space before these words.
_ATTACHED = re.compile(r"[.,;:!?%)\]]+|'(s|m|d|re|ve|ll)|n't", re.IGNORECASE)
# Thai and Lao, Tibetan, Burmese, Khmer, Chinese and Japanese with their punctuation, and full-width forms.
_UNSPACED_SCRIPT = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
)
_OPENING_MARKS, _CLOSING_MARKS = frozenset("([{$£¿¡"), frozenset("}'…،؛؟।")
_JOINING_MARKS = frozenset("-/")
_CACHED_WORDS = 1 << 15


@lru_cache(maxsize=_CACHED_WORDS)
def _attaches(word: str) -> tuple[bool, bool]:
    """Whether a word is written without a space before it, and without one after it."""
    left = word in _CLOSING_MARKS or _ATTACHED.fullmatch(word) or _UNSPACED_SCRIPT.match(word)
    return bool(left), word in _OPENING_MARKS or bool(_UNSPACED_SCRIPT.match(word[-1:]))


def attached_words(words: Sequence[str]) -> list[bool]:
    """For each word, whether running text has no space before it.

    Only the words decide, so that a sentence gets the same pieces from a corpus as from raw text.
    """
    attached, joins_next, in_quotes = [], True, False
    for position, word in enumerate(words):
        left, right = _attaches(word)
        if word == '"':
            left, right, in_quotes = in_quotes, not in_quotes, not in_quotes
            if right and position + 1 == len(words):  # the quotation began in an earlier sentence
                left = True
        elif word in _JOINING_MARKS and 0 < position < len(words) - 1:
            left = right = words[position - 1][-1:].isalnum() and words[position + 1][:1].isalnum()
        attached.append(left or joins_next)
        joins_next = right
    return attached


class PieceSplitter:
    """Gives each word pieces of its own: no piece spans two words."""

    def __init__(self, tokenizer: Tokenizer, running_text: bool) -> None:
        """Wraps a tokenizer.

        With `running_text` the pieces are those of the written sentence. Otherwise each word is split alone.
        """
        self.tokenizer, self.running_text = tokenizer, running_text
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A user's "[SEP]" or "<pad>" is text.
        tokenizer.encode_special_tokens = True
        probe = tokenizer.encode("a")
        own = [position for position, special in enumerate(probe.special_tokens_mask) if not special]
        self.opening, self.closing = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        # What a word becomes when the tokenizer leaves nothing of it.
        self.placeholder = tokenizer.encode(" _", add_special_tokens=False).ids
        # SentencePiece marks the start of every text as the start of a word; WordPiece marks what continues one.
        self.start_marker = "".join(self._pre_tokens("a")).removesuffix("a")
        self.continuation_marker = getattr(tokenizer.model, "continuing_subword_prefix", None) or ""
        self._cache: dict[tuple[str, str], list[int]] = {}

    def __reduce__(self) -> tuple[type, tuple[Tokenizer, bool]]:
        # A pickled tokenizer forgets `encode_special_tokens`.
        return type(self), (self.tokenizer, self.running_text)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[list[list[int]]]:
        """The piece ids of each word of each sentence."""
        keys = [list(zip(self._contexts(words), words, strict=True)) for words in sentences]
        if len(self._cache) > _CACHED_WORDS:
            self._cache = {}
        pieces = self._cache  # another thread may replace it meanwhile
        new = set(chain.from_iterable(keys)).difference(pieces)
        free = [key for key in new if key[0] in ("", " ")]
        encodings = self.tokenizer.encode_batch_fast(list(map("".join, free)), add_special_tokens=False)
        found = {key: encoding.ids for key, encoding in zip(free, encodings, strict=True)}
        found |= {key: self._continuing(*key) for key in new.difference(free)}
        pieces |= {key: ids[:MAX_WORD_PIECES] or self.placeholder for key, ids in found.items()}
        return [list(map(pieces.__getitem__, row)) for row in keys]

    def _contexts(self, words: Sequence[str]) -> list[str]:
        """The character before each word, or "" where it cannot change the word's pieces."""
        if not self.running_text:
            return ["" if _ATTACHED.fullmatch(word) else " " for word in words]
        marks = bool(self.start_marker or self.continuation_marker)
        pairs = zip(["", *words], attached_words(words), strict=False)
        return [(previous[-1:] if marks else "") if attached else " " for previous, attached in pairs]

    def _continuing(self, previous: str, word: str) -> list[int]:
        """The pieces of a word that directly follows the character `previous`."""
        parts, split = self._pre_tokens(word), self.tokenizer.model.tokenize
        if not parts:
            return []
        first = split(parts[0].removeprefix(self.start_marker))
        if (marker := self.continuation_marker) and len(self._pre_tokens(previous + word[0])) == 1:
            continued = split(marker + parts[0])
            first = continued if len(continued[0].value) > len(marker) else first
        return [piece.id for piece in (*first, *(piece for part in parts[1:] for piece in split(part)))]

    def _pre_tokens(self, text: str) -> list[str]:
        normalizer, pre_tokenizer = self.tokenizer.normalizer, self.tokenizer.pre_tokenizer
        text = normalizer.normalize_str(text) if normalizer else text
        return [part for part, _ in pre_tokenizer.pre_tokenize_str(text)] if pre_tokenizer else [text]
