"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or on the hub."""

import logging
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub  # Loads its HTTP client only when a download needs it.
from huggingface_hub import constants

log = logging.getLogger(__name__)

TOKENIZER = "tokenizer.json"
# Where Xenova, sentence-transformers and Optimum put their exports, the int8 ones first.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
HUB_TIMEOUT = 8


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path


def find_model(model: str) -> ModelFiles:
    """The files of a folder or hub id. The network is used only for a model that is not on this machine."""
    folder = Path(model).expanduser()
    if folder.is_dir() or folder.is_absolute() or model.startswith("."):
        if files := _in_folder(folder):
            return files
        raise FileNotFoundError(f"{folder} is not a folder with {TOKENIZER} and model.onnx or model.safetensors")
    return _in_hub_cache(model) or _download(model)


def _in_folder(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    return ModelFiles(folder / TOKENIZER, weights) if weights and (folder / TOKENIZER).is_file() else None


def _in_hub_cache(model: str) -> ModelFiles | None:
    # The hub's own look-up imports its HTTP client, which takes longer than loading the model.
    repo = Path(constants.HF_HUB_CACHE, "models--" + model.replace("/", "--"))
    main = repo / "refs" / "main"
    return _in_folder(repo / "snapshots" / main.read_text().strip()) if main.is_file() else None


def _download(model: str) -> ModelFiles:
    # A download retries for minutes when offline. This request is made once, so it fails fast.
    info = huggingface_hub.model_info(model, timeout=HUB_TIMEOUT)
    published = {file.rfilename for file in info.siblings or ()}
    weights = next((name for name in WEIGHTS if name in published), None)
    if weights is None or TOKENIZER not in published:
        raise FileNotFoundError(f"it lacks {TOKENIZER}, or has neither an ONNX export nor model.safetensors")
    log.info("Downloading the embedding model %s, which happens only once.", model)
    if not weights.endswith(".onnx"):
        huggingface_hub.hf_hub_download(model, "config.json")
    return ModelFiles(*(Path(huggingface_hub.hf_hub_download(model, name)) for name in (TOKENIZER, weights)))
