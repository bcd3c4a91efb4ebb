"""A byte-level vocabulary, learnt by byte-pair encoding and applied by longest match."""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Self

VOCABULARY = 1024
END = 0
"""Ids follow the order of the tokens' bytes, so the empty token comes first."""

WORD = re.compile(rb" ?[A-Za-z]+| ?[^A-Za-z\s]+|\n+")
SPARE_MERGES = 300
PRUNED_PER_ROUND = 10


class Tokenizer:
    def __init__(self, tokens: set[bytes]) -> None:
        self.tokens = sorted(tokens)
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        self._longest = max(map(len, tokens))

    @classmethod
    def learn(cls, chapters: list[bytes]) -> Self:
        """Merges too many pairs, then prunes: many are only steps towards a longer token."""
        words = Counter(word for chapter in chapters for word in WORD.findall(chapter))
        required = {b""} | {bytes([byte]) for byte in range(256)}
        wanted = VOCABULARY - len(required)
        merged = _merge_pairs(words, wanted + SPARE_MERGES)
        while len(merged) > wanted:
            tokenizer = cls(required | merged)
            uses: Counter[bytes] = Counter()
            for word, count in words.items():
                for token in tokenizer.encode(word):
                    uses[tokenizer.tokens[token]] += count
            merged -= set(sorted(sorted(merged), key=uses.__getitem__)[:PRUNED_PER_ROUND])
        return cls(required | merged)

    def encode(self, text: bytes) -> Iterator[int]:
        position = 0
        while position < len(text):
            piece = text[position : position + self._longest]
            while piece not in self.ids:
                piece = piece[:-1]
            yield self.ids[piece]
            position += len(piece)

    def encode_chapters(self, chapters: list[bytes]) -> list[int]:
        return [token for chapter in chapters for token in (*self.encode(chapter), END)]

    def to_bytes(self) -> bytes:
        offsets = accumulate(map(len, self.tokens), initial=0)
        return struct.pack(f"<{VOCABULARY + 1}H", *offsets) + b"".join(self.tokens)


def _merge_pairs(words: Counter[bytes], wanted: int) -> set[bytes]:
    """Byte-pair encoding: joins the commonest neighbours until there are enough tokens."""
    pieces = {word: [bytes([byte]) for byte in word] for word in words}
    pairs: Counter[tuple[bytes, bytes]] = Counter()

    def tally(word: bytes, sign: int) -> None:
        for pair in pairwise(pieces[word]):
            pairs[pair] += sign * words[word]

    for word in words:
        tally(word, +1)
    merged: set[bytes] = set()
    while len(merged) < wanted:
        left, right = max(pairs, key=pairs.__getitem__)
        token = left + right
        merged.add(token)
        for word in words:
            if token in word:
                tally(word, -1)
                pieces[word] = _join(pieces[word], left, right)
                tally(word, +1)
    return merged


def _join(pieces: list[bytes], left: bytes, right: bytes) -> list[bytes]:
    joined: list[bytes] = []
    for piece in pieces:
        if piece == right and joined[-1:] == [left]:
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined
