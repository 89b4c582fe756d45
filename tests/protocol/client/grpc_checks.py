"""Run by test_grpc.py, with the Python that has gRPC: a team calls the A2A SDK's own gRPC server."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import grpc
from a2a.compat.v0_3 import a2a_v0_3_pb2_grpc
from a2a.compat.v0_3.grpc_handler import CompatGrpcHandler
from a2a.server.request_handlers import GrpcHandler
from a2a.types import ContentTypeNotSupportedError, a2a_pb2_grpc

from moot import Team
from tests.protocol.client.calling import call, outcome
from tests.protocol.client.sdk_agent import exercise, mirror, until
from tests.support.fake import Fake, Http
from tests.support.processes import MOOT


class Served(grpc.aio.ServerInterceptor):
    """`fake` serves the card. With `token` set, calls without it are refused."""

    def __init__(self, version, streaming, tls):
        self.agent, self.handler = mirror(streaming)
        self.version, self.tls, self.port, self.token, self.metadata = version, tls, 0, None, []

    async def intercept_service(self, continuation, details):
        async def refuse(_, context):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "no")

        self.metadata.append(given := dict(details.invocation_metadata))
        if self.token and given.get("authorization") != f"Bearer {self.token}":
            return grpc.unary_unary_rpc_method_handler(refuse)
        return await continuation(details)

    async def start(self):
        self.server = server = grpc.aio.server(interceptors=[self])
        if self.version == "1.0":
            a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(self.handler), server)
        else:
            a2a_v0_3_pb2_grpc.add_A2AServiceServicer_to_server(CompatGrpcHandler(self.handler), server)
        where = f"127.0.0.1:{self.port}"
        self.port = server.add_secure_port(where, self.tls) if self.tls else server.add_insecure_port(where)
        await server.start()


@asynccontextmanager
async def serving(version, *, streaming=True, tls=None, address="127.0.0.1:{}"):
    served = Served(version, streaming, tls)
    await served.start()
    interface = {"url": address.format(served.port), "protocolBinding": "GRPC", "protocolVersion": version}
    try:
        with Fake(streaming=streaming, card={"supportedInterfaces": [interface]}) as served.fake:
            yield served
    finally:
        await served.server.stop(0)
        await served.handler.aclose()


async def works_as_any_agent(version, streaming):
    async with serving(version, streaming=streaming) as served, Team(agents={"remote": served.fake.url}) as team:
        await exercise(team, served.agent)


async def is_found_despite_its_card(version):
    async with serving(version, address="[::]:{}") as served:
        served.fake.card["supportedInterfaces"][0]["protocolVersion"] = "0.3" if version == "1.0" else "1.0"
        assert (outcome(await call(served.fake)), served.agent.heard) == ("echo ping", ["ping"])


async def is_reattached_to_and_picked_up(version):
    async with serving(version) as served, Team(agents={"remote": served.fake.url}) as team:
        async for event in team.stream("wait", to="remote"):
            if event.type == "progress" and not served.agent.gate.is_set():
                await served.server.stop(0)
                await served.start()
                await until(lambda: len(served.metadata) >= 3)  # The message, a fetch and a subscription.
                served.agent.gate.set()
        assert (outcome(event.run), served.agent.heard) == ("echo wait", ["wait"])
        await served.server.stop(0)
        assert outcome(await team.ask("ping", to="remote")) == "unreachable"
        await served.start()
        assert outcome(await team.ask("ping", to="remote")) == "echo ping"


async def is_stopped_past_a_limit(version):
    limits = {"reply_bytes": 20_000}
    async with serving(version) as served, Team(agents={"remote": served.fake.url}, limits=limits) as team:
        assert outcome(await team.ask("flood", to="remote")) == "too_large"
        await until(lambda: served.agent.canceled)


async def is_sent_words_when_it_refuses_data(version):
    async with serving(version, streaming=False) as served, Team(agents={"remote": served.fake.url}) as team:
        send = served.handler.on_message_send

        async def text_only(request, context):
            if any(part.HasField("data") for part in request.message.parts):
                raise ContentTypeNotSupportedError
            return await send(request, context)

        served.handler.on_message_send = text_only
        run = await team.ask("ping", to="remote", data={"n": 1})
        assert (run.error, served.agent.heard) == (None, ['ping\n\n{"n": 1}']), run.error


async def gives_way_to_a_replica_when_busy(version, code):
    async with serving(version, streaming=False) as full, serving(version) as free:
        turned_away = []

        async def turn_away(request, context):
            turned_away.append(request)
            await context.abort(code, "full", (("retry-after", "7"),))

        async def intercept(continuation, details):
            return grpc.unary_unary_rpc_method_handler(turn_away)

        await full.server.stop(0)
        full.intercept_service = intercept
        await full.start()
        async with Team(agents={"remote": {"url": [full.fake.url, free.fake.url]}}) as team:
            assert [outcome(await team.ask("ping", to="remote")) for _ in range(2)] == ["echo ping"] * 2
        assert turned_away


async def gets_credentials_only_when_allowed(version):
    async with serving(version) as served:
        served.token, origin = "t1", f"http://127.0.0.1:{served.port}"
        keys = {"token": "t1", "headers": {"X-Api-Key": "k1"}}
        assert f"send_credentials_to: {origin}" in (await call(served.fake, **keys)).error.message
        assert not any({"authorization", "x-api-key"} & given.keys() for given in served.metadata)
        assert outcome(await call(served.fake, **keys, send_credentials_to=origin)) == "echo ping"
        assert served.metadata[-1]["x-api-key"] == "k1"
        tokens = iter(["revoked", "t1"])
        with Fake(intercept=lambda _: Http(200, {"access_token": next(tokens)})) as issuer:
            oauth = {"token_url": issuer.url, "client_id": "me", "client_secret": "secret"}
            assert outcome(await call(served.fake, oauth=oauth, send_credentials_to=origin)) == "echo ping"


async def outlasts_its_token(version):
    async def intercept(continuation, details):
        async def until_expiry(request, context):
            async for event in handler.unary_stream(request, context):
                yield event
                break
            served.token = "second"
            Path("token").write_text("second")
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "expired")

        handler = await Served.intercept_service(served, continuation, details)
        if served.token == "second":
            served.agent.gate.set()
            return handler
        return grpc.unary_stream_rpc_method_handler(
            until_expiry, handler.request_deserializer, handler.response_serializer
        )

    async with serving(version) as served:
        await served.server.stop(0)
        served.intercept_service, served.token = intercept, "first"
        await served.start()
        Path("token").write_text("first")
        keys = {"token": {"file": "token"}, "send_credentials_to": f"http://127.0.0.1:{served.port}"}
        assert (outcome(await call(served.fake, "wait", **keys)), served.agent.heard) == ("echo wait", ["wait"])


async def uses_tls_and_a_client_certificate(version):
    pem = {name: Path(name).read_bytes() for name in ("ca.pem", "server.pem")}
    tls = grpc.ssl_server_credentials([(pem["server.pem"], pem["server.pem"])], pem["ca.pem"], True)
    async with serving(version, tls=tls, address="https://127.0.0.1:{}") as served:
        files, origin = {"ca": "ca.pem", "cert": "client.pem"}, f"https://127.0.0.1:{served.port}"
        assert ((await call(served.fake, tls=files)).status, served.metadata) == ("failed", [])
        assert outcome(await call(served.fake, tls=files, send_credentials_to=origin)) == "echo ping"


async def answers_the_command_line(version):
    async with serving(version) as served:
        Path("moot.yaml").write_text(f"agents: {{remote: '{served.fake.url}'}}")
        pipe = asyncio.subprocess.PIPE
        moot = await asyncio.create_subprocess_exec(MOOT, "ask", "ping", "--to", "remote", stdout=pipe)
        assert ((await moot.communicate())[0], moot.returncode) == (b"echo ping\n", 0)


async def main(version):
    await works_as_any_agent(version, streaming=True)
    await works_as_any_agent(version, streaming=False)
    await is_found_despite_its_card(version)
    await is_reattached_to_and_picked_up(version)
    await is_stopped_past_a_limit(version)
    await is_sent_words_when_it_refuses_data(version)
    await gives_way_to_a_replica_when_busy(version, grpc.StatusCode.RESOURCE_EXHAUSTED)
    await gives_way_to_a_replica_when_busy(version, grpc.StatusCode.UNAVAILABLE)
    await gets_credentials_only_when_allowed(version)
    await outlasts_its_token(version)
    await uses_tls_and_a_client_certificate(version)
    await answers_the_command_line(version)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
