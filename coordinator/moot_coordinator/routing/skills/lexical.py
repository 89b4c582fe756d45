"""Compares texts by their spelling: TF-IDF over character 3- to 5-grams."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moot_core.embedding.networks import Floats
from moot_core.embedding.words import WORD

Grams = tuple[NDArray[np.uint64], NDArray[np.intp]]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def grams(text: str) -> Grams:
    """The hashes of a text's distinct n-grams, and how often each occurs. None reaches across two words."""
    padded = f" {' '.join(WORD.findall(text.casefold()))} "
    letters = np.frombuffer(padded.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes = letters[:-1] * _MULTIPLIER + letters[1:]
    in_word = np.ones(len(hashes), bool)
    found = []
    for size in (3, 4, 5):
        hashes = hashes[:-1] * _MULTIPLIER + letters[size - 1 :]
        in_word = in_word[:-1] & (letters[size - 2 : -1] != ord(" "))
        found.append(hashes[in_word])
    return np.unique(np.concatenate(found), return_counts=True)


class LexicalIndex:
    """An inverted index that gives a text's cosine with each document."""

    def __init__(self, documents: Sequence[Grams]) -> None:
        self._size = len(documents)
        hashes = np.concatenate([hashes for hashes, _ in documents])
        order = np.argsort(hashes, kind="stable")
        self._grams, self._starts, self._spread = np.unique(hashes[order], return_index=True, return_counts=True)
        self._owners = np.repeat(np.arange(self._size), [len(hashes) for hashes, _ in documents])[order]
        counts = np.concatenate([counts for _, counts in documents])[order]
        weights = self._weigh(counts, np.repeat(self._spread, self._spread))
        self._weights = weights / np.sqrt(np.bincount(self._owners, weights**2, self._size))[self._owners]

    def _weigh(self, counts: NDArray[np.intp], spread: NDArray[np.intp]) -> Floats:
        weights: Floats = ((1 + np.log(counts)) * (1 + np.log((1 + self._size) / (1 + spread)))).astype(np.float32)
        return weights

    def cosines(self, text: str) -> Floats:
        hashes, counts = grams(text)
        if not len(hashes) or not len(self._grams):
            return np.zeros(self._size, np.float32)
        at = np.searchsorted(self._grams, hashes).clip(max=len(self._grams) - 1)
        spread = np.where(self._grams[at] == hashes, self._spread[at], 0)
        weights = self._weigh(counts, spread)
        postings = np.repeat(self._starts[at] - np.cumsum(spread) + spread, spread) + np.arange(spread.sum())
        products = self._weights[postings] * np.repeat(weights / np.linalg.norm(weights), spread)
        return np.bincount(self._owners[postings], products, self._size).astype(np.float32)
