"""Two namespaces joined by a cable. This process is in one. The other has tinyproxy and the servers."""

import asyncio
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

import trustme
from aiohttp import web

from tests.support.processes import eventually

PROXY, PUBLIC, PRIVATE = "10.9.0.2", "11.0.0.1", "10.7.0.1"
PASSWORD = "p4ss-w0rd"
PROXY_URL = f"http://moot:{PASSWORD}@proxy.corp.test:3128"
TLS_RELAY, RAW_RELAY, TLS_PROXY = 8443, 9000, 3129
_NEAR_HOSTS = f"""127.0.0.1 localhost
{PROXY} proxy.corp.test
{PUBLIC} www.site.test rebound.site.test blocked.site.test
{PRIVATE} wiki.corp.test
"""
_FAR_HOSTS = f"""{PROXY} proxy.corp.test
{PUBLIC} www.site.test blocked.site.test
{PRIVATE} wiki.corp.test api.corp.test rebound.site.test
"""
_LISTENERS = [(host, port) for host in (PUBLIC, PRIVATE) for port in (80, 443)]
_LISTENERS += [(PRIVATE, TLS_RELAY), (PRIVATE, RAW_RELAY), (PROXY, TLS_PROXY)]
_FAR = f"""
import socket, subprocess, sys
parent = socket.socket(fileno=0)
subprocess.run(["mount", "--bind", sys.argv[1], "/etc/hosts"], check=True)
subprocess.run(["ip", "-batch", "-"], text=True, check=True, input=f'''link set lo up
link add name far type veth peer name near netns {{sys.argv[2]}}
addr add {PROXY}/24 dev far
link set far up
addr add {PUBLIC}/32 dev lo
addr add {PRIVATE}/32 dev lo
''')
listeners = [socket.create_server(address) for address in {_LISTENERS}]
socket.send_fds(parent, [b"."], [each.fileno() for each in listeners])
parent.recv(1)
"""


@dataclass
class Seen:
    address: str
    path: str
    headers: dict


class World(ExitStack):
    """The relays lead from api.corp.test to the port `behind`, on this side's loopback."""

    def __init__(self, folder):
        super().__init__()
        assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
        self.folder, self.seen, self.behind = folder, [], None
        self.documents = {}  # The JSON that every site gives, by path.
        self.ca, self.certificate = folder / "ca.pem", folder / "server.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca)
        issued = authority.issue_cert("*.corp.test", "*.site.test")
        issued.private_key_and_cert_chain_pem.write_to_path(self.certificate)
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        issued.configure_cert(self._tls)

    def open(self, pid):
        (self.folder / "near").write_text(_NEAR_HOSTS)
        (self.folder / "far").write_text(_FAR_HOSTS)
        subprocess.run(["mount", "--bind", self.folder / "near", "/etc/hosts"], check=True)
        lifeline, theirs = socket.socketpair()
        with theirs:
            argv = ["unshare", "--net", "--mount", sys.executable, "-c", _FAR, self.folder / "far", str(pid)]
            far = self.enter_context(subprocess.Popen(argv, stdin=theirs))
        _, listeners, *_ = socket.recv_fds(self.enter_context(lifeline), 1, len(_LISTENERS))
        cable = "link set lo up\naddr add 10.9.0.1/24 dev near\nlink set near up\n"
        subprocess.run(["ip", "-batch", "-"], input=cable, text=True, check=True)
        self._start_proxy(far.pid)
        self._start_servers([socket.socket(fileno=each) for each in listeners])

    def _start_proxy(self, pid):
        (self.folder / "filter").write_text("^blocked\\.\n")
        settings = f'Port 3128\nListen {PROXY}\nBasicAuth moot {PASSWORD}\nFilter "{self.folder}/filter"\n'
        (self.folder / "tinyproxy.conf").write_text(settings)
        argv = ["nsenter", f"--target={pid}", "--net", "--mount", "tinyproxy", "-d", "-c"]
        proxy = self.enter_context(subprocess.Popen([*argv, self.folder / "tinyproxy.conf"], stdout=subprocess.DEVNULL))
        self.callback(proxy.kill)

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex((PROXY, 3128)) == 0

        eventually(listens, "tinyproxy")

    def _start_servers(self, listeners):
        loop, stop = asyncio.new_event_loop(), asyncio.Event()

        def run():
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(self._serve(listeners, stop))

        thread = threading.Thread(target=run)
        thread.start()
        self.callback(thread.join)
        self.callback(loop.call_soon_threadsafe, stop.set)

    async def _serve(self, listeners, stop):
        *sites, tls_relay, raw_relay, tls_proxy = listeners
        runner = web.ServerRunner(web.Server(self._answer), shutdown_timeout=0.1)
        await runner.setup()
        for site in sites:
            await web.SockSite(runner, site, ssl_context=self._tls if site.getsockname()[1] == 443 else None).start()
        relays = [
            await asyncio.start_server(_relay(lambda: ("127.0.0.1", self.behind)), sock=tls_relay, ssl=self._tls),
            await asyncio.start_server(_relay(lambda: ("127.0.0.1", self.behind)), sock=raw_relay),
            await asyncio.start_server(_relay(lambda: (PROXY, 3128)), sock=tls_proxy, ssl=self._tls),
        ]
        await stop.wait()
        for relay in relays:
            relay.close()
        await runner.cleanup()

    async def _answer(self, request):
        await request.read()
        self.seen.append(Seen(request.transport.get_extra_info("sockname")[0], request.path, dict(request.headers)))
        if "to" in request.query:
            return web.Response(status=307, headers={"Location": request.query["to"]})
        if request.path in self.documents:
            return web.json_response(self.documents[request.path])
        if request.path == "/halfway":
            request.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{")
        if request.path in ("/halfway", "/hang-up"):
            request.transport.close()
        if request.path.startswith("/refusing"):
            return web.json_response({"error": {"message": "No."}}, status=400)
        if request.path == "/cut":
            request.transport.write(b"HTTP/1.1 200 OK\r\n")  # tinyproxy answers 503 in its place.
            request.transport.close()
        return web.Response(text=f"hello from {request.host}", status=int(request.query.get("status", 200)))


def _relay(destination):
    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        with closing(writer), suppress(asyncio.CancelledError):
            onward_reader, onward_writer = await asyncio.open_connection(*destination())
            await asyncio.gather(copy(reader, onward_writer), copy(onward_reader, writer))

    return relay
