"""Run by checks.py, with the Python that has gRPC. The world's raw relay leads to the port given."""

import asyncio
import os
import sys
from pathlib import Path

import grpc

from tests.protocol.client.calling import call, outcome
from tests.protocol.client.grpc_checks import Served
from tests.support.fake import Fake


async def main(port, certificate):
    pem = Path(certificate).read_bytes()
    served = Served("1.0", True, grpc.ssl_server_credentials([(pem, pem)]))
    served.port = int(port)
    await served.start()
    interface = {"url": "https://api.corp.test:9000", "protocolBinding": "GRPC", "protocolVersion": "1.0"}
    with Fake(card={"supportedInterfaces": [interface]}) as fake:
        run = await call(fake)
        assert outcome(run) == "echo ping", run.error
        assert "proxy-authorization" not in served.metadata[0]
        os.environ["HTTPS_PROXY"] = "proxy.corp.test:3128"
        run = await call(fake)
        assert "proxy.corp.test:3128 (HTTPS_PROXY) wants a password" in run.error.message, run.error
    assert served.agent.heard == ["ping"]
    await served.server.stop(0)
    await served.handler.aclose()


asyncio.run(main(*sys.argv[1:]))
