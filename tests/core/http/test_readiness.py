"""What polling for readiness costs the store."""

import asyncio

from moot_core.errors import StoreError
from moot_core.http.readiness import open_readiness


async def test_all_who_ask_share_one_ping_even_if_it_hangs():
    pings, answered = [], asyncio.Event()

    async def ping():
        pings.append("ping")
        await answered.wait()

    async with open_readiness(ping, lambda: False) as readiness:
        for _ in range(3):
            assert set(await asyncio.gather(*(readiness.status() for _ in range(100)))) == {"store_unreachable"}
        assert pings == ["ping"]
        answered.set()
        await asyncio.sleep(0)
        assert await readiness.status() == "ok"


async def test_a_store_that_refuses_is_unreachable():
    async def ping():
        raise StoreError("The database at db.internal refused.")

    async with open_readiness(ping, lambda: False) as readiness:
        assert await readiness.status() == "store_unreachable"
