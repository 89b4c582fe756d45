"""Turning a file's bytes into text, and text back into a file of the same kind."""

import codecs
from dataclasses import dataclass

NOT_TEXT = "is not text in UTF-8, UTF-16 or Windows-1252"
HEADER_BYTES = 1_000

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Decoded:
    """`text` has the file's own line ends, and no byte-order mark. `encoding` is a name for people and for Python."""

    text: str
    encoding: str = "UTF-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        """Other text in this file's encoding. Raises UnicodeEncodeError if it does not fit."""
        return self.mark + text.encode(_MARKS.get(self.mark, self.encoding))


def decode(content: bytes) -> Decoded | None:
    """None if the bytes are not text. Windows-1252 includes Latin-1's letters, and UTF-16 needs its mark."""
    if content.isascii():
        return None if b"\0" in content else Decoded(content.decode())
    from charset_normalizer import from_bytes  # Most commands read only ASCII.

    # With no sample to score, the first encoding that fits wins. Scoring takes some valid UTF-8 for Windows-1252.
    match = from_bytes(content, cp_isolation=list(_NAMES), steps=1, chunk_size=0, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        return None
    mark = next(filter(content.startswith, _MARKS)) if match.bom else b""
    return Decoded(str(match), _NAMES[match.encoding], mark)


def decode_text(content: bytes) -> str | None:
    """Only the text, with its own line ends."""
    decoded = decode(content)
    return decoded.text if decoded else None


def is_unicode_table(content: bytes) -> bool:
    """Whether a `.txt` file starts as Excel's "Unicode text" does: in UTF-16, with tabs in its first line."""
    if not content.startswith(codecs.BOM_UTF16_LE):
        return False
    return "\t" in content[:HEADER_BYTES].decode("utf-16", "ignore").partition("\n")[0]
