"""The sentence encoder that routing and search share."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"


@dataclass(frozen=True)
class EmbeddingChoice:
    """`model` is a Hugging Face id or a folder. What it has embedded is kept in the folder `cache`, if any."""

    model: str
    cache: Path | None
