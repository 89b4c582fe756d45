"""Questions for people, and threads."""

import asyncio
from urllib.parse import urlsplit

import pytest

from moot import PythonAgent, Question, Refusal, Team
from moot.launch.hosting import hosted
from moot_agents.kinds.base import AgentContext
from moot_core import Limits
from moot_core.http.address import Address
from tests.protocol.server.servers import served
from tests.support.processes import soon

pytestmark = pytest.mark.usefixtures("either_store")


def asker(question):
    return lambda job: Question(question) if job.answer is None else f"{job.text}: {job.answer}"


async def test_several_questions_are_answered_by_id_across_restarts():
    def team():
        return Team({"colour": asker("Colour?"), "size": asker("Size?")}, {"main": {"parallel": ["colour", "size"]}})

    async with team() as first:
        run = await first.ask("hat")
        ids = {question.agent: question.id for question in run.questions}
        assert [step.status for step in run.steps] == ["input_required"] * 2
        with pytest.raises(Refusal, match=f"(?s)Several questions.*{ids['size']}"):
            await first.answer(run.run_id, "red")
    async with team() as second:
        run = await second.answer(run.run_id, "large", ids["size"])
        assert (run.status, [question.text for question in run.questions]) == ("input_required", ["Colour?"])
        with pytest.raises(Refusal, match="already answered at"):
            await second.answer(run.run_id, "small", ids["size"])
        run = await second.answer(run.run_id, "red")
    assert (run.answer, run.usage.calls) == ("## colour\n\nhat: red\n\n## size\n\nhat: large", 2)


async def test_a_question_can_be_answered_from_elsewhere_while_a_sibling_works(worker):
    flows = {"main": {"parallel": ["w", {"sequence": [{"approve": "Go?"}, {"call": "w", "input": "after"}]}]}}
    async with Team({"w": worker.url}, flows) as owner, Team({"w": worker.url}, flows) as other:
        async for event in owner.stream("hold"):
            if event.type == "question":
                assert (await other.get(event.run_id)).status == "working"
                answering = asyncio.create_task(other.answer(event.run_id, "Yes"))
                await soon(lambda: "after" in worker.started)
                worker.release()
        assert event.run == await answering
    assert (event.run.status, sorted(worker.started)) == ("completed", ["after", "hold"])


async def test_of_answers_given_at_once_only_one_is_taken():
    heard = []

    def agent(job):
        heard.append(job.answer)
        return job.answer or Question("Well?")

    async with Team({"a": agent}) as one, Team({"a": agent}) as two:
        run = await one.ask("x")
        answers = (team.answer(run.run_id, str(number)) for number, team in enumerate([one, two] * 3))
        results = await asyncio.gather(*answers, return_exceptions=True)
    (taken,) = (result for result in results if not isinstance(result, Refusal))
    assert heard == [None, taken.answer]


async def test_waiting_for_a_person_counts_toward_no_timeout(worker):
    agents = {"a": {"python": asker("Well?"), "timeout": 2}, "w": worker.url}
    flows = {"main": {"parallel": [{"sequence": ["a"], "timeout": 2}, "w"], "need": "all"}}
    async with Team(agents, flows) as team:
        await team.ask("warm up", to="a")
        async for event in team.stream("hold"):
            if event.type == "question":
                await asyncio.sleep(2.2)
                worker.release()
        assert (await team.answer(event.run_id, "fine")).status == "completed"


async def test_a_lost_race_withdraws_its_question_and_cancels_its_task(worker):
    branches = ["a", {"call": "w", "input": "hold"}, {"approve": "Win?"}]
    async with Team({"a": asker("Well?"), "w": worker.url}, {"main": {"parallel": branches, "race": True}}) as team:
        asked = set()
        async for event in team.stream("prize"):
            asked |= {event.text} if event.type == "question" else set()
            if len(asked) == 2:
                break
        await soon(lambda: worker.started)
        (approval,) = (q for q in (await team.get(event.run_id)).questions if q.kind == "approval")
        run = await team.answer(event.run_id, "y", approval.id)
        assert (run.answer, run.questions, run.partial) == ("prize", [], False)
        assert [step.status for step in run.steps] == ["canceled", "canceled"]
        await soon(lambda: worker.canceled)


async def test_a_thread_that_waits_for_an_answer_refuses_new_requests():
    flows = {"history_of": {"approve": "{{ history }}"}}
    async with Team({"a": asker("Which order?")}, flows) as team:
        waiting = await team.ask("refund", to="a")
        busy = await team.ask("hello?", to="a", thread=waiting.thread)
        assert (busy.error.code, busy.steps) == ("thread_busy", [])
        assert waiting.run_id in busy.error.message
        assert "Which order?" in busy.error.message
        await team.answer(waiting.run_id, "A-17")
        later = await team.ask("x", to="history_of", thread=waiting.thread)
        assert later.questions[0].text == "User: refund\nTeam: refund: A-17"


async def test_waiting_runs_hold_no_task():
    async with Team({}, {"main": {"approve": "Go?"}}) as team:
        await team.ask("x")
        await asyncio.sleep(0.1)
        before = len(asyncio.all_tasks())
        runs = await asyncio.gather(*(team.ask("x") for _ in range(200)))
        assert {run.status for run in runs} == {"input_required"}
        loop = asyncio.get_running_loop()
        await soon(lambda: len(asyncio.all_tasks(loop)) <= before)


async def test_an_answer_that_cannot_reach_its_agent_is_asked_for_again(tmp_path, monkeypatch):
    monkeypatch.setattr("moot_coordinator.engine.delivery._REATTACH_SECONDS", 0.1)
    agent = PythonAgent(python=asker("Which order?"))

    def serve(port):
        return hosted("a", agent, AgentContext(None, tmp_path / "a.db", Limits()), Address(port=port), tmp_path)

    async with serve(0) as url, Team({"a": url}) as team:
        run = await team.ask("refund")
    async with Team({"a": url}) as team:
        run = await team.answer(run.run_id, "unheard")
        assert run.status == "input_required"
        assert run.questions[0].text.startswith("Which order?\n\nThe last answer did not reach it.")
    async with serve(urlsplit(url).port), Team({"a": url}) as team:
        run = await team.answer(run.run_id, "A-17")
    assert (run.answer, run.usage.calls) == ("refund: A-17", 1)


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("steps", "answer"), [(["a"], "x: inside"), (["a", "b"], "x: inside: for b")])
async def test_a_nested_team_s_question_that_was_answered_there_is_not_answered_twice(tmp_path, steps, answer):
    agents, flows = {"a": asker("A?"), "b": asker("B?")}, {"main": {"sequence": steps}}
    async with served("team", agents, tmp_path, flows=flows) as inner, Team({"inner": inner.url}) as outer:
        run = await outer.ask("x")
        (task,) = (await inner.call("ListTasks"))["tasks"]
        await inner.send("inside", taskId=task["id"])
        run = await outer.answer(run.run_id, "too late")
        if "b" in steps:
            assert [question.text for question in run.questions] == ["B?"]
            run = await outer.answer(run.run_id, "for b")
    assert run.answer == answer
