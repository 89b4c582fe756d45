"""From token ids to a vector for each token: by a model's ONNX export, or by its BERT weights."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

# Importing onnxruntime reads this. Otherwise it reports to Microsoft, and keeps a device id under the user's home.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Network = Callable[[Ids], Floats]


def load_network(weights: Path) -> Network:
    if weights.suffix == ".onnx":
        return _onnx(weights)
    return _Bert(weights).run


def _onnx(weights: Path) -> Network:
    import onnxruntime  # Not every machine has it.

    onnxruntime.disable_telemetry_events()  # For a program that had imported it already.
    options = onnxruntime.SessionOptions()
    # With one thread the work is done by the caller's, and no pool is left to spin.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    inputs = [entry.name for entry in session.get_inputs()]

    def run(ids: Ids) -> Floats:
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Floats = session.run(None, {name: feed[name][None] for name in inputs})[0][0].astype(np.float32)
        return tokens

    return run


class _Bert:
    """The encoder of Devlin et al. (2019), in numpy. Most small sentence encoders are one."""

    def __init__(self, weights: Path) -> None:
        config = json.loads(weights.with_name("config.json").read_bytes())
        shape = (config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
        if shape != ("bert", "gelu", "absolute"):
            raise ValueError("it is not a plain BERT, so it needs an ONNX export")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._tensors: dict[str, Floats] = {
            name.removeprefix("bert."): tensor.astype(np.float32, copy=False)
            for name, tensor in load_file(weights).items()
        }

    def run(self, ids: Ids) -> Floats:
        words, places, kinds = (
            self._tensors[f"embeddings.{of}_embeddings.weight"] for of in ("word", "position", "token_type")
        )
        state = self._normalised("embeddings", words[ids] + places[: len(ids)] + kinds[0])
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            state = self._added(f"{layer}.attention.output", self._attended(f"{layer}.attention.self", state), state)
            wide = self._dense(f"{layer}.intermediate.dense", state)
            gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * (wide + 0.044715 * wide * wide * wide)))
            state = self._added(f"{layer}.output", gelu, state)
        return state

    def _attended(self, name: str, state: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{name}.{part}", state).reshape(len(state), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Floats = (shares / shares.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(0, 1).reshape(state.shape)

    def _added(self, name: str, change: Floats, state: Floats) -> Floats:
        return self._normalised(name, state + self._dense(f"{name}.dense", change))

    def _dense(self, name: str, state: Floats) -> Floats:
        return state @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]

    def _normalised(self, name: str, state: Floats) -> Floats:
        scaled: Floats = (state - state.mean(-1, keepdims=True)) / np.sqrt(state.var(-1, keepdims=True) + self._epsilon)
        return scaled * self._tensors[f"{name}.LayerNorm.weight"] + self._tensors[f"{name}.LayerNorm.bias"]
