import ast
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from moot.lazy_packages import defer_init

# Its servers have a good certificate, one for another host, and one from an unknown authority.
TLS_REQUEST = """
import os, ssl
from moot.importing import import_aiohttp_without_authorities

environment = dict(os.environ)
import_aiohttp_without_authorities()
assert os.environ == environment

import aiohttp, trustme, uvloop
from aiohttp import web
from moot_core.http.network import Network
from moot_core.http.outgoing import Pool

async def main():
    authority = trustme.CA()
    authority.cert_pem.write_to_path(os.environ["SSL_CERT_FILE"])
    runner = web.AppRunner(web.Application())
    await runner.setup()
    for issuer, host in ((authority, "127.0.0.1"), (authority, "other.test"), (trustme.CA(), "127.0.0.1")):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert(host).configure_cert(context)
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
    async with Pool(rule=Network({})) as pool:
        for _, port in runner.addresses:
            try:
                async with pool.session.get(f"https://127.0.0.1:{port}") as response:
                    print(response.status)
            except aiohttp.ClientConnectorCertificateError:
                print("refused")
    await runner.cleanup()

uvloop.run(main())
"""


def test_the_system_s_authorities_are_read_at_the_first_connection(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    printed = subprocess.run([sys.executable, "-c", TLS_REQUEST], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["404", "refused", "refused"]


def test_a_deferred_package_gives_its_modules_at_once_and_its_names_when_asked(tmp_path, monkeypatch):
    (tmp_path / "gathered").mkdir()
    (tmp_path / "gathered/__init__.py").write_text("from gathered.heavy import NAME")
    (tmp_path / "gathered/heavy.py").write_text("NAME = 1")
    (tmp_path / "gathered/light.py").write_text("from gathered import other")
    (tmp_path / "gathered/other.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    defer_init("gathered")
    import_module("gathered.light")
    assert "gathered.heavy" not in sys.modules
    assert import_module("gathered").NAME == 1
    assert not hasattr(import_module("gathered"), "missing")


def test_threads_that_ask_a_deferred_package_at_once_all_get_its_name(tmp_path, monkeypatch):
    (tmp_path / "raced").mkdir()
    (tmp_path / "raced/__init__.py").write_text("from raced.slow import NAME")
    (tmp_path / "raced/slow.py").write_text("import time; time.sleep(0.2); NAME = 1")
    (tmp_path / "raced/other.py").write_text("NAME = 2")
    monkeypatch.syspath_prepend(tmp_path)
    defer_init("raced")
    raced = import_module("raced")
    assert raced.other.NAME == 2
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: raced.NAME, range(4))) == [1] * 4


def test_an_agent_loads_the_rest_of_the_a2a_sdk_only_if_its_own_code_uses_it(moot):
    moot.write(
        "mine.py",
        """
        import sys

        def loaded(job):
            before = {"sqlalchemy", "httpx", "a2a.server.tasks"} & set(sys.modules)
            from a2a.client import ClientFactory
            from a2a.server.request_handlers import DefaultRequestHandler
            return f"{before} {ClientFactory.__name__} {callable(DefaultRequestHandler)}"
        """,
    )
    moot.write("moot.yaml", "agents: {mine: {python: 'mine:loaded'}}")
    assert moot.run("ask", "hi").stdout == "set() ClientFactory True\n"


@pytest.mark.parametrize("file", ["__init__.py", "server/__init__.py"])
def test_the_deferred_files_of_the_mcp_sdk_only_gather_names(file):
    source = (Path(find_spec("mcp").origin).parent / file).read_text()
    others = [ast.unparse(node) for node in ast.parse(source).body if not isinstance(node, ast.ImportFrom)]
    assert [statement.split()[0] for statement in others] == ["__all__"]
