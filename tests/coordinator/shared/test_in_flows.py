"""Shared state in a thread's flows: who reads it, and which writes count."""

import asyncio
import json

import pytest

from moot import AgentError, Refusal, Reply, Team, TeamError
from tests.support.actors import actor, after, asks, fails, hangs, play, says, wraps
from tests.support.fake import Fake, artifact, status
from tests.support.served import served

LARGE = 2**63 + 1


def saves(**changes):
    return says(Reply("saved", save=changes))


def reads():
    return actor(lambda job: json.dumps(job.shared))


async def test_it_lasts_across_runs_and_processes_and_stays_in_its_thread(either_store):
    def team():
        flow = {"sequence": [{"call": "verify", "when": "not shared.verified"}, {"call": "echo", "save": "last"}]}
        return Team({"verify": verify, "echo": wraps("echo")}, {"main": flow})

    verify = saves(verified=True)
    async with team() as first:
        await first.ask("one", thread="a", shared={"name": "Zoë", "gone": 1})
    async with team() as second:
        run = await second.ask("two", thread="a", shared={"gone": None})
        assert run.shared == (await second.get(run.run_id)).shared
        assert (run.shared, verify.heard) == ({"name": "Zoë", "verified": True, "last": "echo(two)"}, ["one"])
        assert "name" not in (await second.ask("three", thread="b")).shared


async def test_queued_runs_each_see_the_one_before():
    count = actor(lambda job: Reply("ok", save={"n": job.shared.get("n", 0) + 1}))
    async with Team({"count": count}) as team:
        runs = await asyncio.gather(*(team.ask("go", thread="t") for _ in range(5)))
    assert sorted(run.shared["n"] for run in runs) == [1, 2, 3, 4, 5]


async def test_values_keep_their_types_and_every_digit():
    values = {"id": LARGE, "whole": 3, "real": 2.0, "no": False, "zero": 0, "empty": "", "deep": {"a": [None, LARGE]}}
    agents = {"copy": actor(lambda job: Reply("ok", save={"copy": job.shared})), "order": says({"id": LARGE})}
    async with Team(agents, {"main": {"sequence": ["copy", {"call": "order", "save": "order"}]}}) as team:
        run = await team.ask("go", shared=values)
    assert json.dumps(run.shared) == json.dumps(values | {"copy": values, "order": {"id": LARGE}})


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ not shared.verified }} {{ shared.plan == 'pro' }} {{ shared.a.b is defined }}", "True False False"),
        ("{{ shared.x is none }} {{ shared.x == none }} {{ shared.x | tojson }} <{{ shared.x }}>", "True True null <>"),
        ("{{ shared.n | default(0) + 1 }} {{ shared.get('n', 5) }} {{ shared['n'] or 6 }}", "1 5 6"),
        ("{{ shared.items }} {{ shared['items'] | length }}", "[1, 2] 2"),
        ("{{ not shared.keys }} <{{ shared.values }}> {{ shared.keys() | join(',') }}", "True <> items,text"),
        ("{{ shared.text }} {{ 'text' in shared }}", "{{ 7*7 }} True"),
        ("{{ shared }}", '{"items": [1, 2], "text": "{{ 7*7 }}"}'),
    ],
)
async def test_what_a_template_reads(template, text):
    async with Team({"a": says("a")}, {"main": {"call": "a", "output": template}}) as team:
        assert (await team.ask("go", shared={"items": [1, 2], "text": "{{ 7*7 }}"})).answer == text


@pytest.mark.parametrize(
    ("template", "said"),
    [("{{ shared.n + 1 }}", "shared.n is not set"), ("{{ shared.clear() }}", "shared.clear is not set")],
)
async def test_a_template_cannot_add_to_nothing_or_change_the_state(template, said):
    async with Team({"a": says("a")}, {"main": {"call": "a", "output": template}}) as team:
        run = await team.ask("go", shared={"kept": 1})
    assert (run.error.code, run.shared) == ("bad_flow", {"kept": 1}) and said in run.error.message


@pytest.mark.parametrize("step", [{"call": "shared"}, {"call": "a", "as": "shared"}, "inner"])
async def test_a_team_with_its_own_use_for_the_name_keeps_it(step):
    name = "shared" if step == {"call": "shared"} else "a"
    before = {"call": "echo", "input": "{{ shared | default('not yet') }}"}
    flows = {"shared": name} if step == "inner" else {}
    steps = [before, "shared" if flows else step]
    flows["main"] = {"sequence": steps, "output": "{{ echo }}, {{ shared }}"}
    async with Team({name: says("mine"), "echo": wraps("echo")}, flows) as team:
        run = await team.ask("go", shared={"x": 1})
    assert (run.answer, run.shared) == ("echo(not yet), mine", {"x": 1})


async def test_save_takes_the_steps_last_word_and_nothing_from_a_skipped_one():
    steps = [
        {"call": "bad", "fallback": "a", "output": "<{{ input }}>", "save": "shaped"},
        {"call": "a", "when": "false", "save": "skipped"},
        {"sequence": [{"call": "a", "when": "false"}], "save": "passed_on"},
        {"parallel": [{"call": "a", "when": "false"}], "save": "no_branch"},
        {"call": "flag", "save": "flag"},
    ]
    run = await play({"sequence": steps}, a=says("a"), bad=fails(), flag=says(Reply("No.", False)))
    assert run.shared == {"shaped": "<a>", "flag": False}


async def test_branches_see_their_fork_and_join_in_declared_order():
    second_done = asyncio.Event()
    seen = reads()
    branches = [{"sequence": ["slow", "seen"]}, {"sequence": ["quick", "signal"]}]
    run = await play(
        {"parallel": branches},
        slow=after(second_done, saves(key="first", one=1)),
        quick=saves(key="second", two=2),
        signal=actor(lambda job: second_done.set() or "set"),
        seen=seen,
    )
    assert (seen.jobs[0].shared, run.shared) == ({"key": "first", "one": 1}, {"key": "second", "one": 1, "two": 2})


@pytest.mark.parametrize(
    ("flow", "kept"),
    [
        ({"sequence": ["write", "bad"]}, True),
        ({"parallel": [{"sequence": ["write", "bad"]}, "a"]}, True),
        ({"sequence": ["write", "bad"], "fallback": "a"}, True),
        ({"parallel": [{"sequence": ["write", "bad"]}, "a"], "race": True, "limit": 1}, False),
        ({"parallel": [{"sequence": ["write", "hang"]}, "late"], "race": True}, False),
        ({"sequence": ["write", "hang"], "timeout": 0.5}, False),
    ],
)
async def test_what_becomes_of_a_write_when_the_rest_goes_wrong(flow, kept):
    hang = hangs()
    agents = {"write": saves(x=1), "bad": fails(), "a": says("a"), "hang": hang, "late": after(hang.started, says("l"))}
    assert (await play(flow, **agents)).shared == ({"x": 1} if kept else {})


async def test_a_canceled_run_keeps_what_it_had_saved_and_a_refused_one_sets_nothing(either_store):
    agents = {"write": saves(x=1), "person": asks("Sure?"), "seen": reads()}
    async with Team(agents, {"main": {"sequence": ["write", "person"]}}) as team:
        waiting = await team.ask("go", thread="t", shared={"given": 1})
        assert waiting.shared == {"given": 1, "x": 1}
        assert (await team.ask("go", thread="t", shared={"late": 1})).error.code == "thread_busy"
        await team.cancel(waiting.run_id)
        assert (await team.ask("go", to="seen", thread="t")).answer == '{"given": 1, "x": 1}'


async def test_a_retry_sees_other_runs_changes_and_repeats_no_write_that_they_replaced(either_store):
    login, till = (
        saves(verified=True),
        says(AgentError("shut"), AgentError("shut"), Reply("paid", save={"n": 1, "paid": 1})),
    )
    flows = {"main": {"sequence": ["login", "till"]}}
    async with Team({"login": login, "till": till, "seen": reads()}, flows) as team:
        await team.ask("go", to="seen", thread="t", shared={"verified": False, "n": 0})
        failed = await team.ask("go", thread="t", shared={"plan": "basic"})
        await team.ask("go", to="seen", thread="t", shared={"verified": False, "plan": "pro", "n": 7})
        await team.retry(failed.run_id)
        retried = await team.retry(failed.run_id)
    assert [(job.shared["n"], job.shared["plan"]) for job in till.jobs] == [(0, "basic"), (7, "pro"), (7, "pro")]
    assert (len(login.jobs), retried.shared) == (2, {"verified": False, "n": 1, "plan": "pro", "paid": 1})


async def test_a_cached_reply_is_for_the_same_state_and_saves_again():
    price = actor(lambda job: Reply("ok", save={"quote": job.shared["plan"].upper()}))
    async with Team({"price": price}, {"main": {"call": "price", "cache": 60}}) as team:
        given = [{"plan": "a", "x": 1}, {"plan": "b", "x": 1}, {"x": 1, "plan": "a"}]
        runs = [await team.ask("go", shared=shared) for shared in given]
    assert [(run.shared["quote"], run.steps[0].reused) for run in runs] == [("A", False), ("B", False), ("A", True)]


async def test_a_plans_stages_see_what_the_earlier_ones_saved():
    async with Team({"write": saves(x=1), "seen": reads()}) as team:
        run = await team.ask("go", to=["write", "seen"], shared={"given": 1})
    assert '{"given": 1}' in run.answer and run.shared == {"given": 1, "x": 1}


async def test_a_remote_agent_is_sent_nothing_and_can_save_nothing():
    done = status("completed")
    done["statusUpdate"]["metadata"] = {"moot": {"save": '{"verified": true}'}}
    with Fake(artifact("pong"), done) as remote:
        flow = {"call": "remote", "input": "for {{ shared.name }}", "cache": 60, "save": "said"}
        async with Team({"remote": remote.url}, {"main": flow}) as team:
            runs = [await team.ask("go", shared={"name": "Ada", "pin": pin}) for pin in ("secret-1", "secret-2")]
    (message,) = remote.messages
    assert message.text == "for Ada" and "secret" not in json.dumps(message.body)
    assert [set(run.shared) for run in runs] == [{"name", "pin", "said"}] * 2


async def test_a_nested_team_has_a_state_of_its_own():
    inside = saves(verified=True)
    async with Team({"inner": Team({"inside": inside})}) as team:
        run = await team.ask("go", shared={"pin": "secret"})
    assert (run.answer, run.shared, inside.jobs[0].shared) == ("saved", {"pin": "secret"}, {})


async def test_a_local_agent_that_is_served_elsewhere_reads_and_writes(monkeypatch):
    with served(lambda job: Reply("ok", save={"next": job.shared["id"] + 1})) as url:
        monkeypatch.setenv("MOOT_AGENT_URLS", f"clerk={url}")
        async with Team({"clerk": {"python": "elsewhere:clerk"}}) as team:
            assert (await team.ask("go", shared={"id": LARGE})).shared["next"] == LARGE + 1


async def test_the_size_limit_holds_for_callers_steps_agents_and_joins():
    text = "x" * 60
    flows = {
        "step": {"call": "long", "save": "b"},
        "join": {"parallel": [{"call": "long", "save": "b"}, {"call": "long", "save": "c"}]},
    }
    agents = {"long": says(text), "agent": saves(b=text, small=1), "a": says("a")}
    async with Team(agents, flows, limits={"shared_bytes": 100}) as team:
        with pytest.raises(Refusal, match=r"over 100 bytes.*limits\.shared_bytes"):
            await team.ask("go", to="a", shared={"a": text * 2})
        await team.ask("go", to="a", thread="t", shared={"a": text})
        for to, shared in (("step", {}), ("agent", {}), ("a", {"b": text})):
            run = await team.ask("go", to=to, thread="t", shared=shared)
            assert (run.error.code, run.shared) == ("too_large", {"a": text}), to
            assert "Saving b" in run.error.message and "limits.shared_bytes" in run.error.message
        joined = await team.ask("go", to="join", thread="t", shared={"a": None})
    assert (joined.partial, joined.shared) == (True, {"b": text})


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"my-key": 1}, "'my-key' cannot be a key"),
        ({1: 1}, "'1' cannot be a key"),
        ({"a": object()}, "a is not JSON"),
        ({"a": float("nan")}, "a is not JSON"),
        ({"a": "\ud800"}, "a is not JSON"),
        ({"a": json.loads("[" * 40 + "]" * 40)}, "nested too deeply"),
    ],
)
async def test_changes_that_cannot_be_kept_are_refused_and_fail_their_call(changes, said):
    async with Team({"a": says(Reply("ok", save=changes))}) as team:
        with pytest.raises(Refusal, match=said):
            await team.ask("go", shared=changes)
        run = await team.ask("go")
    assert said in run.error.message and run.shared == {}


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("flows:\n  main: {call: a, save: last reply}", r"3.*'last reply' cannot be a key"),
        ("flows:\n  main: {call: a, save: [x]}", r"3.*save"),
        ("settable:\n  - name\n  - shared.plan", r"4.*'shared.plan' cannot be a key"),
        ("limits: {shared_bytes: 0}", r"2.*shared_bytes"),
    ],
)
def test_a_team_file_is_refused_with_its_line(moot, lines, said):
    with pytest.raises(TeamError, match=rf"(?s)moot\.yaml\D+{said}"):
        Team.load(moot.write("moot.yaml", f"agents: {{a: {{command: [cat]}}}}\n{lines}\n"))
