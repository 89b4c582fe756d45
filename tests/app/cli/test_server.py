"""`--server` and `Team.connect`, against a running `moot up`."""

import pytest

from moot import Refusal, Team
from tests.support.processes import eventually

pytestmark = pytest.mark.usefixtures("either_store")

TOKEN = {"MOOT_TOKEN": "a-long-secret"}


@pytest.fixture
def url(moot, worker):
    moot.write("team/moot.yaml", f"agents: {{w: '{worker.url}'}}\nflows: {{gate: {{approve: 'Go on?'}}}}")
    return moot.serve("up", "--team", "team/moot.yaml", env=TOKEN).url


@pytest.mark.slow
@pytest.mark.sample("postgres")
def test_queued_runs_of_a_thread_go_one_at_a_time_in_order(moot, worker, url):
    def on_server(*arguments, **options):
        return moot.json(*arguments, "--server", url, env=TOKEN, **options)

    runs = [on_server("ask", text, "--thread", "t", "--no-wait") for text in ("hold 1", "2", "3")]
    assert [run["status"] for run in runs] == ["working"] * 3
    assert on_server("cancel", runs[1]["run_id"])["status"] == "canceled"
    assert worker.started == ["hold 1"]
    worker.release()
    eventually(lambda: len(worker.started) == 2)
    assert on_server("resume", runs[2]["run_id"])["answer"] == "did 3"
    assert worker.started == ["hold 1", "3"]
    assert [run["status"] for run in on_server("runs")] == ["completed", "canceled", "completed"]
    assert " canceled " in moot.run("runs", "--server", url, env=TOKEN).stdout
    assert "Set MOOT_TOKEN" in moot.run("runs", "--server", url, code=1).stderr


async def test_a_connected_team_has_the_same_verbs(url):
    async with Team.connect(url, token=TOKEN["MOOT_TOKEN"]) as team:
        events = [event async for event in team.stream("x")]
        assert [event.type for event in events] == ["started", "routed", "calling", "replied", "ended"]
        assert events[-1].run.answer == "did x"

        asked = await team.ask("y", to="gate")
        rejected = await team.answer(asked.run_id, "no")
        assert rejected.error.code == "rejected"
        again = await team.retry(rejected.run_id)
        assert (again.status, again.retry_of) == ("input_required", rejected.run_id)
        assert (await team.cancel(again.run_id)).status == "canceled"
        with pytest.raises(Refusal, match="No run has the id"):
            await team.get("r_absent")
