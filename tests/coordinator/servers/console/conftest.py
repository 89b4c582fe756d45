import pytest

from tests.support.consoles import consoles


@pytest.fixture
async def serve(tmp_path):
    async with consoles(tmp_path) as start:
        yield start
