"""The pool of connections to PostgreSQL."""

import asyncio
from contextlib import suppress

import pytest

from moot_core.storage.postgres_pool import PostgresPool


@pytest.mark.slow
@pytest.mark.parametrize("statement", ["SELECT 1", "SELECT 1 / 0"])
async def test_a_cancel_that_the_driver_drops_still_ends_the_caller(postgres, statement):
    async def drops_a_cancel(connection):
        caller.cancel()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await connection.execute(statement)

    pool = PostgresPool(postgres.database(), "public")
    await pool.open()
    caller = asyncio.create_task(pool.run(drops_a_cancel))
    await asyncio.wait([caller])
    await pool.close()
    assert caller.cancelled()
