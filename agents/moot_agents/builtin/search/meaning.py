"""How near in meaning a question is to some texts."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from moot_agents.builtin.search.vector_cache import VectorCache
from moot_agents.workspace.attached import is_attachments
from moot_core.embedding import EmbeddingChoice

if TYPE_CHECKING:
    from moot_core.embedding.encoder import Encoder

log = logging.getLogger(__name__)

_loading = threading.Lock()


def embedding_in(workspace: Path, choice: EmbeddingChoice | None) -> EmbeddingChoice | None:
    """Nothing is kept of attachments."""
    if choice and is_attachments(workspace):
        return replace(choice, cache=None)
    return choice


def similarities(choice: EmbeddingChoice, question: str, texts: Sequence[str]) -> list[float] | None:
    """Each text's cosine with the question, or None if the model cannot be had."""
    with _loading:
        encoder = _load(choice.model)
    if encoder is None:
        return None
    import numpy as np

    # The tokenizer refuses lone surrogates.
    encoded = [text.encode(errors="replace") for text in (question, *texts)]
    keys = [hashlib.sha256(encoder.identity.encode() + b"\0" + text).digest()[:16] for text in encoded]
    kept = VectorCache(choice.cache) if choice.cache else None
    vectors = kept.get(keys) if kept else {}
    missing = {key: text for key, text in zip(keys, encoded, strict=True) if key not in vectors}
    new = {key: encoder.encode(text.decode()).vector.astype(np.float16).tobytes() for key, text in missing.items()}
    if kept and new:
        kept.put(new)
    vectors |= new
    asked, *others = (np.frombuffer(vectors[key], np.float16).astype(np.float32) for key in keys)
    return [float(asked @ other) for other in others]


@cache
def _load(model: str) -> "Encoder | None":
    # The model's libraries are slow to import, and a search for a name does without them.
    from moot_core.embedding.encoder import load_encoder

    try:
        return load_encoder(model)
    except Exception as error:  # Hugging Face's client, the tokenizer and ONNX Runtime share no narrower class.
        reason = " ".join(str(error).split())
        log.warning("The embedding model %s could not be loaded (%s), so search goes by words alone.", model, reason)
        return None
