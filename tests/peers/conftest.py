import json
from types import SimpleNamespace

import pytest

from moot import File, Question, Reply
from tests.support.peers import Peer
from tests.support.processes import Moot
from tests.support.served import Worker, served

pytest.register_assert_rewrite("tests.peers.coding_agent_cases")


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    return lambda name: Peer(name, tmp_path_factory.mktemp("peer"))


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """One of Moot's agents, at `agent`, and a team of that agent alone, at `team` and in `team_file`."""
    worker, moot = Worker(), Moot(tmp_path_factory.mktemp("team"))

    async def odd_jobs(job):
        """Does odd jobs."""
        if job.text == "order":
            return Question("Which order?") if job.answer is None else f"refunded {job.answer}"
        if job.text == "file":
            return Reply("see file", files=[File.of("a.bin", b"\x00\xff\x10")])
        job.progress("thinking")
        return await worker.work(job)

    with served(odd_jobs) as url:
        team_file = moot.write("moot.yaml", json.dumps({"agents": {"odd": url}, "flows": {"main": "odd"}}))
        try:
            team = moot.serve("up", env={"MOOT_HOME": str(moot.folder / "home")})
            yield SimpleNamespace(agent=url, team=team.url, team_file=team_file, worker=worker)
        finally:
            moot.close()
