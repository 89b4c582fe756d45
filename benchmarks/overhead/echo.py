"""A2A 1.0 agents that cost next to nothing, at /NAME/ for any name. Agent `a` answers `x` with `a(x)`.

Two requests are special. `hold N ...` is answered only when N such calls are open at once. `chunks N PAUSE` is
answered with the numbers below N, a chunk each, and waits PAUSE seconds after the first.
"""

import asyncio
import socket
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from itertools import count
from typing import Any

import uvloop
from aiohttp import web
from pydantic_core import from_json, to_json

NUMBERS = count()
HELD: defaultdict[int, list[asyncio.Future[None]]] = defaultdict(list)
COMPLETED = {"state": "TASK_STATE_COMPLETED"}


async def card(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    interface = {"url": f"{request.url.origin()}/{name}/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    return web.json_response(
        {
            "name": name,
            "description": "Echoes its input.",
            "version": "1.0.0",
            "supportedInterfaces": [interface],
            "capabilities": {"streaming": True},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{"id": "echo", "name": "Echo", "description": "Echoes its input.", "tags": ["echo"]}],
        }
    )


async def hold(calls: int) -> None:
    turn = asyncio.get_running_loop().create_future()
    HELD[calls].append(turn)
    if len(HELD[calls]) == calls:
        for waiting in HELD.pop(calls):
            waiting.set_result(None)
    await turn


async def reply(name: str, text: str) -> AsyncIterator[tuple[str, bool]]:
    """Each chunk, and whether it is the last."""
    match text.split():
        case ["chunks", chunks, pause]:
            for number in range(int(chunks)):
                yield f"{number},", number == int(chunks) - 1
                await asyncio.sleep(0 if number else float(pause))
            return
        case ["hold", calls, *_]:
            await hold(int(calls))
    yield f"{name}({text})", True


async def send(request: web.Request) -> web.StreamResponse:
    call = from_json(await request.read())

    def answer(result: dict[str, Any]) -> bytes:
        return to_json({"jsonrpc": "2.0", "id": call["id"], "result": result})

    if call["method"] not in ("SendMessage", "SendStreamingMessage"):
        error = {"code": -32601, "message": "Method not found"}
        return web.json_response({"jsonrpc": "2.0", "id": call["id"], "error": error})
    message, number = call["params"]["message"], next(NUMBERS)
    chunks = reply(request.match_info["name"], "".join(part["text"] for part in message["parts"]))
    task = {"id": f"task-{number}", "contextId": message.get("contextId") or f"context-{number}"}
    if call["method"] == "SendMessage":
        artifacts = [{"artifactId": "answer", "parts": [{"text": text} async for text, _ in chunks]}]
        body = answer({"task": {**task, "status": COMPLETED, "artifacts": artifacts}})
        return web.Response(body=body, content_type="application/json")

    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await response.write(b"data: %b\n\n" % answer({"task": {**task, "status": {"state": "TASK_STATE_WORKING"}}}))
    ids, append = {"taskId": task["id"], "contextId": task["contextId"]}, False
    async for text, last in chunks:
        artifact = {"artifactId": "answer", "parts": [{"text": text}]}
        update = {**ids, "artifact": artifact, "append": append, "lastChunk": last}
        await response.write(b"data: %b\n\n" % answer({"artifactUpdate": update}))
        append = True
    await response.write_eof(b"data: %b\n\n" % answer({"statusUpdate": {**ids, "status": COMPLETED}}))
    return response


if __name__ == "__main__":
    app = web.Application(client_max_size=2**24)
    app.add_routes([web.get("/{name}/.well-known/agent-card.json", card), web.post("/{name}/", send)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    print(f"Echo is up at http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr)
    loop = uvloop.new_event_loop()
    web.run_app(app, sock=listener, backlog=4096, access_log=None, print=None, shutdown_timeout=1, loop=loop)
