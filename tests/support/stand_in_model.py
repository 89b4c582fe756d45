"""A scripted model that speaks the API of each coding agent: Anthropic's, Gemini's and OpenAI's two."""

import itertools
import json
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_IN, TOKENS_OUT = 100, 20
_IDS = itertools.count(1)


@dataclass
class Write:
    """Makes a file with the agent's own tool. The path is from the agent's folder, and the text ends in a newline."""

    path: str
    text: str


@dataclass
class Read:
    """Reads the first lines of a file with the agent's own tool."""

    path: str


@dataclass
class Run:
    """Runs a command with the agent's own tool."""

    command: str


@dataclass
class Call:
    """Calls a tool by the name that the agent gives it."""

    tool: str
    arguments: dict


class Stall:
    """No answer, until the agent hangs up."""

    def __init__(self):
        self.reached, self.dropped = threading.Event(), threading.Event()


@dataclass
class Seen:
    """One request of an agent's turn."""

    agent: str
    body: dict
    path: str

    @property
    def text(self):
        """Every string in the request but the tools' own: instructions, history, prompt and tool results."""
        return "\n".join(_strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def tools(self):
        declared = (each for tool in self.body["tools"] for each in tool.get("functionDeclarations", [tool]))
        return {each.get("function", each).get("name") for each in declared}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class StandInModel:
    """Serves on a listening socket. Each agent speaks another API, which is how they are told apart."""

    def __init__(self, listener):
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.seen, self.asides = [], []
        self.always = "Nothing was scripted."  # The reply once an agent's scripted ones are used up.
        self._replies = defaultdict(deque)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, agent, *replies):
        """Replaces the agent's next replies: text, a class above, or a function from the `Seen` to one of those."""
        self._replies[agent] = deque(replies)

    def seen_by(self, agent):
        return [seen for seen in self.seen if seen.agent == agent]

    def take(self, seen):
        if not seen.body.get("tools"):
            self.asides.append(seen)  # For a title or the like, which is no part of the turn.
            return "An aside"
        self.seen.append(seen)
        replies = self._replies[seen.agent]
        reply = replies.popleft() if replies else self.always
        return reply(seen) if callable(reply) else reply

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _claude(reply, body):
    match reply:
        case Write(path, text):
            reply = Call("Write", {"file_path": path, "content": text})
        case Run(command):
            reply = Call("Bash", {"command": command})
        case Read(path):
            reply = Call("Read", {"file_path": path, "limit": 5})
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{next(_IDS)}", "name": reply.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    message = {"id": f"msg_{next(_IDS)}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": TOKENS_IN, "output_tokens": 0}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": TOKENS_OUT}},
        {"type": "message_stop"},
    ]


def _codex(reply, body):
    match reply:
        case Write(path, text):
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
            reply = Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"})
        case Run(command):
            reply = Call("exec_command", {"cmd": command})
        case Read(path):
            reply = Call("exec_command", {"cmd": f"head -5 {path}"})
    item, streamed = {"id": f"item_{next(_IDS)}"}, []
    if isinstance(reply, Call):
        item |= {"type": "function_call", "call_id": f"call_{next(_IDS)}", "name": reply.tool}
        item["arguments"] = json.dumps(reply.arguments)
    else:
        item |= {"type": "message", "role": "assistant", "content": []}
        streamed = [
            {"type": "response.output_item.added", "item": dict(item)},
            {"type": "response.output_text.delta", "item_id": item["id"], "delta": reply},
        ]
        item["content"] = [{"type": "output_text", "text": reply}]
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    response = {"id": f"resp_{next(_IDS)}"}
    return [
        {"type": "response.created", "response": response},
        *streamed,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _gemini(reply, body):
    match reply:
        case Write(path, text):
            reply = Call("write_file", {"file_path": path, "content": text})
        case Run(command):
            reply = Call("run_shell_command", {"command": command})
        case Read(path):
            reply = Call("read_file", {"file_path": path, "start_line": 1, "end_line": 5})
    part = (
        {"functionCall": {"name": reply.tool, "args": reply.arguments}} if isinstance(reply, Call) else {"text": reply}
    )
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": TOKENS_IN + TOKENS_OUT}}]


def _opencode(reply, body):
    match reply:
        case Write(path, text):
            reply = Call("write", {"filePath": path, "content": text})
        case Run(command):
            reply = Call("bash", {"command": command, "description": "Runs it"})
        case Read(path):
            reply = Call("read", {"filePath": path, "limit": 5})
    delta, reason = {"content": reply}, "stop"
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{next(_IDS)}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    common = {"id": f"chatcmpl-{next(_IDS)}", "object": "chat.completion.chunk", "model": body["model"]}
    return [
        common | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
        common | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


_APIS = {
    "/v1/messages": ("claude", _claude),
    "/v1/responses": ("codex", _codex),
    ":streamGenerateContent": ("gemini", _gemini),
    "/v1/chat/completions": ("opencode", _opencode),
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(426)  # Codex tries a WebSocket first, and this status sends it straight to HTTP.

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        agent, events = api
        reply = self.server.model.take(Seen(agent, body, path))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if isinstance(reply, Stall):
            self._stall(reply)
            return
        for event in events(reply, body):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _stall(self, stall):
        stall.reached.set()
        try:
            self.rfile.read()
        except ConnectionError:
            pass
        finally:
            stall.dropped.set()

    def log_message(self, *_):
        pass
