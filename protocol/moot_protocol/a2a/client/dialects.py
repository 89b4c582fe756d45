"""The request for each operation, in each version and binding of A2A."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from yarl import URL

from moot_core.messages import Message
from moot_protocol.a2a.client import adk
from moot_protocol.a2a.parts import Json, Spelling, write_parts

Binding = Literal["JSONRPC", "HTTP+JSON", "GRPC"]
Version = Literal["1.0", "0.3"]
Operation = Literal["send", "stream", "get", "subscribe", "cancel", "card"]


class _Names(NamedTuple):
    """What an operation is called in 1.0, in 0.3, and over REST."""

    method: str
    old_method: str
    http_method: str
    path: str


_OPERATIONS: dict[Operation, _Names] = {
    "send": _Names("SendMessage", "message/send", "POST", "message:send"),
    "stream": _Names("SendStreamingMessage", "message/stream", "POST", "message:stream"),
    "get": _Names("GetTask", "tasks/get", "GET", "tasks/{id}"),
    "subscribe": _Names("SubscribeToTask", "tasks/resubscribe", "POST", "tasks/{id}:subscribe"),
    "cancel": _Names("CancelTask", "tasks/cancel", "POST", "tasks/{id}:cancel"),
    "card": _Names("GetExtendedAgentCard", "agent/getAuthenticatedExtendedCard", "GET", "extendedAgentCard"),
}


class Request(NamedTuple):
    """For gRPC, `method` is the name of the service's method."""

    method: str
    url: URL
    headers: dict[str, str]
    body: Any


@dataclass(frozen=True)
class Interface:
    """One address of an agent, and what is spoken there."""

    url: URL
    binding: Binding
    version: Version
    tenant: str = ""

    @property
    def spelling(self) -> Spelling:
        if self.version == "0.3" and self.binding != "JSONRPC":
            return "0.3-rest"
        return self.version

    def send(self, message: Message, *, streaming: bool) -> Request:
        params: Json = {"message": self._message(message)}
        if streaming:
            return self._request("stream", params)
        # A new task should return at once, so that its id is known and it can be canceled or reattached to.
        # An answer should not: the task might come back still showing the old question.
        wait = message.task_id is not None
        if self.version == "1.0":
            params["configuration"] = {"returnImmediately": not wait}
        else:  # 0.2 requires the list, and an empty one allows all.
            params["configuration"] = {"blocking": wait, "acceptedOutputModes": []}
        return self._request("send", params)

    def about(self, operation: Literal["get", "subscribe", "cancel"], task_id: str, *, brief: bool = False) -> Request:
        """`brief` leaves out the task's history, which repeats the request and its files."""
        params: Json = {"id": task_id}
        if brief:
            params["historyLength"] = 0
        return self._request(operation, params)

    def extended_card(self) -> Request:
        return self._request("card", {})

    def _message(self, message: Message) -> Json:
        spelling = self.spelling
        parts = adk.response(message, spelling) or write_parts(message.text, message.data, message.files, spelling)
        parts_key = "content" if spelling == "0.3-rest" else "parts"
        fields: Json = {"messageId": message.id, "role": "ROLE_USER", parts_key: parts}
        if spelling == "0.3":
            fields |= {"kind": "message", "role": "user"}
        optional = {"contextId": message.context_id, "taskId": message.task_id, "metadata": message.metadata}
        return fields | {key: value for key, value in optional.items() if value}

    def _request(self, operation: Operation, params: Json) -> Request:
        if self.binding == "HTTP+JSON":
            return self._rest_request(operation, params)
        if self.tenant and self.version == "1.0":
            params["tenant"] = self.tenant
        if self.binding == "GRPC":
            return self._grpc_request(operation, params)
        names = _OPERATIONS[operation]
        method = names.method if self.version == "1.0" else names.old_method
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return Request("POST", self.url, self._http_headers(operation), body)

    def _rest_request(self, operation: Operation, params: Json) -> Request:
        names = _OPERATIONS[operation]
        prefix = "v1" if self.version == "0.3" else _segment(self.tenant)
        path = names.path.format(id=_segment(params.pop("id", "")))
        if self.version == "0.3" and operation == "card":
            path = "card"
        url = self.url.joinpath(*filter(None, (prefix, path)), encoded=True).with_query(self.url.query)
        headers = self._http_headers(operation)
        if names.http_method == "GET":
            return Request("GET", url.extend_query(params), headers, None)
        return Request(names.http_method, url, headers, params)

    def _grpc_request(self, operation: Operation, params: Json) -> Request:
        method = _OPERATIONS[operation].method
        if self.version == "0.3" and operation == "subscribe":
            method = "TaskSubscription"
        if self.version == "0.3" and operation == "card":
            method = "GetAgentCard"
        if self.version == "0.3" and "id" in params:
            params["name"] = f"tasks/{params.pop('id')}"
        return Request(method, self.url, {"A2A-Version": self.version}, params)

    def _http_headers(self, operation: Operation) -> dict[str, str]:
        accept = "text/event-stream" if operation in ("stream", "subscribe") else "application/json"
        return {"A2A-Version": self.version, "Accept": accept}


def _segment(text: str) -> str:
    """Text from an agent, as one segment of a path whatever it holds."""
    return quote(text, safe="").replace(".", "%2E")
