"""Turns a text into a unit vector with an ONNX sentence encoder."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from moot_coordinator.routing.skills.model_files import ModelFiles

Floats = NDArray[np.float32]

MAX_TOKENS = 128


def unit(vectors: Floats) -> Floats:
    """Scales each vector to length one; a zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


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

    def encode(self, text: str) -> Floats:
        # One text a call: an int8 model scales by the whole batch's range, so neighbours would change a vector.
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS)).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return unit(np.atleast_2d(tokens).mean(axis=0, dtype=np.float32))
