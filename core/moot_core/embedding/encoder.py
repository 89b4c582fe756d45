"""Turns a text into vectors with a sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer, Truncation

from moot_core.embedding.model_files import ModelFiles, download, find_model, may_be_damaged
from moot_core.embedding.networks import Floats, load_network
from moot_core.embedding.words import FUNCTION_WORDS, WORD

MAX_TOKENS = 256


def unit(vectors: Floats) -> Floats:
    """Scales each vector to length one; a zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@dataclass(frozen=True)
class Embedding:
    """A text's unit vector, and a vector for each of its tokens that carries meaning."""

    vector: Floats
    tokens: Floats


class Encoder:
    """A mean-pooled sentence encoder. Threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        self._network = load_network(files.weights)
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        # Changes when the files do, so that vectors of different models never mix.
        self.identity = repr(
            [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in vars(files).values()]
        )

    def is_unknown_word(self, text: str) -> bool:
        """Whether the text is one word that the model has to spell in several pieces."""
        return text.isalnum() and self._count(text) > 2

    def encode(self, text: str) -> Embedding:
        return self.encode_with_parts(text, ())[0]

    def encode_with_parts(self, text: str, parts: Sequence[slice]) -> list[Embedding]:
        """The whole text, then each slice of it as read in its context. The model runs once."""
        # One text a call: an int8 model scales by the whole batch's range, so neighbours would change a vector.
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS))
        tokens = self._network(np.array(encoding.ids, np.int64))
        # The first and last tokens are the model's own markers.
        pieces = [WORD.search(piece.casefold()) for piece in self._tokenizer.decode_tokens(encoding)[1:-1]]
        meaningful = [at for at, word in enumerate(pieces, 1) if word and word[0] not in FUNCTION_WORDS]

        def pool(start: int, stop: int) -> Embedding:
            start = min(start, len(tokens) - 1)  # A part may lie past the truncation.
            telling = [at for at in meaningful if start <= at < stop] or [start]
            return Embedding(unit(tokens[start : max(stop, start + 1)].mean(axis=0)), tokens[telling])

        spans = [(1 + self._count(text[: part.start].rstrip()), 1 + self._count(text[: part.stop])) for part in parts]
        return [pool(*span) for span in ((0, len(tokens)), *spans)]

    def _count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None))


def load_encoder(model: str) -> Encoder:
    files = find_model(model)
    try:
        return Encoder(files)
    except Exception:
        if not may_be_damaged(model, files):
            raise
    return Encoder(download(model))
