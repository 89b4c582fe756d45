"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or at Hugging Face."""

import hashlib
import logging
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import huggingface_hub  # Loads its HTTP client only when a download needs it.
from huggingface_hub import constants

from moot_core.embedding import DEFAULT_MODEL

log = logging.getLogger(__name__)

# Otherwise a download tells Hugging Face what else is installed and which coding agent asked, and Xet reports on it.
constants.HF_HUB_DISABLE_TELEMETRY = True

TOKENIZER = "tokenizer.json"
# Where Xenova, sentence-transformers and Optimum put their exports, the int8 ones first.
ONNX_EXPORTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
SAFETENSORS = "model.safetensors"
# The default model is an export of this one, and has no safetensors of its own.
DEFAULT_ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
LOOKUP_SECONDS = 8
_CHECKSUM = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path

    @property
    def paths(self) -> list[Path]:
        if self.weights.suffix == ".onnx":
            return [self.tokenizer, self.weights]
        return [self.tokenizer, self.weights, self.weights.with_name("config.json")]


def find_model(model: str) -> ModelFiles:
    """`model` is a folder or Hugging Face id. The network is used only if it is not whole on this machine."""
    if _is_folder(model):
        folder = Path(model).expanduser()
        files = _in_folder(folder)
        if files:
            return files
        raise FileNotFoundError(f"{folder} is not a folder with {_needed_files()}")
    cached = _in_cache(_repository_of(model))
    if cached and not any(map(_is_damaged, cached.paths)):
        return cached
    return download(model)


def may_be_damaged(model: str, files: ModelFiles) -> bool:
    """True of a download that `find_model` could not check: a cache of copies, and not links, has no checksums."""
    return not _is_folder(model) and not all(map(_checksum_of, files.paths))


def _runs_onnx() -> bool:
    """Intel Macs, and macOS before 14, are installed without it."""
    return find_spec("onnxruntime") is not None


def _usable_weights() -> tuple[str, ...]:
    return (*ONNX_EXPORTS, SAFETENSORS) if _runs_onnx() else (SAFETENSORS,)


def _needed_files() -> str:
    if _runs_onnx():
        return f"{TOKENIZER} and model.onnx or {SAFETENSORS}"
    return f"{TOKENIZER} and {SAFETENSORS} (an ONNX export needs onnxruntime, which is not installed)"


def _repository_of(model: str) -> str:
    return DEFAULT_ORIGINAL if model == DEFAULT_MODEL and not _runs_onnx() else model


def _is_folder(model: str) -> bool:
    folder = Path(model).expanduser()
    return folder.is_dir() or folder.is_absolute() or model.startswith(".")


def _checksum_of(path: Path) -> str | None:
    """A cached file links to a blob that is named by its SHA-256 or, if it is small, by its id in git."""
    if not path.is_symlink():
        return None
    name = path.readlink().name
    if _CHECKSUM.fullmatch(name):
        return name
    return None


def _is_damaged(path: Path) -> bool:
    if not path.is_file():
        return True
    checksum = _checksum_of(path)
    if checksum is None:
        return False
    digest = hashlib.sha256()
    if len(checksum) == 40:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest() != checksum


def _in_folder(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _usable_weights() if (folder / name).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        return None
    return ModelFiles(folder / TOKENIZER, weights)


def _in_cache(model: str) -> ModelFiles | None:
    # The library's own look-up imports its HTTP client, which takes longer than loading the model.
    repo = Path(constants.HF_HUB_CACHE, "models--" + model.replace("/", "--"))
    main = repo / "refs" / "main"
    if not main.is_file():
        return None
    commit = main.read_text(errors="replace").strip()
    if not _CHECKSUM.fullmatch(commit):
        main.unlink()  # Hugging Face's library would stumble over it too.
        return None
    return _in_folder(repo / "snapshots" / commit)


def _follow_the_network() -> None:
    import httpx2
    from huggingface_hub.utils._http import hf_request_event_hook

    from moot_core.http import network
    from moot_core.http.transports import BlockingTransport

    def client() -> httpx2.Client:
        hooks = {"request": [hf_request_event_hook]}
        return httpx2.Client(transport=BlockingTransport(), event_hooks=hooks, follow_redirects=True, timeout=None)

    if not network.current().is_plain:
        huggingface_hub.set_client_factory(client)
        constants.HF_HUB_DISABLE_XET = True  # It has a client of its own.


def download(model: str) -> ModelFiles:
    """Replaces whatever the cache has of it."""
    _follow_the_network()
    model = _repository_of(model)
    # A download retries for minutes when offline. This request is made once, so it fails fast.
    info = huggingface_hub.model_info(model, timeout=LOOKUP_SECONDS)
    published = {file.rfilename for file in info.siblings or ()}
    weights = next((name for name in _usable_weights() if name in published), None)
    if weights is None or TOKENIZER not in published:
        raise FileNotFoundError(f"its repository must have {_needed_files()}")
    log.info("Downloading the embedding model %s, since the cache has no whole copy.", model)

    def fetch(name: str) -> Path:
        return Path(huggingface_hub.hf_hub_download(model, name, force_download=True))

    if not weights.endswith(".onnx"):
        fetch("config.json")
    return ModelFiles(fetch(TOKENIZER), fetch(weights))
