"""Who may use what: `users` on an agent or flow. Fay is in `finance`, and Ana is not."""

import asyncio
import json
import random
from contextlib import asynccontextmanager

import pytest

from moot import Refusal, Team, TeamError
from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.flows.plan import PlanStep
from moot_coordinator.journal.audit import entries_of
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.team_client import Request
from moot_core.users import OPERATOR, UNNAMED
from tests.coordinator.access.clients import Api, Refused
from tests.support.actors import after, asks, fails, says, wraps
from tests.support.openai_server import in_process  # noqa: F401
from tests.support.processes import soon
from tests.support.served import served

TOKENS = {name: f"secret-of-{name}" for name in ("ana", "fay", "flo")}
PROVIDER = {"issuer": "http://127.0.0.1:1", "audience": "moot"}


def for_finance(function, **keys):
    return {"python": function, "users": "finance", **keys}


class Office:
    """A coordinator, and edits to its team."""

    def __init__(self, agents, flows, auth):
        self.agents, self.flows, self.auth = dict(agents), dict(flows), auth
        self.finance = ["fay", "flo"]

    def spec(self):
        auth = {"tokens": TOKENS, "groups": {"finance": self.finance}, **self.auth}
        return TeamSpec.model_validate({"agents": self.agents, "flows": self.flows, "auth": auth, "embedding": "none"})

    def edited(self):
        self.assembly.adopt(self.spec(), self.assembly.paths)

    def dismiss_fay(self):
        self.finance = ["flo"]
        self.edited()

    def user(self, who, claimed=()):
        return self.team.settings.auth.user(who, claimed) if isinstance(who, str) else who

    async def start(self, who, to=None, text="hi", thread=None):
        return await self.team.start(Request(text, to, thread), self.user(who))

    async def ask(self, who, to=None, text="hi", thread=None):
        return await self.team.outcome(await self.start(who, to, text, thread))

    async def answer(self, who, run, text="yes"):
        await self.team.answer(run.run_id, text, user=self.user(who))
        return await self.team.outcome(run.run_id)

    async def retry(self, who, run):
        return await self.team.outcome(await self.team.retry(run.run_id, self.user(who)))

    async def refusals(self):
        store = self.team.store
        entries = [entry async for entry in store.audit.pruned_entries()]
        entries += [entry async for journal in store.events.journals(0) for entry in entries_of(*journal)]
        lines = [json.loads(entry.line) for entry in sorted(entries)]
        return [(line["user"], line["to"], line["path"]) for line in lines if line["event"] == "refused"]


@pytest.fixture
def office(tmp_path):
    @asynccontextmanager
    async def opened(agents, flows=(), **auth):
        office = Office(agents, flows, auth)
        async with assembled(office.spec(), TeamPaths.of(None, tmp_path, tmp_path)) as office.assembly:
            office.team = office.assembly.coordinator
            yield office

    return opened


def code_of(run):
    return run.error.code if run.error else run.status


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"agents": {"a": for_finance(print)}, "auth": None}, "agents.a.users.*needs the team key `auth`"),
        ({"agents": {"a": for_finance(print, users=["fey"])}}, "unknown user or group 'fey'. Did you mean 'fay'"),
        ({"agents": {"a": for_finance(print, users=[])}}, "names nobody"),
        ({"agents": {"a": for_finance(print, users=None)}}, "names nobody"),
        ({"flows": {"f": {"call": "code", "users": None}}}, "flows.f.users.*names nobody"),
        ({"flows": {"f": {"sequence": [{"call": "code", "users": "fay"}]}}}, "not on a step inside one"),
        ({"flows": {"main": {"call": "code", "users": "fay"}}}, "main takes everybody's requests"),
    ],
)
def test_a_list_that_cannot_mean_what_it_seems_to_is_refused(keys, message):
    keys = {"auth": {"tokens": TOKENS}} | keys
    with pytest.raises(TeamError, match=message):
        Team(**{key: value for key, value in keys.items() if value})


async def test_a_name_that_is_not_for_the_caller_reads_as_one_that_the_team_lacks(office):
    async def complaints(team, who):
        found = []
        for to in ("payroll", "payrol", "raise", "xyz", "bank", [PlanStep("desk"), PlanStep("payroll")]):
            for attempt in (team.team.check, team.team.start):
                with pytest.raises(Refusal) as refused:
                    await attempt(Request("hi", to), team.user(who))
                found.append((refused.value.kind, str(refused.value)))
        return found

    desk = {"desk": wraps("desk"), "bank": {"python": wraps("bank"), "internal": True}}
    async with office(desk) as plain:
        expected = await complaints(plain, "ana")
    flows = {"raise": {"sequence": [{"approve": "Sure?"}, "bank"], "users": ["finance"]}}
    async with office(desk | {"payroll": for_finance(wraps("payroll"))}, flows) as team:
        assert await complaints(team, "ana") == await complaints(team, UNNAMED) == expected
        assert [(await team.ask(who, "payroll")).answer for who in ("fay", OPERATOR)] == ["payroll(hi)"] * 2
        assert [agent.name for agent in await team.team.agents(team.user("ana"))] == ["desk", "bank"]
        refusals = await team.refusals()
    assert refusals == [(who, to, None) for who in ("ana", None) for to in ("payroll", "raise", "payroll")]


async def test_no_step_chooses_it_or_tells_of_it(office):
    decision = {"agents": ["desk"], "reason": "", "confidence": 1, "answer": "done"}
    others = {
        "desk": says("Yes.", about="Parking."),
        "shop": wraps("shop", "Orders."),
        "boss": says(json.dumps(decision)),
    }
    payroll, listed = wraps("payroll", "Salaries and payslips."), ["payroll", "raise", "desk", "shop"]
    flows = {
        "fit": {"route": listed},
        "ruled": {"route": "all", "by": [{"when": "true", "to": "payroll"}, {"to": "desk"}]},
        "model": {"route": listed, "by": "boss"},
        "turns": {"route": listed, "by": "round-robin", "top": 4},
        "load": {"route": "all", "by": "least-busy", "top": 4},
        "otherwise": {"route": ["desk", "shop"], "default": "payroll"},
        "everybody": {"parallel": "all"},
        "workers": {"supervise": listed, "by": "boss"},
        "pass": {"handoff": listed},
        "talk": {"converse": listed, "max": 2},
    }
    restricted = {"raise": {"call": "desk", "description": "Salaries.", "users": "finance"}}
    async with office({"payroll": for_finance(payroll), **others}, flows | restricted, teachers="ana") as team:
        ana, text = team.user("ana"), "my salaries"
        await team.team.teach([Lesson(text, ("payroll",))])
        told = [await team.team.route(text, user=ana), await team.team.rank(text, ana), await team.team.lessons(ana)]
        with pytest.raises(Refusal, match="unknown agent 'payroll'") as refused:
            await team.team.teach([Lesson("wages", ("payroll",))], user=ana)
        told.append(str(refused.value).replace("'payroll'", "", 1))
        runs = {to: await team.ask("ana", to, text) for to in ("main", *flows)}
        told += [*runs.values(), [(job.text, job.data) for agent in others.values() for job in agent.jobs]]
        assert "payroll" not in str(told) and "raise" not in str(told) and not payroll.heard
        assert {to for to, run in runs.items() if run.error} == {"main", "fit", "otherwise"}
        assert await team.refusals() == []

        for to in ("main", "ruled", "otherwise"):
            assert (await team.ask("fay", to, text, thread="t")).answer == f"payroll({text})"
        team.dismiss_fay()
        assert code_of(await team.ask("fay", None, "and for March?", thread="t")) == "no_agent"


async def test_a_step_that_names_it_fails_however_it_is_reached(office):
    payroll = wraps("payroll")
    flows = {
        "direct": {"call": "payroll", "retries": 2},
        "nested": {"sequence": ["desk", "direct"]},
        "spare": {"call": "broken", "fallback": "payroll"},
        "merged": {"parallel": ["desk", "desk"], "merge": "payroll"},
        "decided": {"route": ["desk", "broken"], "by": "payroll"},
        "alone": {"handoff": ["payroll"]},
        "inner": {"sequence": ["raise"]},
    }
    more = {
        "raise": {"sequence": [{"approve": "Sure?"}], "users": "finance"},
        "caught": {"call": "payroll", "fallback": "desk"},
    }
    async with office(
        {"payroll": for_finance(payroll), "desk": wraps("desk"), "broken": fails()}, flows | more
    ) as team:
        runs = [await team.ask("ana", to) for to in flows]
        assert {code_of(run) for run in runs} == {"unauthorized"}
        assert "ana is not among the `users` of payroll" in runs[0].error.message
        refusals = await team.refusals()
        assert len(refusals) == len(flows) and refusals[-1] == ("ana", "raise", "inner/0/raise")
        assert (await team.ask("ana", "caught")).answer == "desk(hi)"
    assert not payroll.heard


async def test_neither_the_cache_nor_a_retry_is_a_way_round(office):
    flows = {"cached": {"call": "payroll", "cache": 600}, "then": {"sequence": ["payroll", "broken"]}}
    flows["own"] = {"call": "broken", "users": "finance"}
    async with office({"payroll": for_finance(wraps("payroll")), "broken": fails()}, flows) as team:
        assert (await team.ask("fay", "cached")).answer == "payroll(hi)"
        failed, own = await team.ask("fay", "then"), await team.ask("fay", "own")
        assert code_of(await team.retry(OPERATOR, failed)) == "agent_failed"
        team.dismiss_fay()
        assert code_of(await team.ask("fay", "cached")) == "unauthorized"
        for who in ("fay", OPERATOR):
            assert code_of(await team.retry(who, failed)) == "unauthorized"
            with pytest.raises(Refusal, match="Unknown agent or flow 'own'"):
                await team.retry(who, own)


@pytest.mark.usefixtures("in_process")
async def test_a_model_is_not_offered_it_as_a_tool_and_what_it_drew_from_it_is_not_reused(office):
    payroll = wraps("payroll")
    replies = [{"tool": "payroll", "arguments": {"instruction": "pay"}}, "With the figures.", "Without."]
    replies += [replies[0], "Without."]
    clerk = {"model": {"replies": replies}, "tools": [{"agent": "payroll"}]}
    flows = {"cached": {"call": "clerk", "cache": 600}, "then": {"sequence": ["cached", "broken"]}}
    async with office({"payroll": for_finance(payroll), "clerk": clerk, "broken": fails()}, flows) as team:
        failed = await team.ask("fay", "then")
        assert (await team.ask("fay", "cached")).answer == "With the figures."
        team.dismiss_fay()
        assert code_of(await team.retry("fay", failed)) == "unauthorized"
        assert (await team.ask("fay", "cached")).answer == "Without."
        assert (await team.ask("ana", "clerk")).answer == "Without."
        assert [user for user, _, _ in await team.refusals()] == ["fay"]  # Ana's call never left the agent.
    assert payroll.heard == ["pay"]


@pytest.mark.usefixtures("either_store")
async def test_a_run_acts_for_its_requester_as_they_are_when_it_goes_on(office):
    payroll, desk = wraps("payroll"), wraps("desk")
    approve = {"approve": "Sure?", "by": "flo"}
    flows = {
        "pay": {"sequence": [approve, "payroll"]},
        "paid": {"sequence": [{"parallel": "all"}, {"route": ["desk"], "default": "payroll"}, "own", approve]},
        "own": {"call": "desk", "users": "finance"},
        "guarded": {"sequence": [approve, "desk"], "users": "finance"},
    }
    agents = {"payroll": for_finance(payroll, internal=False), "desk": desk}
    async with office(agents | {"clerk": for_finance(asks("Which?"))}, {"pay": flows["pay"]}) as team:
        assert code_of(await team.answer("flo", await team.ask("ana", "pay"))) == "unauthorized"
        asking, hopeful = await team.ask("fay", "clerk"), await team.ask("ana", "pay")
        team.agents, team.flows = agents | {"clerk": for_finance(asks("Which?"), internal=True)}, flows
        team.edited()
        waiting = [await team.ask("fay", to) for to in ("pay", "guarded", "paid")]
        before = len(payroll.heard), len(desk.heard)
        team.finance = ["ana"]
        team.edited()

        ends = [await team.answer("flo", run) for run in waiting]
        assert [code_of(run) for run in ends] == ["unauthorized", "unauthorized", "completed"]
        assert code_of(await team.answer("fay", asking)) == "unauthorized"
        assert (len(payroll.heard), len(desk.heard)) == before
        assert (await team.answer("flo", hopeful)).answer == "payroll(hi)"


async def test_a_refusal_stands_in_the_replay_of_a_run_whose_requester_has_since_been_let_in(office):
    steps = [{"call": name, "fallback": "desk"} for name in ("payroll", "raise")]
    steps += [{"route": ["desk"], "default": "payroll", "fallback": "desk"}, {"approve": "Sure?"}, "raise"]
    flows = {"main": {"sequence": steps}, "raise": {"call": "payroll", "users": "finance"}}
    async with office({"payroll": for_finance(wraps("payroll")), "desk": wraps("desk")}, flows) as team:
        run = await team.ask("ana")
        team.finance = ["ana"]
        team.edited()
        assert (await team.answer("ana", run)).answer == "payroll(desk(desk(desk(hi))))"


@pytest.mark.slow
async def test_random_edits_between_a_run_s_waits_never_change_what_it_has_done(office):
    payroll = says("Paid.")
    wait = {"question": "Go on?"}
    steps = [
        {"call": "payroll", "retries": 1},
        {"call": "payroll", "cache": 600},
        {"call": "clerk"},
        {"call": "raise"},
        {"call": "late"},
        {"parallel": "all"},
        {"parallel": ["raise", {"sequence": [wait, "payroll"]}, "desk"], "need": 2},
        {"route": ["payroll", "raise", "desk"], "by": "round-robin", "top": 2},
        {"route": ["desk"], "default": "raise"},
        {"handoff": ["payroll", "desk"]},
        {"converse": ["payroll", "raise", "desk"], "max": 3},
    ]
    agents = {"payroll": for_finance(payroll), "clerk": for_finance(asks("Which?")), "desk": wraps("desk")}
    inner = {"sequence": ["desk", wait, "desk"]}
    async with office(agents) as team:
        for seed in range(4):
            chance = random.Random(seed)
            chosen = [step | {"fallback": "desk"} for step in chance.sample(steps, 4)]
            main = {"sequence": [part for step in chosen for part in (step, wait)]}
            team.flows = {"main": main, "raise": inner | {"users": "finance"}, "late": inner}
            team.edited()
            run = await team.ask("fay")
            while run.questions:
                team.finance = chance.choice([["fay"], ["flo"]])
                team.flows["late"] = inner | chance.choice([{}, {"users": "finance"}])
                team.edited()
                calls = len(payroll.heard)
                await team.team.answer(run.run_id, "yes", run.questions[0].id, team.user("fay"))
                run = await team.team.outcome(run.run_id)
                assert team.finance == ["fay"] or len(payroll.heard) == calls, seed
            assert run.status == "completed", (seed, run.error)
        assert payroll.heard and await team.refusals()


@pytest.mark.usefixtures("either_store")
async def test_an_edit_reaches_runs_that_wait_for_a_limit_a_back_off_or_their_thread(office):
    go = asyncio.Event()
    payroll, flaky = after(go, wraps("payroll")), after(go, fails())
    agents = {"payroll": for_finance(payroll, limit=1), "flaky": for_finance(flaky)}
    async with office(agents, {"again": {"call": "flaky", "retries": 3}}) as team:
        runs = [await team.start("fay", "payroll", thread="t"), await team.start("fay", "again")]
        await soon(lambda: payroll.heard and flaky.heard)
        runs += [await team.start("fay", "payroll", thread=thread) for thread in ("t", "other")]
        await soon(lambda: team.team.directory.members["payroll"].load == 2)
        team.dismiss_fay()
        go.set()
        assert [code_of(await team.team.outcome(run)) for run in runs] == ["completed", *["unauthorized"] * 3]
    assert (len(payroll.heard), len(flaky.heard)) == (1, 1)


async def test_what_is_taken_out_of_the_team_stays_closed_to_the_runs_that_still_have_it(office):
    go = asyncio.Event()
    desk, payroll = after(go, wraps("desk")), wraps("payroll")
    flows = {
        "working": {"sequence": ["desk", "payroll"]},
        "waiting": {"sequence": [{"approve": "Sure?"}, "raise"]},
        "raise": {"call": "desk", "users": "finance"},
    }
    async with office({"desk": desk, "payroll": for_finance(payroll)}, flows) as team:
        working, waiting = await team.start("ana", "working"), await team.ask("ana", "waiting")
        await soon(lambda: desk.heard)
        team.agents, team.flows = {"desk": desk}, {}
        team.edited()
        go.set()
        assert code_of(await team.team.outcome(working)) == code_of(await team.answer("ana", waiting)) == "unauthorized"


async def test_groups_from_a_token_last_until_the_requester_shows_another(office):
    agents = {"payroll": for_finance(wraps("payroll"), users="hr")}
    flows = {"main": {"sequence": [{"approve": "Sure?", "by": "flo"}, "payroll", {"question": "More?"}, "payroll"]}}
    async with office(agents, flows, oidc=PROVIDER) as team:
        for groups, ending in ((["hr"], "completed"), ([], "unauthorized")):
            run = await team.answer("flo", await team.ask(team.user("hal", ["hr"])))
            assert run.status == "input_required"
            assert code_of(await team.answer(team.user("hal", groups), run)) == ending


@pytest.mark.parametrize("guarded", ["bank", {"parallel": "all"}])
async def test_a_flow_in_which_some_need_no_approval_opens_nothing_to_the_rest(office, guarded):
    flows = {
        "main": {"sequence": [{"approve": "Sure?", "by": "flo"}, guarded]},
        "quick": {"call": "bank", "users": "finance"},
    }
    async with office({"bank": wraps("bank")}, flows) as team:
        assert (await team.ask("fay", "quick")).answer == "bank(hi)"
        with pytest.raises(Refusal, match="Ask the flow 'main' instead"):
            await team.ask("ana", "bank")


async def test_an_outer_team_may_use_only_what_everybody_may():
    payroll = wraps("payroll")
    auth = {"tokens": TOKENS, "groups": {"finance": ["fay"]}}
    inner = Team({"payroll": for_finance(payroll), "desk": wraps("desk")}, {"main": {"parallel": "all"}}, auth=auth)
    async with Team({"inner": inner}) as outer:
        assert (await outer.ask("hi")).answer == "desk(hi)"
        assert "payroll" not in str(await outer.agents())


@pytest.mark.slow
async def test_a_server_follows_its_file_and_a_restart_keeps_to_it(moot, worker):
    payroll = wraps("payroll")

    def write(finance):
        agents = {"desk": worker.url, "payroll": {"url": url, "users": ["finance"]}}
        auth = {"tokens": TOKENS, "groups": {"finance": finance}}
        team = {"agents": agents, "flows": {"main": {"sequence": ["desk", "payroll"]}}, "auth": auth}
        return moot.write("moot.yaml", json.dumps(team))

    with served(payroll) as url:
        up = moot.serve("up", "--team", write(["fay", "flo"]))
        runs = {name: await Api(up.url, TOKENS[name]).start("hold") for name in ("fay", "flo")}
        await soon(lambda: len(worker.started) == 2)
        file = write(["flo"])
        await soon(lambda: "eloaded" in up.log)
        with pytest.raises(Refused, match="Unknown agent or flow 'payroll'"):
            await Api(up.url, TOKENS["fay"]).start("hi", "payroll")
        up.kill()
        up = moot.serve("up", "--team", file)
        worker.release()
        ends = [await Api(up.url, TOKENS[name]).outcome(run) for name, run in runs.items()]
    assert ([code_of(run) for run in ends], len(payroll.heard)) == (["unauthorized", "completed"], 1)
    lines = [json.loads(line) for line in moot.run("audit", "--user", "fay", "--team", file).stdout.splitlines()]
    refused = [(line["to"], line["run_id"]) for line in lines if line["event"] == "refused"]
    assert refused == [("payroll", None), ("payroll", runs["fay"])]


@pytest.mark.usefixtures("either_store")
async def test_the_operator_s_runs_and_threads_are_no_way_round_for_a_caller_with_no_name(office):
    agents = {"payroll": for_finance(says("It is 100.")), "desk": wraps("desk"), "broken": fails()}
    flows = {"pay": {"sequence": [{"question": "Whose?"}, "payroll"]}, "then": {"sequence": ["payroll", "broken"]}}
    flows["recall"] = {"call": "desk", "input": "Before: {{ history }}"}
    async with office(agents, flows) as team:
        coordinator = team.team
        runs = [await team.ask(OPERATOR, to, thread="t") for to in ("payroll", "then", "pay")]
        for run in runs:
            for attempt in (coordinator.get, coordinator.outcome, coordinator.retry, coordinator.cancel):
                with pytest.raises(Refusal, match="No run has the id"):
                    await attempt(run.run_id, UNNAMED)
        with pytest.raises(Refusal, match="No run has the id"):
            await team.answer(UNNAMED, runs[-1])
        assert await coordinator.runs(10, user=UNNAMED) == []
        own = await team.ask(UNNAMED, "recall", thread="t")
        assert own.status == "completed" and "100" not in own.answer

        assert (await team.answer(OPERATOR, runs[-1])).answer == "It is 100."
        assert "It is 100." in (await team.ask(OPERATOR, "recall", thread="t")).answer
        retried = await team.retry(OPERATOR, runs[1])
        assert (code_of(retried), retried.user) == ("agent_failed", None)
        assert len(await coordinator.runs(10)) == 6


async def test_runs_from_before_the_team_had_users_go_on_with_what_their_readers_may_use(office):
    payroll = wraps("payroll")
    flows = {"main": {"sequence": ["desk", {"question": "Whose?"}, "payroll"]}}
    async with office({"payroll": payroll, "desk": wraps("desk")}, flows) as team:
        waiting = {who: await team.ask(who) for who in (OPERATOR, UNNAMED, "ana", "fay")}
        assert len(await team.team.runs(10, user=UNNAMED)) == 2
        team.agents["payroll"] = for_finance(payroll)
        team.edited()
        ends = [code_of(await team.answer(who, run)) for who, run in waiting.items()]
    assert (ends, len(payroll.heard)) == ([*["unauthorized"] * 3, "completed"], 1)


async def test_an_approval_gives_nothing_to_a_requester_who_has_left_the_file(office):
    payroll = wraps("payroll")
    flows = {to + "s": {"sequence": [{"approve": "Sure?", "by": "flo"}, to]} for to in ("payroll", "desk")}
    async with office({"payroll": for_finance(payroll), "desk": wraps("desk")}, flows) as team:
        waiting = [await team.ask("fay", to) for to in flows]
        team.auth = {"tokens": {"flo": TOKENS["flo"]}}
        team.dismiss_fay()
        assert [code_of(await team.answer("flo", run)) for run in waiting] == ["unauthorized", "completed"]
    assert not payroll.heard


async def test_an_approver_is_not_shown_the_earlier_turns_that_a_step_was_told(office):
    go = asyncio.Event()
    recall = {"call": "desk", "input": "Before: {{ history }}"}
    flows = {"main": {"sequence": [recall, {"approve": "Sure?", "by": "ana"}, "slow", recall]}}
    agents = {"payroll": for_finance(says("It is secret.")), "desk": says("Noted."), "slow": after(go, says("Done."))}
    async with office(agents, flows) as team:
        await team.ask("fay", "payroll", thread="t")
        run = await team.ask("fay", thread="t")

        async def shown_to(who):
            events = []
            async for event in team.team.watch(run.run_id, team.user(who)):
                events.append(event)
                go.set()
            state = await team.team.state(run.run_id, team.user(who))
            return str([events, [call.calling for call in state.calls.values()]])

        await team.team.answer(run.run_id, "yes", user=team.user("ana"))
        for shown in (await shown_to("ana"), await shown_to("ana")):  # As it happens, and afterwards.
            assert "Noted." in shown and "It is secret." not in shown
        assert "It is secret." in await shown_to("fay")
