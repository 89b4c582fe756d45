"""A TCP server in the test's own loop, of which nothing outlives its block."""

import asyncio
from contextlib import asynccontextmanager, closing


@asynccontextmanager
async def listening(handle):
    """Yields the port. At the end, each `handle(reader, writer)` is cancelled and awaited, and its fault raised."""
    handlers, writers = [], []

    async def handled(reader, writer):
        with closing(writer):
            await handle(reader, writer)

    def accept(reader, writer):
        writers.append(writer)
        handlers.append(asyncio.create_task(handled(reader, writer)))

    try:
        with closing(await asyncio.start_server(accept, "127.0.0.1", 0)) as server:
            yield server.sockets[0].getsockname()[1]
    finally:
        for handler in handlers:
            handler.cancel()
        ends = await asyncio.gather(*handlers, return_exceptions=True)
        for writer in writers:
            writer.transport.abort()
    for end in ends:
        if isinstance(end, Exception):
            raise end
