"""The content of a message as A2A JSON parts, and back.

Three spellings exist: 1.0, 0.3 over JSON-RPC (tagged with `kind`), and 0.3 over REST (an older protobuf).
"""

import base64
import contextlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic_core import from_json

from moot_core.limits import Limits
from moot_core.messages import Content, File
from moot_core.sizes import check_sizes, plain

Json = dict[str, Any]
Spelling = Literal["1.0", "0.3", "0.3-rest"]

# Declared in the card of an agent that answers a repeated message id with the task it already has.
DROPS_DUPLICATES = "urn:moot:drops-duplicates:1"
# Such an agent also cancels a task named by this and its message's id, for a caller that never heard the task's id.
BY_MESSAGE = "message:"

# A protobuf Struct forgets the order of keys and rounds integers past 2**53, so the exact JSON travels beside it.
_EXACT = "moot.json"
# How the SDK marks a 0.3 data part, which must be an object, that wraps another value.
_WRAPPED = "data_part_compat"
# The keys for a file's address and for its bytes.
_FILE_KEYS = {"1.0": ("url", "raw"), "0.3": ("uri", "bytes"), "0.3-rest": ("fileWithUri", "fileWithBytes")}


def write_parts(text: str, data: Any, files: Sequence[File], spelling: Spelling = "1.0") -> list[Json]:
    """At least one part, as A2A requires."""
    parts: list[Json] = []
    if text or (data is None and not files):
        parts.append({"text": text})
    if data is not None:
        parts.append(_write_data(data, spelling))
    parts.extend(_write_file(file, spelling) for file in files)
    if spelling == "0.3":
        return [{"kind": next(iter(part)), **part} for part in parts]
    return parts


def _write_data(data: Any, spelling: Spelling) -> Json:
    metadata: Json = {_EXACT: json.dumps(data, ensure_ascii=False, separators=(",", ":"))}
    if spelling != "1.0" and not isinstance(data, dict):
        data = {"value": data}
        metadata[_WRAPPED] = True
    if spelling == "0.3-rest":
        data = {"data": data}
    return {"data": data, "metadata": metadata}


def _write_file(file: File, spelling: Spelling) -> Json:
    uri_key, bytes_key = _FILE_KEYS[spelling]
    encoded = file.base64
    if encoded is None:
        content = {uri_key: file.uri}
    elif spelling == "0.3-rest":  # Its protobuf keeps base64 text in a bytes field, so its JSON is base64 twice.
        content = {bytes_key: base64.b64encode(encoded.encode()).decode()}
    else:
        content = {bytes_key: encoded}
    if spelling == "1.0":
        return {**content, "filename": file.name, "mediaType": file.media_type}
    return {"file": {**content, "name": file.name, "mimeType": file.media_type}}


def parts_of(holder: Json | None) -> list[Json]:
    """The parts of a message or artifact."""
    if not holder:
        return []
    parts = holder.get("parts") or holder.get("content") or []
    if not isinstance(parts, list):
        raise TypeError("Parts come in a list.")
    return parts


def texts_of(parts: Iterable[Json]) -> list[str]:
    texts = [part["text"] for part in parts if part.get("text")]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("A part's text is a string.")
    return texts


def read_parts(parts: Sequence[Json], limits: Limits, spelling: Spelling = "1.0") -> Content:
    """Several data parts become a list. Raises AgentError past a limit, and ValueError for a damaged file."""
    data = [_read_data(part, limits, spelling) for part in parts if part.get("data") is not None]
    files = tuple(file for file in map(_read_file, parts) if file)
    check_sizes(None, files, limits)
    text = "\n".join(texts_of(parts))
    if len(data) == 1:
        return Content(text, data[0], files)
    return Content(text, data or None, files)


def _read_data(part: Json, limits: Limits, spelling: Spelling) -> Any:
    data, metadata = part["data"], part.get("metadata") or {}
    if spelling == "0.3-rest":
        data = data.get("data", {})
    if metadata.get(_WRAPPED):
        data = data["value"]
    data = plain(data, limits.nesting)
    # The copy counts only while it still says the same: a relay may have changed the data and kept the metadata.
    with contextlib.suppress(KeyError, TypeError, ValueError, RecursionError):
        exact = from_json(metadata[_EXACT], allow_inf_nan=False)
        if exact == data or json.loads(metadata[_EXACT], parse_int=float) == data:
            return exact
    return data


def _read_file(part: Json) -> File | None:
    old = part.get("file") or {}
    name = str(part.get("filename") or old.get("name") or "file")
    media_type = part.get("mediaType") or part.get("media_type") or old.get("mimeType") or old.get("mime_type")
    media_type = str(media_type or "application/octet-stream")
    uri = part.get("url") or old.get("uri") or old.get("fileWithUri")
    if uri:
        file = File(name, media_type, uri)
        if file.base64 is None:
            return file
        return File.of(name, _decode(file.base64), media_type)
    if old.get("fileWithBytes") is not None:
        content = _decode(old["fileWithBytes"])
        with contextlib.suppress(ValueError):  # Only the Python SDK encodes it twice.
            content = _decode(content.decode())
        return File.of(name, content, media_type)
    for encoded in (part.get("raw"), old.get("bytes")):
        if encoded is not None:
            return File.of(name, _decode(encoded), media_type)
    return None


def _decode(encoded: str) -> bytes:
    """Protobuf JSON allows either base64 alphabet, with or without padding."""
    bare = "".join(encoded.split()).rstrip("=")
    return base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)
