"""Tokens that a server is given in a file, as a container is."""

from pathlib import Path

from moot.teamfile.errors import TeamError
from moot_core.decoding import decode_text


def read_token_file(path: Path, setting: str) -> str:
    """`setting` is what named the file."""
    try:
        text = (decode_text(path.read_bytes()) or "").strip()
    except OSError as error:
        raise TeamError(f"Cannot read {path}: {error.strerror}. Correct {setting}.") from error
    if not text:
        raise TeamError(f"{path} holds no token. Write one in it, or correct {setting}.")
    return text
