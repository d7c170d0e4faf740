"""Turn sentences into the windows of tokens that go through an encoder."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Window(NamedTuple):
    """Token ids, and the positions whose states are wanted; None asks for the mean of all."""

    ids: list[int]
    positions: list[int] | None = None

    @property
    def vectors(self) -> int:
        """How many vectors the window gives."""
        return 1 if self.positions is None else len(self.positions)


Tokens = list[list[Window]]
"""The windows of each sentence."""


def vector_counts(tokens: Tokens) -> list[int]:
    """How many vectors each sentence gives."""
    return [sum(window.vectors for window in windows) for windows in tokens]


def text_windows(tokenizer: Any, texts: Iterable[str], limit: int) -> Tokens:
    """One window per text, which ends after `limit` tokens."""
    encoded = tokenizer(list(texts), truncation=True, max_length=limit)
    return [[Window(ids or _unknown(tokenizer))] for ids in encoded["input_ids"]]


def word_windows(tokenizer: Any, sentences: Sequence[Sequence[str]], limit: int) -> Tokens:
    """Windows of at most `limit` tokens that between them hold each word's first subword once."""
    opening, closing = _special_tokens(tokenizer)
    room = limit - len(opening) - len(closing)
    subwords = _subwords(tokenizer, {word for words in sentences for word in words}, room)
    tokens = []
    for words in sentences:
        windows: list[Window] = []
        ids: list[int] = []
        positions: list[int] = []
        for pieces, first in map(subwords.__getitem__, words):
            if len(ids) + len(pieces) > room:
                windows.append(Window([*opening, *ids, *closing], positions))
                ids, positions = [], []
            positions.append(len(opening) + len(ids) + first)
            ids += pieces
        tokens.append([*windows, Window([*opening, *ids, *closing], positions)])
    return tokens


def _unknown(tokenizer: Any) -> list[int]:
    """Ids for text that the tokenizer erases, such as a zero-width space, but that has a label."""
    return [tokenizer.unk_token_id or 0]


def _special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that the tokenizer puts before and after a text."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    own = [i for i, special in enumerate(encoded["special_tokens_mask"]) if not special]
    return encoded["input_ids"][: own[0]], encoded["input_ids"][own[-1] + 1 :]


def _subwords(tokenizer: Any, words: set[str], most: int) -> dict[str, tuple[list[int], int]]:
    """Up to `most` ids for each word, and which of them is its first subword."""
    # Byte-level tokenizers need the space to see the start of a word; the others drop it.
    encoded = tokenizer([f" {word}" for word in words], add_special_tokens=False, verbose=False)
    pieces = [ids[:most] or _unknown(tokenizer) for ids in encoded["input_ids"]]
    # SentencePiece often gives the space a token of its own, which holds nothing of the word.
    spaces = {first for first in {ids[0] for ids in pieces} if not tokenizer.decode(first).strip()}
    return {
        word: (ids, int(ids[0] in spaces and len(ids) > 1))
        for word, ids in zip(words, pieces, strict=True)
    }
