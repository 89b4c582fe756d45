"""The request for each operation, in each version and binding of A2A over HTTP."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from yarl import URL

from moot_protocol.messages import Message
from moot_protocol.wire import Json, Spelling, write_parts

Binding = Literal["JSONRPC", "HTTP+JSON"]
Operation = Literal["send", "stream", "get", "subscribe", "cancel"]

# For each operation: the 1.0 method, the 0.3 method, and the REST verb and path.
_OPERATIONS: dict[Operation, tuple[str, str, str, str]] = {
    "send": ("SendMessage", "message/send", "POST", "message:send"),
    "stream": ("SendStreamingMessage", "message/stream", "POST", "message:stream"),
    "get": ("GetTask", "tasks/get", "GET", "{id}"),
    "subscribe": ("SubscribeToTask", "tasks/resubscribe", "POST", "{id}:subscribe"),
    "cancel": ("CancelTask", "tasks/cancel", "POST", "{id}:cancel"),
}


class Request(NamedTuple):
    method: str
    url: URL
    headers: dict[str, str]
    body: Any


@dataclass(frozen=True)
class Interface:
    """One address of an agent, and what is spoken there."""

    url: URL
    binding: Binding
    version: Literal["1.0", "0.3"]
    tenant: str = ""

    @property
    def spelling(self) -> Spelling:
        return "0.3-rest" if (self.version, self.binding) == ("0.3", "HTTP+JSON") else self.version

    def send(self, message: Message, *, streaming: bool) -> Request:
        spelling = self.spelling
        parts = write_parts(message.text, message.data, message.files, spelling)
        written: Json = {"messageId": message.id, "role": "ROLE_USER"}
        written["content" if spelling == "0.3-rest" else "parts"] = parts
        if spelling == "0.3":
            written |= {"kind": "message", "role": "user"}
        optional = {"contextId": message.context_id, "taskId": message.task_id, "metadata": message.metadata}
        params: Json = {"message": written | {key: value for key, value in optional.items() if value}}
        if not streaming:
            # A new task should return at once, so that its id is known and it can be canceled or reattached to.
            # An answer should not: the task might come back still showing the old question.
            wait = message.task_id is not None
            params["configuration"] = {"returnImmediately": not wait} if spelling == "1.0" else {"blocking": wait}
        return self._request("stream" if streaming else "send", params)

    def about(self, operation: Literal["get", "subscribe", "cancel"], task_id: str) -> Request:
        return self._request(operation, {"id": task_id})

    def _request(self, operation: Operation, params: Json) -> Request:
        new, old, verb, path = _OPERATIONS[operation]
        streams = operation in ("stream", "subscribe")
        headers = {"A2A-Version": self.version, "Accept": "text/event-stream" if streams else "application/json"}
        tenant = self.tenant if self.version == "1.0" else ""
        if self.binding == "JSONRPC":
            method = new if self.version == "1.0" else old
            params = params | ({"tenant": tenant} if tenant else {})
            return Request("POST", self.url, headers, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        prefix = "v1" if self.version == "0.3" else _segment(tenant)
        if "id" in params:
            path, params = "tasks/" + path.format(id=_segment(params["id"])), {}
        url = self.url.joinpath(*filter(None, (prefix, path)), encoded=True).with_query(self.url.query)
        return Request(verb, url, headers, params if verb == "POST" else None)


def _segment(text: str) -> str:
    """Text from an agent, as one segment of a path whatever it holds."""
    return quote(text, safe="").replace(".", "%2E")
