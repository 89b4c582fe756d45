"""An MCP tool's name, schema and result, in forms that every model's server takes."""

import base64
import hashlib
import json
import re
from contextlib import suppress
from typing import Any

from mcp.types import AudioContent, ContentBlock, ImageContent, ResourceLink, TextContent, TextResourceContents
from pydantic_ai import BinaryContent

from moot_agents.kinds.model.prompts import SEEN_WHOLE
from moot_core.decoding import decode_text

_COMBINERS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_COMBINERS, "not", "enum", "const", "if", "then", "else", "$ref")
_HOLD_VALUES = ("default", "const", "enum", "examples")


def legal_name(name: str) -> str:
    """The digest keeps it apart from any other name, whichever tools the server has."""
    plain = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)
    if plain == name and len(name) <= 64:
        return name
    return f"{plain[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def legal_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Providers want a plain object at the top. What that leaves unsaid, the MCP server still checks."""
    plain = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    properties = dict(schema.get("properties") or {})
    branches = [schema, *(branch for key in _COMBINERS for branch in schema.get(key, ()))]
    for branch in branches:
        for name, shape in _resolved(branch, schema).get("properties", {}).items():
            if name in schema.get("properties", ()) or properties.setdefault(name, shape) == shape:
                continue
            properties[name] = {"anyOf": [properties[name], shape]}
    return dict(_with_items(plain | {"type": "object", "properties": properties}))


def _resolved(branch: Any, root: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(branch, dict):
        return {}
    if "$ref" not in branch:
        return branch
    target: Any = root
    for key in branch["$ref"].split("/")[1:]:
        target = target.get(key, {})
    return dict(target)


def _with_items(schema: Any) -> Any:
    """OpenAI and Gemini refuse an array that does not say what it holds."""
    if isinstance(schema, list):
        return [_with_items(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    filled = {key: value if key in _HOLD_VALUES else _with_items(value) for key, value in schema.items()}
    kind = schema.get("type")
    if kind == "array" or (isinstance(kind, list) and "array" in kind):
        filled.setdefault("items", {})
    return filled


def readable(blocks: list[ContentBlock], structured: Any) -> tuple[str, list[BinaryContent]]:
    """The result's text, and its images and PDFs."""
    items = [item for block in blocks for item in _items(block)]
    texts = [item for item in items if isinstance(item, str)]
    if structured is not None and not _is_said(structured, texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n\n".join(texts) or "(no text)", [item for item in items if isinstance(item, BinaryContent)]


def _items(block: ContentBlock) -> list[str | BinaryContent]:
    if isinstance(block, TextContent):
        return [block.text]
    if isinstance(block, ResourceLink):
        return [f"Link {block.name}: {block.uri} {block.description or ''}".rstrip()]
    if isinstance(block, ImageContent | AudioContent):
        return _of_bytes(block.type.capitalize(), block.data, block.mime_type)
    resource = block.resource
    if isinstance(resource, TextResourceContents):
        return [f"Resource {resource.uri}:\n{resource.text}"]
    return _of_bytes(f"Resource {resource.uri}", resource.blob, resource.mime_type or "application/octet-stream")


def _of_bytes(name: str, encoded: str, media_type: str) -> list[str | BinaryContent]:
    content = base64.b64decode(encoded)
    label = f"{name} ({media_type}, {len(content):,} bytes)"
    if media_type in SEEN_WHOLE:
        return [label, BinaryContent(content, media_type=media_type)]
    text = decode_text(content) if re.search(r"^text/|json|xml|yaml", media_type) else None
    if text is not None:
        return [f"{label}:\n{text}"]
    return [f"{label} cannot be shown."]


def _is_said(structured: Any, texts: list[str]) -> bool:
    """Servers should repeat it as text, though many give only a summary. Some wrap a plain value in `result`."""
    if isinstance(structured, dict) and list(structured) == ["result"]:
        structured = structured["result"]
    values = [_value_of(text) for text in texts]
    return structured in (texts, values, *texts, *values) or {"result": structured} in values


def _value_of(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text
