"""`moot up` behind the nginx configuration of docs/deployment.md: TLS, a name of its own, and a path prefix."""

import os
import re
import socket
import ssl
import uuid
from dataclasses import dataclass
from pathlib import Path

import httpx
import httpx2
import pytest
import trustme
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from moot import Team
from tests.deploy.nginx import nginx_command, servers_in_the_manual
from tests.support.processes import PATIENCE, Moot, Process, eventually, free_port
from tests.support.programs import program

pytestmark = pytest.mark.slow

NAME, TOKEN = "moot.test", "for-callers"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
AGENTS = '''
    import time
    from moot import Question

    def hold(job):
        """Says its first words, and the rest once a file has the request's name."""
        job.channel.chunk("First words, ")
        while not (job.workspace / job.text).exists():
            job.progress("Still thinking")
            time.sleep(0.05)
        return "First words, last words"

    def refund(job):
        """Refunds an order."""
        if job.answer is None:
            return Question("Which order?")
        return f"Refunded {job.answer} with {sum(len(file.read()) for file in job.files)} bytes"
'''


@dataclass
class Proxied:
    url: str
    folder: Path

    def __post_init__(self):
        self.ca = self.folder / "ca.pem"
        self.tls = ssl.create_default_context(cafile=self.ca)
        self.by_number = self.url.replace(NAME, "127.0.0.1")  # For other processes, which cannot look the name up.

    def release(self, job):
        (self.folder / job).touch()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    program("nginx")
    moot, authority = Moot(folder := tmp_path_factory.mktemp("proxied")), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert(NAME, "127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / f"{NAME}.pem")
    certificate.private_key_pem.write_to_path(folder / f"{NAME}.key")
    moot.write("desk.py", AGENTS)
    moot.write(
        "moot.yaml", "agents: {hold: {python: 'desk:hold'}, refund: {python: 'desk:refund'}}\nflows: {main: hold}"
    )
    port = free_port()
    url = f"https://{NAME}:{port}/moot"
    try:
        up = moot.serve("up", env={"MOOT_HOME": str(folder / "home"), "MOOT_TOKEN": TOKEN, "MOOT_PUBLIC_URL": url})
        servers = servers_in_the_manual()
        ours = {"443": f"127.0.0.1:{port}", "example.com": NAME, "/etc/ssl": folder, "http://127.0.0.1:8700": up.url}
        servers = re.sub("|".join(map(re.escape, ours)), lambda found: str(ours[found[0]]), servers)
        nginx = Process(nginx_command(servers, folder))
        try:
            eventually(lambda: nginx.poll() is not None or (folder / "pid").exists(), "nginx")
            assert nginx.poll() is None, nginx.log
            yield Proxied(url, folder)
        finally:
            nginx.close()
    finally:
        moot.close()


@pytest.fixture(autouse=True)
def name_leads_to_loopback(monkeypatch):
    look_up = socket.getaddrinfo

    def with_name(host, *rest, **options):
        return look_up("127.0.0.1" if host in (NAME, NAME.encode()) else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", with_name)


@pytest.fixture
def http(site):
    with httpx.Client(verify=site.tls, trust_env=False, timeout=PATIENCE) as client:
        yield client


@pytest.fixture
def job():
    return uuid.uuid4().hex


def test_the_card_is_public_and_advertises_the_proxy(site, http):
    card = http.get(f"{site.url}/.well-known/agent-card.json").json()
    assert {interface["url"] for interface in card["supportedInterfaces"]} == {card["url"]} == {site.url}
    assert [http.post(site.url + path, json={}).status_code for path in ("", "/", "/mcp", "/api/runs")] == [401] * 4


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
def test_an_a2a_stream_gives_its_chunks_before_it_ends(site, http, job, binding):
    request = {"message": {"messageId": job, "role": "ROLE_USER", "parts": [{"text": job}]}}
    rpc = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage", "params": request}
    url, body = (site.url, rpc) if binding == "JSONRPC" else (f"{site.url}/message:stream", request)
    headers = BEARER | {"A2A-Version": "1.0", "A2A-Extensions": "urn:moot:drafts:1"}
    with http.stream("POST", url, json=body, headers=headers) as response:
        assert response.status_code == 200
        lines = response.iter_lines()
        assert "last words" not in next(line for line in lines if "First words" in line)
        site.release(job)
        rest = "".join(lines)
    assert "last words" in rest and "TASK_STATE_COMPLETED" in rest


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_mcp_reports_progress_and_answers(site, job, mode, version):
    async def on_progress(progress, total, message):
        if "Still thinking" in message:
            site.release(job)

    async with (
        httpx2.AsyncClient(verify=site.tls, headers=BEARER, trust_env=False, timeout=PATIENCE) as http,
        Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as client,
    ):
        assert client.protocol_version == version
        result = await client.call_tool("ask", {"request": job}, progress_callback=on_progress)
    assert result.structured_content["answer"] == "First words, last words"


def test_the_command_line_asks_with_a_large_file_and_answers(site, moot):
    server, env = ("--server", site.by_number), {"MOOT_TOKEN": TOKEN, "SSL_CERT_FILE": str(site.ca)}
    (file := moot.folder / "receipt.bin").write_bytes(os.urandom(3_000_000))
    run = moot.json("ask", "My money", "--to", "refund", "--file", file, *server, env=env, code=3)
    run = moot.json("answer", run["run_id"], "A-17", *server, env=env)
    assert run["answer"] == "Refunded A-17 with 3000000 bytes"


async def test_another_team_calls_it_as_an_agent(site, job):
    site.release(job)
    async with Team(agents={"desk": {"url": site.url, "token": TOKEN, "tls": {"ca": site.ca}}}) as team:
        assert (await team.ask(job, to="desk")).answer == "First words, last words"


@pytest.mark.parametrize("slash", ["", "/"])
@pytest.mark.sample("")
async def test_the_console_signs_in_follows_links_sends_forms_and_stays_live(site, job, slash):
    from playwright.async_api import async_playwright  # Slow to import, and most runs of the suite skip this test.

    only_the_proxy = f"--host-resolver-rules=MAP {NAME} 127.0.0.1, MAP * ~NOTFOUND"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=[only_the_proxy])
        page, responses = await browser.new_page(ignore_https_errors=True), []
        page.on("response", responses.append)

        await page.goto(site.url + slash)
        await page.fill("#token", TOKEN)
        await page.keyboard.press("Enter")
        await page.fill("#ask textarea", job)
        await page.get_by_role("button", name="Ask").click()
        await page.get_by_text("Still thinking").wait_for()  # Only the stream of events carries this.
        site.release(job)
        await page.locator("#answer").get_by_text("last words").wait_for()
        (cookie,) = await page.context.cookies()
        assert (cookie["path"], cookie["secure"]) == ("/moot", True)

        for link, path in [("Runs", "/console/runs"), ("Inbox", "/console/inbox"), ("Agents", "/console/agents")]:
            await page.get_by_role("navigation", name="Console").get_by_role("link", name=link).click()
            await page.wait_for_url(site.url + path)
        await page.get_by_role("link", name="Ask", exact=True).click()
        await page.fill("#ask textarea", "My money")
        await page.select_option("select[name=to]", "refund")
        await page.get_by_role("button", name="Ask").click()
        await page.fill(".question textarea", "A-17")
        await page.keyboard.press("Control+Enter")
        await page.locator("#answer").get_by_text("Refunded A-17").wait_for()
        refused = [(response.url, response.status) for response in responses if response.status >= 400]
        signed_in = len(responses)
        await page.get_by_role("button", name="Sign out").click()
        await page.wait_for_selector("#token")
        await browser.close()

    assert all(response.url.startswith(site.url) for response in responses)
    assert refused == [(site.url + slash, 401)]
    # The page that is left may still refresh itself, and be refused too.
    assert {response.status for response in responses[signed_in:] if response.status >= 400} == {401}
