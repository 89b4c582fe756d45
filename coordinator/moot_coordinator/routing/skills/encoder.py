"""Turns a text into vectors with an ONNX sentence encoder."""

from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from moot_coordinator.routing.skills.model_files import ModelFiles
from moot_coordinator.routing.skills.words import FUNCTION_WORDS, WORD, spelled_out

Floats = NDArray[np.float32]

MAX_TOKENS = 128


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
        options = onnxruntime.SessionOptions()
        # With one thread the work is done by the caller's, and no pool is left to spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files.weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        # Changes when the files do, so that vectors of different models never mix.
        self.identity = repr(
            [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in vars(files).values()]
        )

    def encode(self, text: str) -> Embedding:
        # One text a call: an int8 model scales by the whole batch's range, so neighbours would change a vector.
        # A lone word that the model must spell in pieces is not a word of its language.
        unknown = text.isalnum() and len(self._tokenizer.encode(text, add_special_tokens=False, padding=None)) > 2
        text = spelled_out(text, unknown_word=unknown)
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS))
        ids = np.array([encoding.ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0].astype(np.float32)
        # The first and last tokens are the model's own markers.
        pieces = [WORD.search(piece.casefold()) for piece in self._tokenizer.decode_tokens(encoding)[1:-1]]
        meaningful = [at for at, word in enumerate(pieces, 1) if word and word[0] not in FUNCTION_WORDS]
        return Embedding(unit(tokens.mean(axis=0)), tokens[meaningful or [0]])
