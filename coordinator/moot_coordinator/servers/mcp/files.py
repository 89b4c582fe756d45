"""A run's files as resources. They are reached by the links in results, not by browsing."""

from contextlib import suppress
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.mcp.callers import caller
from moot_coordinator.servers.mcp.results import FILE_URI, FILE_URI_PATTERN
from moot_core import File
from moot_core.errors import Refusal

_NOT_FOUND_BEFORE_2026 = -32002


async def list_resources(context: object, params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[])


async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
    template = types.ResourceTemplate(name="file", uri_template=FILE_URI, description="A run's files, from 0.")
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read(
    coordinator: Coordinator, context: ServerRequestContext[Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    uri = params.uri
    match = FILE_URI_PATTERN.fullmatch(uri)
    if match:
        with suppress(Refusal, IndexError):
            run = await coordinator.get(match[1], caller(context))
            return _contents(uri, run.files[int(match[2])])
    code = types.INVALID_PARAMS if context.protocol_version in MODERN_PROTOCOL_VERSIONS else _NOT_FOUND_BEFORE_2026
    raise MCPError(code, "No file has that URI. Use a link from a run's result.", {"uri": uri})


def _contents(uri: str, file: File) -> types.ReadResourceResult:
    if file.base64 is None:
        link = types.TextResourceContents(uri=uri, mime_type="text/uri-list", text=file.uri)
        return types.ReadResourceResult(contents=[link])
    blob = types.BlobResourceContents(uri=uri, mime_type=file.media_type, blob=file.base64)
    return types.ReadResourceResult(contents=[blob])
