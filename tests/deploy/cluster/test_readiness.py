"""`/readyz` with a real database, and the compose file's nginx in front of coordinators that are not ready."""

import asyncio
import socket
from contextlib import asynccontextmanager, closing, suppress

import httpx
import pytest

from moot.compose.nginx import NGINX
from tests.deploy.cluster.coordinators import Cluster, ask, outcome, start
from tests.deploy.nginx import nginx_command
from tests.support.processes import Process, eventually, free_port, soon
from tests.support.sockets import listening

pytestmark = pytest.mark.slow

TOKEN = "a-token-that-the-probes-do-without"


class Link:
    """A way to the database that can hang, or refuse, until it is healed."""

    def __init__(self, port):
        self._port = port
        self._flowing = asyncio.Event()
        self._writers = []
        self.heal()

    def heal(self):
        self._refuses = False
        self._flowing.set()

    def hang(self):
        self._flowing.clear()

    def refuse(self):
        self._refuses = True
        for writer in self._writers:
            writer.close()

    async def carry(self, reader, writer):
        if self._refuses:
            return
        self._writers.append(writer)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers.append(far_writer)
        with closing(far_writer):
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _copy(self, reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                await self._flowing.wait()
                writer.write(data)


@asynccontextmanager
async def link_to(postgres, store):
    link = Link(postgres.port)
    async with listening(link.carry) as port:
        link.store = store.replace(f":{postgres.port}/", f":{port}/")
        yield link


def probe(server, path="/readyz"):
    response = httpx.get(server.url + path, trust_env=False)
    return response.status_code, response.json()


async def becomes(server, code, status):
    await soon(lambda: probe(server) == (code, {"status": status}), status)


def start_proxy(folder, coordinators):
    """Only the addresses are changed."""
    port = free_port()
    servers = NGINX.replace("listen 8700", f"listen 127.0.0.1:{port}")
    for number, coordinator in enumerate(coordinators, 1):
        servers = servers.replace(f"coordinator-{number}:8700 resolve", coordinator.url.removeprefix("http://"))
    proxy = Process(nginx_command(servers, folder))
    proxy.url = f"http://127.0.0.1:{port}"

    def is_listening():
        assert proxy.poll() is None, proxy.log
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    eventually(is_listening)
    return proxy


async def test_an_agent_is_unready_but_alive_while_its_database_hangs_or_refuses(moot, postgres):
    moot.write("moot.yaml", "agents: {greeter: {replies: [Hello]}}")
    async with link_to(postgres, postgres.database()) as link:
        env = {"MOOT_STORE": link.store, "MOOT_TOKEN": TOKEN}
        agent = await asyncio.to_thread(moot.serve, "agent", "greeter", env=env)
        for fail in (link.hang, link.refuse):
            fail()
            await becomes(agent, 503, "store_unreachable")
            assert probe(agent, "/healthz") == (200, {"status": "ok"})
            link.heal()
            await becomes(agent, 200, "ok")


async def test_the_proxy_sends_each_request_once_and_only_to_a_coordinator_that_is_ready(
    moot, postgres, worker, monkeypatch
):
    monkeypatch.setenv("MOOT_TOKEN", TOKEN)
    store = postgres.database()
    team = {"agents": {"w": worker.url}, "flows": {"main": "w"}}
    async with link_to(postgres, store) as link:
        clusters = [Cluster(moot, url, **team) for url in (link.store, store)]
        (cut_off,), (stopping,) = await asyncio.gather(
            *(asyncio.to_thread(cluster.add, 1, "--drain", 600) for cluster in clusters)
        )
        with closing(start_proxy(moot.folder, [cut_off, stopping])) as proxy:
            link.hang()
            await becomes(cut_off, 503, "store_unreachable")
            assert probe(cut_off, "/healthz") == (200, {"status": "ok"})
            for text in ("a", "b" * 50_000, "c"):
                assert (await ask(proxy, text, token=TOKEN)).answer == f"did {text}"

            held = await start(proxy, "hold", token=TOKEN)
            await soon(lambda: "hold" in worker.started)
            stopping.terminate()
            await becomes(stopping, 503, "draining")
            refused = httpx.post(proxy.url, json={}, trust_env=False)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert "No coordinator is ready" in refused.json()["error"]["message"]

            link.heal()
            await becomes(proxy, 200, "ok")
            for text in "def":
                assert (await ask(proxy, text, token=TOKEN)).answer == f"did {text}"
            worker.release()
            assert (await outcome(proxy, held, TOKEN)).answer == "did hold"
    assert [text[:4] for text in worker.started] == ["a", "bbbb", "c", "hold", "d", "e", "f"]
