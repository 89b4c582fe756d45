"""A run that is cut after any event of its journal, and then resumed, ends the same, and nothing runs twice."""

import asyncio
import json
import random
import sqlite3
from collections import Counter
from contextlib import AsyncExitStack, closing
from itertools import count

import pytest

from moot import PythonAgent, Team
from moot.launch.hosting import hosted
from moot_agents.kinds.base import AgentContext
from moot_coordinator.journal.store.sqlite.events import SqliteEvents
from moot_core import Limits
from moot_core.http.address import Address
from tests.coordinator.flows.cast import CHOICES, KINDS, PUBLIC, Cast, Trees, finish
from tests.support.actors import after, says

REQUEST = "go"
FLOWS = {
    "sequence": {"sequence": [{"call": "a", "as": "kept"}, {"call": "b", "input": "{{ kept }}", "cache": 60}]},
    "parallel": {"parallel": ["a", "bad", "a"], "merge": "editor"},
    "need": {"parallel": ["hang", "bad"], "need": "all", "fallback": "a"},
    "race": {"parallel": ["hang", "a"], "race": True, "merge": "editor"},
    "map": {"map": {"call": "a", "input": "{{ item }}{{ index }}"}, "over": "['x', 'y', 'z']", "limit": 2},
    "router": {"route": ["a", "b"], "by": "router", "top": 2},
    "turns": {"route": ["a", "b"], "by": "round-robin"},
    "least-busy": {"route": ["a", "b"], "by": "least-busy"},
    "rules": {"route": ["a"], "by": [{"when": "false", "to": "a"}], "default": "b"},
    "loop": {"loop": "a", "max": 2},
    "states": {"states": {"one": {"do": "a", "next": "two"}, "two": {"do": "b"}}},
    "supervise": {"supervise": ["a", "bad"], "by": "boss", "max": 2},
    "handoff": {"handoff": ["front", "middle", "back"], "max": 3},
    "converse": {"converse": ["a", "b"], "max": 3},
    "questions": {"parallel": ["asker", {"approve": "Go?", "fallback": "a"}], "timeout": 60},
    "timeout": {"sequence": ["hang"], "timeout": 0.05, "fallback": "asker"},
    "choices": {"map": {"question": "Which? {{ item }}", "choices": CHOICES}, "over": "['u', 'v', 'w', 'x']"},
    "error": {"call": "bad", "fallback": {"call": "a", "input": "{{ error.code }}: {{ error.message }}"}},
    "all": {
        "sequence": [
            {"parallel": "all"},
            {"handoff": "all"},
            {"converse": "all", "max": 2},
            {"supervise": "all", "by": "boss", "max": 1, "fallback": "a"},
        ]
    },
    "save": {
        "sequence": [
            {"call": "a", "save": "one"},
            {
                "parallel": [
                    "counter",
                    {"call": "b", "input": "{{ shared.one }}", "save": "one"},
                    {"loop": "counter", "max": 2},
                ]
            },
            {"parallel": [{"sequence": [{"call": "a", "save": "lost"}, "bad"]}, "counter"], "race": True, "limit": 1},
            {"call": "asker", "input": "{{ shared }}", "save": "two"},
        ]
    },
    "retries": {"call": "bad", "retries": 1, "fallback": "a"},
}
# A cut between taking a turn and journalling the choice skips that turn, so another agent may rightly be picked.
STEADY = [name for name in FLOWS if name not in ("turns", "least-busy")]


class Stage:
    """Agents that stay up, each with its own store, while coordinators come and go."""

    def __init__(self, folder, monkeypatch, servers):
        self.cast = Cast()
        self.store = None
        self._folder, self._monkeypatch, self._servers = folder, monkeypatch, servers
        self._urls, self._stores = {}, count()

    async def prepare(self, flows):
        self._flows, written = flows, json.dumps(flows)
        self._shared = {"count": 10} if "count" in written else {}
        for name, function in self.cast.agents.items():
            is_needed = f'"{name}"' in written or (name in PUBLIC and '"all"' in written)
            if is_needed and name not in self._urls:
                around = AgentContext(None, self._folder / f"{name}.db", Limits())
                server = hosted(name, PythonAgent(python=function), around, Address(), self._folder)
                self._urls[name] = await self._servers.enter_async_context(server)

    def new_store(self):
        self.store = self._folder / f"runs{next(self._stores)}.db"
        self._monkeypatch.setenv("MOOT_STORE", str(self.store))
        self.cast.messages.clear()
        self.cast.hung = 0

    def team(self):
        agents = {name: {"url": url, "internal": name not in PUBLIC} for name, url in self._urls.items()}
        if "counter" in agents:  # Only the team's own agent may read and write the shared state.
            agents["counter"] = {"python": "elsewhere:counter", "internal": True}
            self._monkeypatch.setenv("MOOT_AGENT_URLS", f"counter={self._urls['counter']}")
        return Team(agents, self._flows)

    async def whole_run(self):
        self.new_store()
        async with self.team() as team:
            return await finish(team, await team.ask(REQUEST, shared=self._shared))

    async def resume(self, run_id):
        async with self.team() as team:
            return await finish(team, await team.resume(run_id))

    def events(self):
        with closing(sqlite3.connect(self.store)) as db:
            return db.execute("SELECT id, run, type, body FROM events ORDER BY id").fetchall()

    def rewind(self, events):
        """Leaves the store as if its owner had died when these were all of the journal."""
        with closing(sqlite3.connect(self.store)) as db, db:
            for table in ("events", "questions", "counters", "cache"):
                db.execute(f"DELETE FROM {table}")
            db.executemany("INSERT INTO events (id, run, type, body) VALUES (?, ?, ?, ?)", events)
            status = "input_required" if events[-1][2] == "parked" else "working"
            db.execute("UPDATE runs SET status = ?, owner = NULL, due = 0", (status,))

    async def cut_run(self, writes, *, acted):
        """Starts a run whose owner stops at that many writes, before or after acting on the last. Gives its id."""
        cut, made = asyncio.Event(), count(1)

        def mortal(write):
            async def last(stored):
                await stored
                cut.set()
                await asyncio.Future()

            def cut_off(store, *arguments):
                if (number := next(made)) > writes:
                    if acted:
                        cut.set()
                    return asyncio.Future()
                stored = write(store, *arguments)
                return stored if acted or number < writes else pending.enter(last(stored))

            return cut_off

        async def drive():
            events = [event async for event in team.stream(REQUEST, shared=self._shared)]
            await finish(team, events[-1].run)
            cut.set()

        self.new_store()
        with self._monkeypatch.context() as patch:
            patch.setattr(SqliteEvents, "append", mortal(SqliteEvents.append))
            patch.setattr(SqliteEvents, "stop", mortal(SqliteEvents.stop))
            async with self.team() as team, _Tasks() as pending:
                pending.enter(drive())
                await cut.wait()
        return self.events()[0][1]


class _Tasks(AsyncExitStack):
    """Tasks that are canceled on leaving."""

    def enter(self, work):
        task = asyncio.create_task(work)
        self.push_async_callback(asyncio.wait, [task])
        self.callback(task.cancel)
        return task


@pytest.fixture
async def stage(tmp_path, monkeypatch):
    async with AsyncExitStack() as servers:
        yield Stage(tmp_path, monkeypatch, servers)


def ending(run):
    return run.status, run.answer, run.data, run.error, run.gaps, run.memory, run.shared, sorted(run.states)


async def check_every_prefix(stage):
    """The agents have already done everything, so no cut may make one of them run again."""
    whole = await stage.whole_run()
    events, messages = stage.events(), list(stage.cast.messages)
    for length in range(1, len(events)):
        stage.rewind(events[:length])
        where = f"cut after event {length}, {events[length - 1][3]}"
        assert ending(await stage.resume(whole.run_id)) == ending(whole), where
        assert stage.cast.messages == messages, where
    return whole


async def check_live_cuts(stage, choose):
    """The calls after the cut have yet to be made, and each must be made once."""
    whole = await stage.whole_run()
    messages = Counter(stage.cast.messages)
    hangs = sum(step.agent == "hang" for step in whole.steps)
    cuts = [(writes, acted) for writes in range(len(stage.events())) for acted in (False, True) if writes or acted]
    for writes, acted in choose(cuts):
        run = await stage.resume(await stage.cut_run(writes, acted=acted))
        where = f"cut at write {writes}, {'after' if acted else 'before'} acting on it"
        assert ending(run) == ending(whole), where
        assert Counter(stage.cast.messages) == messages and stage.cast.hung <= hangs, where
        assert await stage.cast.at_rest(), f"{where}: a call that is no longer wanted was left running"


@pytest.mark.parametrize("name", FLOWS)
@pytest.mark.quick_cases(6)
async def test_a_run_resumed_after_any_event_ends_the_same_and_calls_nobody_again(name, stage):
    await stage.prepare({"main": FLOWS[name]})
    assert (await check_every_prefix(stage)).status == "completed"


@pytest.mark.parametrize("name", STEADY)
@pytest.mark.quick_cases(2)
async def test_a_live_run_that_is_cut_makes_each_call_once(name, stage):
    await stage.prepare({"main": FLOWS[name]})
    await check_live_cuts(stage, lambda cuts: random.Random(name).sample(cuts, 3))


async def test_a_call_that_is_still_under_way_after_a_cut_is_reattached(stage):
    go_on = asyncio.Event()
    slow = stage.cast.agents["a"] = after(go_on, says("done"))
    await stage.prepare({"main": {"sequence": ["a"]}})
    run_id = await stage.cut_run(3, acted=False)
    assert stage.events()[-1][2] == "accepted"
    resumed = asyncio.create_task(stage.resume(run_id))
    assert not (await asyncio.wait([resumed], timeout=0.2))[0]
    go_on.set()
    assert ((await resumed).answer, slow.heard) == ("done", [REQUEST])


@pytest.mark.slow
@pytest.mark.parametrize("name", STEADY)
@pytest.mark.sample("sequence", "race", "map", "questions", "timeout", "retries")
async def test_a_live_run_that_is_cut_at_any_write_makes_each_call_once(name, stage):
    await stage.prepare({"main": FLOWS[name]})
    await check_live_cuts(stage, list)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(KINDS)))
@pytest.mark.sample("[0369]")
async def test_random_flows_survive_cuts(seed, stage):
    trees = Trees(seed, waits=False)
    top = trees.flow(2, KINDS[seed])
    await stage.prepare(trees.flows | {"main": {"sequence": ["a", top]}})
    await check_every_prefix(stage)
    await check_live_cuts(stage, lambda cuts: random.Random(seed).sample(cuts, min(len(cuts), 10)))
