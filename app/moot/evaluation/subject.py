"""The team under test, and whether the cases can be put to it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from moot.evaluation.cases import Case, Turn
from moot.teamfile.errors import TeamError
from moot.teamfile.team import TeamSpec
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.flows.behind_approval import guarded_names
from moot_coordinator.flows.kinds.call import Call
from moot_coordinator.team_client import Request, TeamClient
from moot_core.config import unknown
from moot_core.errors import Refusal


@dataclass(frozen=True)
class Subject:
    """`free` are the agents whose tokens cost nothing. `judge_flows` has the flow that calls each internal judge."""

    team: TeamClient
    hops: int = 0
    free: Collection[str] = ()
    judge_flows: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_local(cls, coordinator: Coordinator, spec: TeamSpec, cases: Sequence[Case]) -> Self:
        """A judge is often internal, so that no request is routed to it. This coordinator gains a flow for each."""
        tools = {name: [used for _, used in agent.agents_used()] for name, agent in spec.agents.items()}
        guarded = guarded_names(spec.flows, tools)
        internal = [name for name, agent in spec.agents.items() if agent.internal and agent.enabled]
        internal += [name for name, flow in spec.flows.items() if flow.internal]
        expected = [turn.expect for case in cases for turn in case.conversation if turn.expect]
        judges = {expect.judge.by for expect in expected if expect.judge}
        # No name in a team file has a colon.
        judge_flows = {name: f"judge:{name}" for name in judges.intersection(internal) - guarded}
        flows = {flow: Call(call=name) for name, flow in judge_flows.items()}
        coordinator.settings = replace(coordinator.settings, flows={**coordinator.settings.flows, **flows})
        return cls(coordinator, judge_flows=judge_flows)

    def request_to_judge(self, name: str, text: str) -> Request:
        return Request(text, self.judge_flows.get(name, name), hops=self.hops)

    async def checked(self, cases: Sequence[Case]) -> Self:
        """Raises TeamError for every name that is not the team's and every request that it would refuse."""
        agents = {agent.name: agent for agent in await self.team.agents()}
        faults = []
        for case in cases:
            for turn in case.conversation:
                faults += [f"Case {case.title!r}, {fault}" for fault in await self._faults_of(turn, agents)]
        if faults:
            raise TeamError("\n".join([*dict.fromkeys(faults), "No case was run."]))
        return replace(self, free={name for name, agent in agents.items() if agent.priced})

    async def _faults_of(self, turn: Turn, agents: Mapping[str, AgentInfo]) -> list[str]:
        requests = {"to" if turn.to else "request": turn.as_request(hops=self.hops)}
        faults = []
        if turn.expect:
            strangers = [name for name in turn.expect.agents or () if name not in agents]
            faults += [f"agents: {unknown('agent', name, agents)}" for name in strangers]
            judge = turn.expect.judge
            if judge and self._is_kept_by_server(agents.get(judge.by)):
                faults.append(
                    f"judge: {judge.by!r} is internal, so a server lets no caller ask it. If any caller may, "
                    f"give the team a flow such as `judge: {{call: {judge.by}}}`, and put that in `by`."
                )
            elif judge:
                requests["judge"] = self.request_to_judge(judge.by, judge.rubric)
        for key, request in requests.items():
            try:
                await self.team.check(request)
            except Refusal as refusal:
                if refusal.kind != "invalid":
                    raise
                faults.append(f"{key}: {refusal}")
        return faults

    def _is_kept_by_server(self, agent: AgentInfo | None) -> bool:
        return agent is not None and agent.internal and not isinstance(self.team, Coordinator)
