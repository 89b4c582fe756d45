import pytest

from tests.server.doors import Worker, served


@pytest.fixture
def worker():
    return Worker()


@pytest.fixture(params=["agent", "team"])
def serve(request, worker, tmp_path):
    """Each use is a start of the same agent or team, on the same store."""
    return lambda **options: served(request.param, {"worker": worker.work}, tmp_path, **options)


@pytest.fixture
async def door(serve):
    async with serve() as door:
        yield door
