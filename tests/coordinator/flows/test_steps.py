"""Calls and sequences, and the options that any step takes."""

import asyncio

import pytest

from moot import AgentError, File, Reply, Team
from tests.support.actors import actor, after, asks, counts, fails, hangs, play, says, wraps

pytestmark = pytest.mark.usefixtures("either_store")


async def test_a_sequence_hands_each_reply_on_with_its_data_and_files():
    last = wraps("b")
    first = says(Reply("made", {"n": 1}, [File.of("a.txt", b"x")]))
    run = await play({"sequence": ["a", {"call": "b", "as": "end"}]}, a=first, b=last)
    assert (run.status, run.answer, run.partial) == ("completed", "b(made)", False)
    assert (last.jobs[0].data, last.jobs[0].files[0].read()) == ({"n": 1}, b"x")
    assert [(step.path, step.text) for step in run.steps] == [("main/0/a", "made"), ("main/1/b", "b(made)")]
    assert run.memory == {"a": "made", "end": "b(made)"}
    assert [file.name for file in run.files] == ["a.txt"]


async def test_a_sequence_stops_at_its_first_failure():
    last = wraps("b")
    run = await play({"sequence": ["bad", "b"]}, bad=fails(), b=last)
    assert (run.status, run.error.code, run.error.message) == ("failed", "agent_failed", "bad: out of order")
    assert (run.answer, last.heard) == ("", [])


async def test_an_empty_reply_is_passed_on_like_any_other():
    run = await play({"sequence": ["quiet", "b"]}, quiet=says(""), b=wraps("b"))
    assert run.answer == "b()"


async def test_a_flow_is_called_like_an_agent():
    flows = {"main": {"sequence": ["twice", {"call": "a", "input": "{{ twice }}!"}]}, "twice": {"sequence": ["a", "a"]}}
    async with Team({"a": wraps("a")}, flows) as team:
        assert (await team.ask("x")).answer == "a(a(a(x))!)"
        assert (await team.ask("x", to="twice")).answer == "a(a(x))"


async def test_input_instructions_and_output_shape_a_call():
    step = {"call": "a", "input": "<{{ input }}>", "instructions": "On {{ request }}:\n", "output": "[{{ input }}]"}
    run = await play(step | {"as": "kept"}, a=wraps("a"))
    assert run.answer == "[a(On hi:\n\n<hi>)]"
    assert run.memory == {"kept": run.answer}


async def test_instructions_that_come_to_nothing_add_nothing():
    assert (await play({"call": "a", "instructions": "{{ notes | default('') }}"}, a=wraps("a"))).answer == "a(hi)"


async def test_a_step_whose_when_does_not_hold_passes_its_input_on_and_leaves_no_memory():
    skipped = {"call": "a", "when": "input == 'other'", "input": "x", "output": "y", "as": "skipped"}
    run = await play({"sequence": [skipped, {"call": "a", "when": "skipped is not defined"}]}, a=wraps("a"))
    assert (run.answer, run.memory, len(run.steps)) == ("a(hi)", {"a": "a(hi)"}, 1)


async def test_a_fallback_gets_the_steps_input_and_its_reply_is_not_put_in_the_failed_agents_mouth():
    step = {"call": "bad", "input": "<{{ input }}>", "fallback": "b", "output": "[{{ input }}]"}
    run = await play(step, bad=fails(), b=wraps("b"))
    assert (run.answer, run.partial, run.memory) == ("[b(<hi>)]", False, {"b": "b(<hi>)"})


async def test_retries_on_a_composite_step_repeat_only_the_call_that_failed():
    first, flaky = wraps("a"), says(AgentError("busy"), "fine")
    run = await play({"sequence": ["a", "flaky"], "retries": 1}, a=first, flaky=flaky)
    assert (run.answer, run.partial, first.heard, flaky.heard) == ("fine", False, ["hi"], ["a(hi)"] * 2)


async def test_a_composite_step_that_times_out_cancels_its_calls_and_keeps_no_memory():
    slow = hangs()
    agent = actor(lambda job: slow(job) if job.text == "first" else "first")
    async with Team({"a": agent}, {"main": {"sequence": ["a", "a"], "timeout": 0.5}}) as team:
        await team.ask("warm up", to="a")
        run = await team.ask("hi")
        await slow.stopped.wait()
    assert (run.error.code, run.memory) == ("timeout", {})
    assert [step.status for step in run.steps] == ["completed", "canceled"]


async def test_waiting_for_a_person_counts_toward_no_timeout():
    async with Team({"a": asks("Which?")}, {"main": {"sequence": ["a"], "timeout": 0.6}}) as team:
        await team.ask("warm up", to="a")
        run = await team.ask("hi")
        await asyncio.sleep(0.7)
        assert (await team.answer(run.run_id, "this")).answer == "told this"


async def test_a_steps_budget_covers_the_calls_below_it_and_no_others():
    flow = {"sequence": ["a", {"loop": "a", "budget": {"calls": 2}}]}
    run = await play(flow, a=(agent := wraps("a")))
    assert (run.error.code, len(agent.heard)) == ("over_budget", 3)
    assert "budget.calls of step main/1" in run.error.message


async def test_followup_serves_a_threads_later_runs_once_the_flow_has_answered():
    flows = {"main": {"call": "first", "followup": {"call": "later", "input": "{{ history }}|{{ request }}"}}}
    async with Team({"first": says(AgentError("not yet"), "hello"), "later": wraps("later")}, flows) as team:
        assert (await team.ask("zero", thread="t")).status == "failed"
        assert (await team.ask("one", thread="t")).answer == "hello"
        assert (await team.ask("two", thread="t")).answer == "later(User: one\nTeam: hello|two)"
        assert (await team.ask("three", thread="t")).answer.startswith("later(")
        assert (await team.ask("one", thread="other")).answer == "hello"


async def test_an_agent_keeps_one_context_across_the_calls_and_runs_of_a_thread():
    async with Team({"n": counts()}, {"main": {"sequence": ["n", "n"]}}) as team:
        assert [(await team.ask("hi", thread=thread)).answer for thread in "aab"] == ["2", "4", "2"]
        assert (await team.ask("hi", to="n", thread="a")).answer == "5"


@pytest.mark.parametrize(
    "apart",
    [
        {"call": "n", "fresh": True},
        {"call": "inner", "fresh": True},
        {"call": "n", "cache": 60},
        {"call": "inner", "cache": 60},
        {"map": "n", "over": "['x']"},
        {"supervise": ["n"], "by": "boss", "max": 1},
        {"parallel": ["boss"], "merge": "n"},
    ],
    ids=str,
)
async def test_these_calls_get_a_new_context_and_leave_the_threads_own_alone(apart):
    boss = says({"calls": [{"agent": "n", "instruction": "count"}]})
    flows = {"main": {"sequence": ["n", apart | {"as": "apart"}, "n"]}, "inner": {"sequence": ["n"]}}
    async with Team({"n": counts(), "boss": boss}, flows) as team:
        run = await team.ask("hi")
    assert (run.memory["apart"], run.answer) == ("1", "2")


async def test_a_deciding_agent_gets_a_new_context_each_time():
    router = says({"agents": ["a"]})
    async with Team({"a": wraps("a"), "router": router}, {"main": {"route": "all", "by": "router"}}) as team:
        for to in ("router", "main", "main", "router"):
            await team.ask("hi", to=to, thread="t")
    assert [len(job.history) for job in router.jobs] == [0, 0, 0, 1]


async def test_a_second_call_to_an_agent_at_the_same_time_gets_a_new_context():
    flow = {"sequence": ["n", {"parallel": ["n", "n"], "merge": "json", "as": "both"}, "n"]}
    run = await play(flow, n=counts())
    assert (run.memory["both"], run.answer) == ('{"n (0)": "2", "n (1)": "1"}', "3")


async def test_a_cached_call_is_made_once_for_each_input():
    agent = wraps("a")
    async with Team({"a": agent}, {"main": {"call": "a", "cache": 60}}) as team:
        runs = [await team.ask(text) for text in ("x", "x", "y")]
    assert [(run.answer, run.steps[0].reused) for run in runs] == [("a(x)", False), ("a(x)", True), ("a(y)", False)]
    assert agent.heard == ["x", "y"]


async def test_only_a_plain_yes_approves():
    flow = {"sequence": ["a", {"approve": "Send {{ input }}?"}, "a"]}
    async with Team({"a": wraps("a")}, {"main": flow}) as team:
        for answer in ("yes", "Y", " APPROVE ", "no", "yes, but later", "ok"):
            run = await team.ask("hi")
            assert run.status == "input_required"
            assert [(each.kind, each.agent, each.text) for each in run.questions] == [("approval", None, "Send a(hi)?")]
            run = await team.answer(run.run_id, answer)
            if answer in ("yes", "Y", " APPROVE "):
                assert run.answer == "a(a(hi))"
            else:
                assert (run.error.code, len(run.steps)) == ("rejected", 1)
                assert repr(answer) in run.error.message


async def test_a_question_parks_its_branch_while_the_others_go_on():
    asked = asyncio.Event()
    asker = asks("Which?")
    first = actor(lambda job: asked.set() or asker(job))
    flow = {"parallel": ["first", {"approve": "Go?"}, {"sequence": ["late", "late"]}], "merge": "json"}
    async with Team({"first": first, "late": after(asked, wraps("late"))}, {"main": flow}) as team:
        run = await team.ask("hi")
        assert sorted(step.status for step in run.steps) == ["completed", "completed", "input_required"]
        ids = {question.kind: question.id for question in run.questions}
        assert (await team.answer(run.run_id, "yes", ids["approval"])).status == "input_required"
        run = await team.answer(run.run_id, "that")
    assert run.data == {"first": "told that", "1": "hi", "2": "late(late(hi))"}


async def test_an_error_code_of_an_agents_own_is_kept_in_its_message():
    def picky(job):
        raise AgentError("Too dear.", code="price")

    run = await play("picky", picky=picky)
    assert (run.error.code, run.error.message) == ("agent_failed", "picky: price: Too dear.")
