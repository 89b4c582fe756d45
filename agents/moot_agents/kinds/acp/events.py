"""What a coding agent sends during a turn, in the order in which it came."""

import asyncio
import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from acp import RequestError, schema

from moot_agents.kinds.acp.profile import Diff, ToolCall
from moot_core import AgentError, File

_BYTES = "application/octet-stream"

ToolUpdate = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate


@dataclass(frozen=True)
class PermissionRequest:
    update: schema.ToolCallUpdate
    options: Sequence[schema.PermissionOption]
    chosen: asyncio.Future[str | None] = field(default_factory=asyncio.Future)

    def offers(self, kind: str) -> bool:
        return any(option.kind == kind for option in self.options)

    def choose(self, kind: str | None) -> None:
        """Ids are the agent's own, so an option is picked by its kind. With no such option the request is canceled."""
        if not self.chosen.done():
            self.chosen.set_result(next((each.option_id for each in self.options if each.kind == kind), None))


class Inbox:
    """The client that the SDK calls. It offers no files and no terminal, since agents need not use them.

    Between turns there is no `events`: a session's replayed history is dropped, and nothing is permitted.
    """

    def __init__(self) -> None:
        self.events: asyncio.Queue[object] | None = None
        self.session_id = ""

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if self.events is not None and session_id == self.session_id:
            self.events.put_nowait(update)

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        option = None
        if self.events is not None:
            request = PermissionRequest(tool_call, options)
            self.events.put_nowait(request)
            option = await request.chosen
        if option is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=option))

    async def create_terminal(self, **_: Any) -> None:
        """The SDK's own answer is a success, so the agent would take its command to have run."""
        raise RequestError.method_not_found("terminal")

    terminal_output = wait_for_terminal_exit = kill_terminal = release_terminal = create_terminal


def file_of(block: object) -> File:
    """A block of a reply that is not text."""
    match block:
        case schema.ImageContentBlock() | schema.AudioContentBlock():
            name = block.type + (mimetypes.guess_extension(block.mime_type) or "")
            return File.of_base64(name, block.data, block.mime_type)
        case schema.ResourceContentBlock():
            return File(block.name, block.mime_type or _BYTES, block.uri)
        case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as text):
            return File.of(_name_in(text.uri), text.text.encode(errors="replace"), text.mime_type)
        case schema.EmbeddedResourceContentBlock(resource=schema.BlobResourceContents() as blob):
            return File.of_base64(_name_in(blob.uri), blob.blob, blob.mime_type or _BYTES)
    raise AgentError(f"Its reply holds a {type(block).__name__}, which Moot cannot pass on.", code="bad_reply")


def _name_in(uri: str) -> str:
    return uri.rpartition("/")[2] or "file"


def merged(call: ToolCall, update: ToolUpdate) -> ToolCall:
    """An update names only what has changed, and a request for permission may be no more than an id."""
    content = update.content or []
    diffs = [each for each in content if isinstance(each, schema.FileEditToolCallContent)]
    blocks = [each.content for each in content if isinstance(each, schema.ContentToolCallContent)]
    return replace(
        call,
        kind=update.kind or call.kind,
        title=update.title or call.title,
        name=update.name or call.name,
        input=call.input if update.raw_input is None else update.raw_input,
        locations=[each.path for each in update.locations or ()] or call.locations,
        diffs=[Diff(each.path, each.old_text, each.new_text) for each in diffs] or call.diffs,
        texts=[each.text for each in blocks if isinstance(each, schema.TextContentBlock)] or call.texts,
        meta={**(call.meta or {}), **(update.field_meta or {})},
    )
