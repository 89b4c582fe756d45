"""A thread is one conversation: an agent is told the turns that it has not heard, and no more."""

import re

import pytest

from moot import Team
from tests.support.actors import actor, says

ECHO = {"command": ["cat"], "history": True}
OPENING = "Earlier in this conversation:\n\n"


def redactor():
    return actor(lambda job: re.sub(r"\d{4}", "####", job.text))


async def test_a_model_is_told_once_what_others_answered(team_of, model, either_store):
    model.script("Too risky.", "Use a queue.", "Agreed.")
    async with team_of(critic={"instructions": "Judge."}, planner=says("Poll it.", "Push it.")) as team:
        for text, to in [("Plan?", "planner"), ("And you?", "critic"), ("Why?", "critic"), ("Now?", "planner")]:
            await team.ask(text, to=to, thread="t")
        await team.ask("Well?", to="critic", thread="t")
    assert [seen.prompt for seen in model.seen_by("Judge.")] == [
        f"{OPENING}User: Plan?\n\nplanner: Poll it.\n\n---\n\nAnd you?",
        "Why?",
        f"{OPENING}User: Now?\n\nplanner: Push it.\n\n---\n\nWell?",
    ]


async def test_a_model_that_was_one_of_several_is_told_the_merged_answer(team_of, model):
    model.script("Mine.", "Theirs is better.")
    flows = {"both": {"parallel": ["critic", "planner"]}}
    async with team_of(flows, critic={"instructions": "Judge."}, planner=says("Poll it.")) as team:
        first = await team.ask("Plan?", to="both", thread="t")
        await team.ask("Compare.", to="critic", thread="t")
    assert f"The team: {first.answer}" in model.seen_by("Judge.")[1].prompt


@pytest.mark.parametrize(
    "flow",
    [
        {"sequence": ["redact", "critic"]},
        {"sequence": [{"call": "redact", "when": "'card' in input"}, "critic"]},
        {"call": "critic", "input": "{{ input | replace('4111', '####') }}"},
        {"call": "critic", "fresh": True},
        {"call": "critic", "cache": 60},
    ],
)
async def test_an_agent_that_is_not_given_the_request_in_the_thread_hears_nothing_more(team_of, model, flow):
    model.script("Fine.")
    agents = {"critic": {"instructions": "Judge."}, "redact": redactor(), "bank": says("Noted 4111.")}
    async with team_of({"safe": flow}, **agents) as team:
        await team.ask("My card is 4111", to="bank", thread="t")
        await team.ask("Nothing to hide", to="safe", thread="t")
    assert model.seen_by("Judge.")[0].said("user") == ["Nothing to hide"]


async def test_a_turn_that_was_redacted_for_an_agent_is_not_told_to_it_later(team_of, model):
    model.script("Fine.", "Hello.")
    flows = {"safe": {"sequence": ["redact", "critic"]}}
    async with team_of(flows, critic={"instructions": "Judge."}, redact=redactor()) as team:
        await team.ask("My card is 4111", to="safe", thread="t")
        await team.ask("Hi", to="critic", thread="t")
    assert model.seen_by("Judge.")[1].said("user") == ["My card is ####", "Hi"]


async def test_history_gives_a_remote_agent_every_turn_and_is_off_by_default(worker):
    async with Team({"told": {"url": worker.url, "history": True}, "plain": worker.url}) as team:
        for text, to in [("One", "told"), ("Two", "plain"), ("Three", "told")]:
            await team.ask(text, to=to, thread="t")
        await team.ask("Four", to="told", thread="other")
    whole = f"{OPENING}User: One\n\nYou: did One\n\nUser: Two\n\nplain: did Two\n\n---\n\nThree"
    assert worker.started == ["One", "Two", whole, "Four"]


async def test_history_gives_a_command_agent_all_of_a_converse():
    async with Team(
        {"other": says("a", "b"), "echo": ECHO}, {"talk": {"converse": ["other", "echo"], "max": 4}}
    ) as team:
        run = await team.ask("Go", to="talk")
    first = "user: Go\n\nother: a"
    assert run.answer == f"{first}\n\necho: {first}\n\nother: b"


async def test_the_oldest_turns_are_left_out_of_a_long_conversation():
    agents = {"talker": actor(lambda job: job.text + "é" * 30_000), "echo": ECHO | {"command": ["echo", "{input}"]}}
    async with Team(agents) as team:
        for number in range(4):
            await team.ask(f"turn {number}", to="talker", thread="t")
        run = await team.ask("Sum up", to="echo", thread="t")
    assert run.answer.startswith(f"{OPENING}(Earlier turns are left out.)\n\nUser: turn 2\n")
    assert run.answer.endswith("é…\n\n---\n\nSum up")


async def test_an_agent_whose_reply_a_retry_reused_is_told_that_turn(tmp_path):
    flaky = {"command": ["cat", str(tmp_path / "reply")]}
    async with Team({"echo": ECHO, "flaky": flaky}, {"both": {"sequence": ["echo", "flaky"]}}) as team:
        failed = await team.ask("One", to="both", thread="t")
        (tmp_path / "reply").write_text("Better")
        await team.retry(failed.run_id)
        run = await team.ask("Two", to="echo", thread="t")
    assert run.answer.startswith(f"{OPENING}User: One\n")
    assert run.answer.endswith("Better\n\n---\n\nTwo")


@pytest.mark.parametrize(
    "step",
    [
        {"parallel": ["bank"], "merge": "judge"},
        {"route": ["bank", "redact"], "by": "judge"},
        {"supervise": ["bank"], "by": "judge"},
        {"handoff": ["passer", "judge"]},
    ],
    ids=lambda step: next(iter(step)),
)
async def test_a_deciding_agent_has_the_history_only_with_the_request_itself(step):
    judge = says({"agents": ["bank"], "answer": "Fine."})
    agents = {"judge": judge, "redact": redactor(), "bank": says("Noted."), "passer": says({"handoff": "judge"})}
    async with Team(agents, {"plain": step, "safe": {"sequence": ["redact", step]}}) as team:
        for flow in ("plain", "safe"):
            await team.ask("My card is 4111", to="bank", thread=flow)
            await team.ask("Go on", to=flow, thread=flow)
    assert "4111" in judge.jobs[0].text
    assert "4111" not in f"{judge.jobs[-1].text} {judge.jobs[-1].data}"


async def test_the_first_holder_of_a_handoff_is_told_what_others_answered(team_of, model):
    model.script("Too risky.")
    flows = {"desk": {"handoff": ["critic"]}}
    async with team_of(flows, critic={"instructions": "Judge."}, planner=says("Poll it.")) as team:
        await team.ask("Plan?", to="planner", thread="t")
        await team.ask("And you?", to="desk", thread="t")
    assert model.seen_by("Judge.")[0].prompt.startswith(f"{OPENING}User: Plan?\n\nplanner: Poll it.")
