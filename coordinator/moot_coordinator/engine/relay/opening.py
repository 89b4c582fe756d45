"""Running both sides of the relay."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from moot_coordinator.engine.relay.receiver import Receiver
from moot_coordinator.engine.relay.sender import Sender
from moot_core.background import Background
from moot_core.errors import StoreError

_CLOSING_SECONDS = 1.0


@asynccontextmanager
async def relaying(sender: Sender, receiver: Receiver) -> AsyncIterator[None]:
    background = Background()
    background.start(sender.send_for_ever())
    background.start(receiver.receive_for_ever())
    background.start(receiver.sweep_for_ever())
    try:
        yield
    finally:
        await background.close()
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                await sender.flush()
                await receiver.close()
