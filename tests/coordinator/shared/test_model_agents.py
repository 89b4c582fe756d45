"""What a model agent reads of the shared state, and what its tools write."""

import pytest

from moot import Reply, Team
from tests.support.actors import asks, says
from tests.support.openai_server import call

pytestmark = pytest.mark.usefixtures("in_process")


def mock(*replies, **keys):
    return {"model": {"replies": list(replies)}, **keys}


async def test_instructions_are_filled_in_once_and_otherwise_stay_as_typed(model):
    model.script("ok")
    typed = "{{ input }} {% if x %} {{ shared.name | upper }} {a}"
    instructions = "For {{shared.name}}, {{ shared.user.tags }} {{ shared.on }}<{{ shared.unset }}>. " + typed
    shared = {"name": r"{{ shared.on }}{{ 7*7 }}\1", "user": {"tags": ["é"]}, "on": False}
    async with Team({"desk": {"instructions": instructions}}, model=model.spec) as team:
        await team.ask("go", shared=shared)
    assert model.seen[0].instructions == r'For {{ shared.on }}{{ 7*7 }}\1, ["é"] false<>. ' + typed


async def test_a_spawned_workers_instructions_are_not_filled_in(model):
    spawn = {"calls": [{"agent": "w", "instruction": "go", "instructions": "Say {{ shared.pin }}"}]}
    model.script(spawn, "no", '{"answer": "done"}')
    agents = {"boss": {"instructions": "PIN {{ shared.pin }}"}, "a": says("a")}
    async with Team(agents, {"main": {"supervise": ["a"], "by": "boss", "spawn": 1}}, model=model.spec) as team:
        assert (await team.ask("go", shared={"pin": 4711})).answer == "done"
    assert [seen.instructions.split("\n")[0] for seen in model.seen[:2]] == ["PIN 4711", "Say {{ shared.pin }}"]


@pytest.mark.parametrize(
    ("keys", "reused"),
    [
        ({}, [False, True, False]),
        ({"tools": [{"agent": "plain"}]}, [False, True, False]),
        ({"tools": [{"agent": "python"}]}, [False, False, False]),
        ({"tools": [{"agent": "flow"}]}, [False, False, False]),
        ({"hooks": {"before_model": lambda job, text: None}}, [False, False, False]),
    ],
)
async def test_the_cache_counts_just_what_it_can_read(keys, reused):
    desk = mock("1", "2", "3", instructions="For {{ shared.name }}", **keys)
    flows = {"main": {"call": "desk", "cache": 60}, "flow": "plain"}
    async with Team({"desk": desk, "plain": mock("p"), "python": says("p")}, flows) as team:
        runs = [await team.ask("go", shared={"name": name, "other": other}) for name, other in ("a1", "a2", "b1")]
    assert [run.steps[0].reused for run in runs] == reused


@pytest.mark.parametrize("tool", ["verify", "flow"])
async def test_what_a_tool_saves_shows_at_once_and_outlasts_a_replay(model, tool):
    model.script(call(tool, instruction="go"), "done")
    agents = {
        "desk": {"instructions": "<{{ shared.who }}|{{ shared.old }}>", "tools": [{"agent": tool}]},
        "verify": says(Reply("ok", save={"who": "Ada", "old": None})),
        "person": asks("Sure?"),
    }
    flows = {"flow": "verify", "main": {"sequence": ["desk", "person"], "output": "{{ shared.who }}"}}
    async with Team(agents, flows, model=model.spec) as team:
        run = await team.answer((await team.ask("go", shared={"old": 1})).run_id, "yes")
    assert [seen.instructions for seen in model.seen] == ["<|1>", "<Ada|>"]
    assert (run.answer, run.shared) == ("Ada", {"who": "Ada"})


async def test_hooks_read_all_of_it_and_may_save():
    def guard(job, text):
        return Reply(f"Blocked on {job.shared['plan']}.", save={"blocked": True})

    async with Team({"desk": mock("never", hooks={"before_model": guard})}) as team:
        run = await team.ask("go", shared={"plan": "basic"})
    assert (run.answer, run.shared) == ("Blocked on basic.", {"plan": "basic", "blocked": True})
