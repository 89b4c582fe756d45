"""Embeds groups of texts, and keeps the vectors on disk."""

import contextlib
import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moot_core.embedding.encoder import Encoder, unit
from moot_core.embedding.networks import Floats
from moot_core.files import write_atomically

FORMAT = 3  # Raise it when the same texts and model would give another file.
TOKEN_SCALE = 127


@dataclass(frozen=True)
class Vectors:
    """For each text, its unit vector and its tokens' unit vectors, the latter times `TOKEN_SCALE` to fit a byte."""

    texts: Floats
    tokens: list[NDArray[np.int8]]


class VectorCache:
    """One file for each model and list of texts. Processes may share the folder, and nothing depends on it."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._folder = folder
        self._encoder = encoder

    def embed(self, texts: Sequence[str]) -> Vectors:
        key = hashlib.sha256(json.dumps([FORMAT, self._encoder.identity, texts]).encode())
        path = self._folder / f"{key.hexdigest()[:32]}.vectors"
        with contextlib.suppress(OSError, zlib.error):
            return _unpack(path.read_bytes(), len(texts))
        embeddings = [self._encoder.encode(text) for text in texts]
        vectors = Vectors(
            np.array([embedding.vector for embedding in embeddings]),
            [np.rint(unit(embedding.tokens) * TOKEN_SCALE).astype(np.int8) for embedding in embeddings],
        )
        with contextlib.suppress(OSError):
            write_atomically(path, _pack(vectors), durable=False)
        return vectors


def _pack(vectors: Vectors) -> bytes:
    sizes = np.array([vectors.texts.shape[1], *map(len, vectors.tokens)], np.int32)
    parts: list[NDArray[np.generic]] = [sizes, vectors.texts, *vectors.tokens]
    # Stored, not compressed: zlib is here for its checksum.
    return zlib.compress(b"".join(part.tobytes() for part in parts), level=0)


def _unpack(packed: bytes, count: int) -> Vectors:
    data = zlib.decompress(packed)
    sizes = np.frombuffer(data, np.int32, count + 1)
    width = int(sizes[0])
    texts = np.frombuffer(data, np.float32, count * width, sizes.nbytes).reshape(count, width)
    tokens = np.frombuffer(data, np.int8, offset=sizes.nbytes + texts.nbytes).reshape(-1, width)
    return Vectors(texts, np.split(tokens, np.cumsum(sizes[1:-1])))
