"""A coding agent with no SDK, so it can send what the SDK would not. `sends(...)` makes a request for it.

It sends each message in turn. After a request it says the answer, as JSON. A `result` or `error` ends the turn.
Given any other prompt, it says the prompt.
"""

import json
import sys

COMMAND = [sys.executable, "-I", __file__]


def sends(*messages):
    return json.dumps(messages)


def update(kind, **fields):
    return {"method": "session/update", "params": {"sessionId": "s", "update": {"sessionUpdate": kind, **fields}}}


def say(text):
    return update("agent_message_chunk", content={"type": "text", "text": text})


def request(method, **params):
    return {"id": "mine", "method": method, "params": {"sessionId": "s", **params}}


def permission(**call):
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
    return request("session/request_permission", toolCall={"toolCallId": "1", **call}, options=options)


def _send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _turn(blocks):
    text = blocks[0]["text"]
    for message in json.loads(text) if text.startswith("[") else [say("".join(each["text"] for each in blocks))]:
        if "method" not in message:
            return message
        _send(message)
        if "id" in message:
            answer = json.loads(input())
            if "method" in answer:
                return {"result": {"stopReason": "cancelled"}}
            _send(say(json.dumps(answer.get("error") or answer["result"])))
    return {"result": {"stopReason": "end_turn"}}


def main():
    results = {
        "initialize": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}},
        "session/new": {"sessionId": "s"},
        "session/load": None,
    }
    print("Welcome!\n42")
    for message in map(json.loads, sys.stdin):
        if message.get("method") == "session/prompt":
            _send({"id": message["id"], **_turn(message["params"]["prompt"])})
        elif message.get("method") in results:
            _send({"id": message["id"], "result": results[message["method"]]})


if __name__ == "__main__":
    main()
