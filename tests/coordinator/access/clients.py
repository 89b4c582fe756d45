"""The same operations through each server, as one user. Each gives what the server said, or raises Refused with it."""

import uuid
from contextlib import asynccontextmanager

import httpx2
import lxml.html
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from moot.remote_team import connected
from moot_coordinator.team_client import Request, result_of
from moot_core.errors import Refusal
from tests.support.processes import PATIENCE


class Refused(Exception):
    pass


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def client(url, token=None, **options):
    headers = bearer(token) if token else {}
    return httpx2.AsyncClient(base_url=url, headers=headers, verify=False, trust_env=False, timeout=PATIENCE, **options)


class UserClient:
    def __init__(self, url, token):
        self.url, self.token = url, token


class Api(UserClient):
    @asynccontextmanager
    async def _server(self):
        try:
            async with connected(self.url, self.token) as server:
                yield server
        except Refusal as refusal:
            raise Refused(str(refusal)) from refusal

    async def start(self, text, to=None, thread=None, files=()):
        async with self._server() as server:
            return await server.start(Request(text, to, thread, files=files))

    async def outcome(self, run_id):
        async with self._server() as server:
            return await result_of(server.watch(run_id))

    async def run(self, text, to=None, thread=None, files=()):
        return await self.outcome(await self.start(text, to, thread, files))

    async def read(self, run_id):
        async with self._server() as server:
            return (await server.get(run_id)).model_dump_json()

    async def answer(self, run_id, text):
        async with self._server() as server:
            await server.answer(run_id, text)

    async def cancel(self, run_id):
        async with self._server() as server:
            await server.cancel(run_id)

    async def retry(self, run_id):
        async with self._server() as server:
            return await server.retry(run_id)

    async def listing(self):
        async with self._server() as server:
            return str(await server.runs(100))


class A2a(UserClient):
    retry = None

    async def call(self, method, **params):
        async with client(self.url, self.token) as http:
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            said = (await http.post("/", json=body, headers={"A2A-Version": "1.0"})).json()
        if "error" in said:
            raise Refused(said["error"]["message"])
        return said["result"]

    async def send(self, text, **fields):
        message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": [{"text": text}], **fields}
        return (await self.call("SendMessage", message=message))["task"]

    async def start(self, text, to=None, thread=None):
        return (await self.send(text, metadata={"to": to}, contextId=thread))["id"]

    async def read(self, run_id):
        return str(await self.call("GetTask", id=run_id))

    async def answer(self, run_id, text):
        await self.send(text, taskId=run_id)

    async def cancel(self, run_id):
        await self.call("CancelTask", id=run_id)

    async def listing(self):
        return str(await self.call("ListTasks"))


class Mcp(UserClient):
    mode = "auto"

    @asynccontextmanager
    async def session(self, **options):
        async with (
            client(self.url, self.token) as http,
            Client(streamable_http_client(f"{self.url}/mcp", http_client=http), mode=self.mode, **options) as mcp,
        ):
            yield mcp

    async def call(self, tool, person=None, **arguments):
        async with self.session(elicitation_callback=person) as mcp:
            result = await mcp.call_tool(tool, arguments)
        if result.is_error and "run_id" not in (result.structured_content or {}):
            raise Refused(result.content[0].text)
        return result.structured_content

    async def start(self, text, to=None, thread=None):
        return (await self.call("ask", request=text, to=to, thread=thread))["run_id"]

    async def read(self, run_id):
        return str(await self.call("get_run", run_id=run_id))

    async def answer(self, run_id, text):
        await self.call("answer", run_id=run_id, text=text)

    async def cancel(self, run_id):
        await self.call("cancel", run_id=run_id)

    async def retry(self, run_id):
        return (await self.call("retry", run_id=run_id))["run_id"]

    async def listing(self):
        return str(await self.call("list_runs"))


class OlderMcp(Mcp):
    mode = "legacy"


async def approving(context, params):
    return ElicitResult(action="accept", content={"approve": True})


class Console(UserClient):
    @asynccontextmanager
    async def browser(self):
        """Signed in with the form, so that only the cookie says who it is."""
        async with client(self.url) as http:
            http.headers["Origin"] = self.url
            assert (await http.post("/console/sign-in", data={"token": self.token})).status_code == 303
            yield http

    async def visit(self, path, **form):
        async with self.browser() as http:
            response = await (http.post(path, data=form) if form else http.get(path))
        if response.status_code >= 400:
            raise Refused(lxml.html.fromstring(response.text).find(".//main").text_content())
        return response.headers.get("location", "").rpartition("/")[2] or response.text

    async def start(self, text, to=None, thread=None):
        return await self.visit("/console/ask", text=text, to=to or "", thread=thread or "")

    async def read(self, run_id):
        return await self.visit(f"/console/runs/{run_id}")

    async def answer(self, run_id, text):
        await self.visit("/console/answer", run=run_id, text=text)

    async def cancel(self, run_id):
        await self.visit("/console/cancel", run=run_id)

    async def retry(self, run_id):
        return await self.visit("/console/retry", run=run_id)

    async def listing(self):
        return "".join([await self.visit(page) for page in ("/", "/console/runs", "/console/runs?q=r_")])


CLIENTS = [Api, A2a, Mcp, OlderMcp, Console]
