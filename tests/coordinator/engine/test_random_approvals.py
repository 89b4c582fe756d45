"""Whatever befalls a run, nothing behind an approval runs without one for that very input, nor twice on one."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress

import pytest

from moot import AgentError, PythonAgent, Refusal, Team
from moot.launch.hosting import hosted
from moot_agents.kinds.base import AgentContext
from moot_core import Limits
from moot_core.http.address import Address

MOVES = 12
DESKS = ["junior", "senior"]


class Flows:
    """Each payment is sent `approval|payment|the approved input|its own input`."""

    def __init__(self, chance):
        self._chance = chance
        self._numbers = itertools.count()

    def any(self, depth):
        if depth == 0 or self._chance.random() < 0.4:
            return self._guarded()
        kind = self._chance.choice(["sequence", "parallel", "race", "fallback"])
        return _joined(kind, self.any(depth - 1), self.any(depth - 1))

    def _guarded(self):
        number = next(self._numbers)
        approve = {"approve": f"{number}|{{{{ input }}}}", "as": f"approved{number}"}
        return {"sequence": [self._quote(), approve, self._payments(number, 2)]}

    def _quote(self):
        return self._chance.choice(
            [
                {"handoff": DESKS},
                {"converse": DESKS, "max": 1},
                {"route": DESKS, "by": "round-robin"},
                {"call": "junior", "fallback": "senior"},
            ]
        )

    def _payments(self, approval, depth):
        if depth == 0 or self._chance.random() < 0.3:
            text = f"{approval}|{next(self._numbers)}|{{{{ approved{approval} }}}}|{{{{ input }}}}"
            return {"call": "pay", "input": text, "timeout": 0.3, "retries": self._chance.choice([0, 0, 0, 1])}
        kind = self._chance.choice(["sequence", "sequence", "parallel", "race", "fallback"])
        return _joined(kind, self._payments(approval, depth - 1), self._payments(approval, depth - 1))


def _joined(kind, first, second):
    if kind == "fallback":
        return {"sequence": [first], "fallback": second}
    if kind == "race":
        return {"parallel": [first, second], "race": True}
    return {kind: [first, second]}


class Bank:
    """Keeps count of the approvals given, and of the payments that did not report failure."""

    def __init__(self, chance):
        self.approved = Counter()
        self.paid = Counter()
        self.faults = []
        self.declined = 0
        self._chance = chance
        self._serials = itertools.count()

    async def quote(self, job):
        if self._chance.random() < 0.1:
            raise AgentError("No quote today.")
        return f"amount {next(self._serials)}"

    async def pay(self, job):
        approval, payment, amount, _ = job.text.split("|", 3)
        given = self.approved[f"{approval}|{amount}"]
        if not given:
            self.faults.append(f"Not approved: {job.text}")
        fate = self._chance.random()
        if fate < 0.35:
            self.declined += 1
            raise AgentError("Declined.")
        self.paid[payment, amount] += 1
        if self.paid[payment, amount] > given:
            self.faults.append(f"Paid twice on one approval: {job.text}")
        await asyncio.sleep(60 if fate > 0.9 else fate / 50)
        return f"receipt {next(self._serials)}"


class Operator:
    """Does one thing after another to a line of runs, each through a new coordinator that may not live to finish."""

    def __init__(self, chance, bank, urls, flow):
        self._chance, self._bank, self._urls, self._flow = chance, bank, urls, flow
        self.runs = []

    def _team(self):
        """With a desk switched off or described anew, as if the team file had been edited."""
        agents = {name: {"url": url} for name, url in self._urls.items()}
        edit = self._chance.choice([{}, {}, {"enabled": False}, {"description": "Has a new job."}])
        agents["junior"] |= edit
        return Team(agents, {"main": self._flow})

    async def start(self):
        async with self._team() as team:
            self.runs.append((await team.ask("Refund the order")).run_id)

    async def move(self):
        async with self._team() as team:
            acting = asyncio.create_task(self._act(team))
            fate = self._chance.random()
            await asyncio.wait([acting], timeout=self._chance.random() / 20 if fate < 0.3 else None)
            if fate < 0.08:
                with suppress(Refusal):
                    await team.cancel(self.runs[-1])
            if acting.done():
                return acting.result()
        acting.cancel()  # Only now that the team is closed, so that the run is left as a kill would leave it.
        await asyncio.gather(acting, return_exceptions=True)
        return None

    async def _act(self, team):
        with suppress(Refusal):
            run = await team.resume(self.runs[-1])
            if run.questions:
                await self._answer(team, run, self._chance.choice(run.questions))
                return
            retries = await asyncio.gather(*(team.retry(self._chance.choice(self.runs)) for _ in range(2)))
            self.runs += sorted({retry.run_id for retry in retries} - set(self.runs))

    async def _answer(self, team, run, question):
        answer = "yes" if self._chance.random() < 0.9 else "no"
        self._bank.approved[question.text] += answer == "yes"
        await team.answer(run.run_id, answer, question.id)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("seed", "flow_count"), [(0, 2), *((seed, 8) for seed in range(4))])
@pytest.mark.sample("[12]-*")
async def test_nothing_runs_unapproved_or_twice(seed, flow_count, tmp_path):
    chance = random.Random(seed)
    bank, flows, retries = Bank(chance), Flows(chance), 0
    async with AsyncExitStack() as servers:
        urls = {}
        for name, function in {"junior": bank.quote, "senior": bank.quote, "pay": bank.pay}.items():
            around = AgentContext(None, tmp_path / f"{name}.db", Limits())
            server = hosted(name, PythonAgent(python=function), around, Address(), tmp_path)
            urls[name] = await servers.enter_async_context(server)
        for _ in range(flow_count):
            operator = Operator(chance, bank, urls, flows.any(2))
            await operator.start()
            for _ in range(MOVES):
                await operator.move()
            retries += len(operator.runs) - 1
    assert bank.faults == []
    assert min(len(bank.paid), bank.declined, retries) >= flow_count / 2, "The runs are too tame to prove much."
