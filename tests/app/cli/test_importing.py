import ast
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from moot.cli.lazy_packages import defer_init

# Its servers have a good certificate, one for another host, and one from an unknown authority.
TLS_REQUEST = """
import os, ssl
from moot.cli.importing import import_aiohttp_without_authorities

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


@pytest.mark.parametrize("file", ["__init__.py", "server/__init__.py"])
def test_the_deferred_files_of_the_mcp_sdk_only_gather_names(file):
    source = (Path(find_spec("mcp").origin).parent / file).read_text()
    others = [ast.unparse(node) for node in ast.parse(source).body if not isinstance(node, ast.ImportFrom)]
    assert [statement.split()[0] for statement in others] == ["__all__"]
