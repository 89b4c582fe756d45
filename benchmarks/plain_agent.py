"""An A2A agent that is not Moot's: it drops no duplicates, and can be made to misbehave. It costs little CPU."""

import asyncio
import json
import secrets
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import web


class PlainAgent:
    """Replies `done TEXT` after `seconds`. A text that starts with `fail`, `hang` or `cut` gets that instead.

    A `cut` stream breaks once the task is named, and a `drop` one before; the work goes on in both.
    """

    def __init__(self, seconds: float = 0.0, padding: int = 0) -> None:
        self.calls: Counter[str] = Counter()
        self.hanging: set[str] = set()
        self._seconds = seconds
        self._padding = "." * padding
        self._tasks: dict[str, tuple[str, float]] = {}
        self._url = ""

    @asynccontextmanager
    async def served(self) -> AsyncIterator[str]:
        app = web.Application(client_max_size=2**30)
        app.add_routes([web.get("/.well-known/agent-card.json", self._card), web.post("/", self._call)])
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
        self._url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self._url
        finally:
            await runner.cleanup()

    async def _card(self, request: web.Request) -> web.Response:
        interface = {"url": self._url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        return web.json_response(
            {"name": "plain", "capabilities": {"streaming": True}, "supportedInterfaces": [interface]}
        )

    def _task(self, task_id: str) -> dict[str, Any]:
        text, done_at = self._tasks[task_id]
        if task_id in self.hanging or asyncio.get_running_loop().time() < done_at - 0.002:
            return {"id": task_id, "status": {"state": "TASK_STATE_WORKING"}}
        if text.startswith(("fail", "hang")):
            return {"id": task_id, "status": {"state": "TASK_STATE_FAILED"}}
        artifact = {"artifactId": "a", "parts": [{"text": f"done {text}{self._padding}"}]}
        return {"id": task_id, "status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [artifact]}

    async def _call(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        params, loop = body["params"], asyncio.get_running_loop()
        if body["method"] == "CancelTask":
            self.hanging.discard(params["id"])
        if body["method"] in ("GetTask", "CancelTask"):
            return web.json_response({"jsonrpc": "2.0", "id": body["id"], "result": self._task(params["id"])})
        text, task_id = "", params.get("id") or secrets.token_hex(8)
        if "message" in params:
            text = params["message"]["parts"][0]["text"]
            self.calls[text] += 1
            self._tasks[task_id] = (text, loop.time() + self._seconds)
            self.hanging |= {task_id} if text.startswith("hang") else set()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):
            await response.prepare(request)
            if not text.startswith("drop"):
                await response.write(
                    self._event(body["id"], {"id": task_id, "status": {"state": "TASK_STATE_WORKING"}})
                )
            if text.startswith(("cut", "drop")) and request.transport:
                request.transport.close()
                return response
            await asyncio.sleep(3600 if task_id in self.hanging else self._tasks[task_id][1] - loop.time())
            await response.write(self._event(body["id"], self._task(task_id)))
        return response

    @staticmethod
    def _event(request_id: object, task: dict[str, Any]) -> bytes:
        return f"data: {json.dumps({'jsonrpc': '2.0', 'id': request_id, 'result': {'task': task}})}\n\n".encode()
