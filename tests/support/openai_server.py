"""A scripted OpenAI-compatible server on loopback. An extra call, or a reply left unused, fails the test."""

import itertools
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from moot.launch import members
from moot.launch.local_endpoint import in_this_process

TOKENS_IN, TOKENS_OUT = 10, 5
TOKENS = TOKENS_IN + TOKENS_OUT


@dataclass
class Calls:
    """A turn in which the model calls tools. Add two to have both in one turn."""

    calls: list

    def __add__(self, other):
        return Calls(self.calls + other.calls)


def call(tool, /, **arguments):
    return Calls([(tool, arguments)])


@dataclass
class Refuse:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)
    code: str | None = None


@dataclass
class CutOff:
    """Text that ends for that reason. With none, the stream just stops, after a `[DONE]` if it is `done`."""

    text: str
    reason: str | None = "length"
    done: bool = False


@dataclass
class Deltas:
    """A stream of exactly these pieces."""

    deltas: list


@dataclass
class Stall:
    """Text after which the stream stays open and silent, until the caller hangs up."""

    text: str


@dataclass
class Seen:
    """One request."""

    body: dict
    headers: dict
    path: str

    def said(self, *roles):
        contents = (message.get("content") or "" for message in self.body["messages"] if message["role"] in roles)
        return [
            content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
            for content in contents
        ]

    @property
    def instructions(self):
        return "\n".join(self.said("system", "developer"))

    @property
    def prompt(self):
        return self.said("user")[-1]

    @property
    def results(self):
        return self.said("tool")

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", ())}


class ScriptedModel:
    """Use it in `with`. A reply is text, a dict or list (sent as JSON text), `call(...)`, or a class above.

    Without `streams` it ignores `stream`. A request with a key in `refuses` gets a 400, and takes no reply.
    """

    def __init__(self):
        self.seen = []
        self.streams, self.refuses = True, ()
        self.always = None  # The reply once the scripted ones are used up.
        self.objects = lambda seen: None  # It may give a `Refuse`, and the request then takes no reply.
        self._replies = []
        self._extra = []
        self._lock = threading.Lock()
        self._ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.spec = {"url": self.url, "name": "scripted"}
        self.environment = {"MOOT_MODEL": "openai:scripted", "OPENAI_BASE_URL": self.url}

    def script(self, *replies, to=""):
        """Queues replies. With `to`, they are only for an agent whose instructions hold those words."""
        self._replies += [(to, reply) for reply in replies]

    def seen_by(self, words):
        return [seen for seen in self.seen if words in seen.instructions]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, failure, *_):
        self._server.shutdown()
        self._server.server_close()
        if not failure:
            assert not self._extra, f"Calls with no reply scripted: {self._extra}"
            assert not self._replies, f"Replies never asked for: {self._replies}"

    def take(self, seen):
        with self._lock:
            self.seen.append(seen)
            if seen.body.keys() & self.refuses:
                return Refuse(400, "Extra inputs are not permitted")
            objection = self.objects(seen)
            if objection:
                return objection
            for index, (to, _) in enumerate(self._replies):
                if to in seen.instructions:
                    return self._replies.pop(index)[1]
            if self.always:
                return self.always
            self._extra.append(seen.body["messages"])
            return Refuse(418, "The test scripted no reply for this call.")

    def deltas(self, reply):
        """The stream's pieces, and why it ends."""
        if isinstance(reply, Deltas):
            return reply.deltas, "stop"
        if isinstance(reply, Calls):
            calls = [
                {"index": index, "id": f"call_{next(self._ids)}", "type": "function"}
                | {"function": {"name": name, "arguments": json.dumps(arguments)}}
                for index, (name, arguments) in enumerate(reply.calls)
            ]
            return [{"tool_calls": [each]} for each in calls], "tool_calls"
        text = reply.text if isinstance(reply, CutOff) else reply if isinstance(reply, str) else json.dumps(reply)
        words = re.findall(r"\s*\S+|\s+", text)
        return [{"content": word} for word in words], reply.reason if isinstance(reply, CutOff) else "stop"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not urlsplit(self.path).path.endswith("/v1/chat/completions"):
            return self._refuse(Refuse(404, "Not found"))
        reply = self.server.model.take(
            Seen(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        )
        if isinstance(reply, Refuse):
            return self._refuse(reply)
        common = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1750000000, "model": body["model"]}
        if isinstance(reply, Stall):
            return self._stall(common | {"choices": [{"index": 0, "delta": {"content": reply.text}}]})
        deltas, reason = self.server.model.deltas(reply)
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS}
        if not (body.get("stream") and self.server.model.streams):
            calls = [each for delta in deltas for each in delta.get("tool_calls", ())]
            message = {
                "role": "assistant",
                "content": "".join(delta.get("content", "") for delta in deltas) or None,
                "tool_calls": [{key: each[key] for key in ("id", "type", "function")} for each in calls] or None,
            }
            choices = [{"index": 0, "message": message, "finish_reason": reason}]
            whole = common | {"object": "chat.completion", "choices": choices, "usage": usage}
            return self._send(200, "application/json", json.dumps(whole, indent=1), {})
        chunks = [
            *({"choices": [{"index": 0, "delta": delta}]} for delta in [{"role": "assistant"}, *deltas]),
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
            {"choices": [], "usage": usage},
        ]
        events = [*(json.dumps(common | chunk) for chunk in chunks), "[DONE]"]
        if not (reason or reply.done):
            del events[-3:]
        return self._send(200, "text/event-stream", "".join(f"data: {event}\n\n" for event in events), {})

    def _stall(self, chunk):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        self.rfile.read()

    def _refuse(self, refusal):
        error = {"error": {"message": refusal.message, "type": refusal.code or "error", "code": refusal.code}}
        self._send(refusal.status, "application/json", json.dumps(error), refusal.headers)

    def _send(self, status, media_type, text, headers):
        self.send_response(status)
        for name, value in {"Content-Type": media_type, "Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def in_process(monkeypatch):
    """Serves local agents over loopback from the test's process, where each child would import pydantic-ai anew."""
    monkeypatch.setattr(members, "in_a_child", lambda agent, launch, *_: in_this_process(agent, launch))
    monkeypatch.setattr(sys, "path", list(sys.path))
