"""Prometheus metrics, at `/metrics`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import Gauge, Metric, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.team_settings import Cause
from moot_core.users import user_of


def metrics_route(coordinator: Coordinator) -> Route:
    """The engine counts what has happened. The gauges here say how things stand, and are set when they are read."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = coordinator.metrics.expose()
    ProcessCollector(registry=registry)
    unfinished = Gauge("moot_runs_unfinished", "Runs in the store that have not ended.", ["status"], registry=registry)
    agent_up = Gauge("moot_agent_up", "0 while an agent is down.", ["agent"], registry=registry)
    replicas_down = Gauge("moot_agent_replicas_down", "Replicas that are down.", ["agent"], registry=registry)
    agent_calls = Gauge("moot_agent_calls", "Calls under way or waiting for a slot.", ["agent"], registry=registry)
    unapplied = Gauge("moot_edit_unapplied", "1 while a saved edit is not in force.", ["cause"], registry=registry)

    async def metrics(request: Request) -> Response:
        counts = await coordinator.store.runs.unfinished()
        for gauge in (unfinished, agent_up, replicas_down, agent_calls):
            gauge.clear()  # An agent may have left the team.
        for status, count in counts.items():
            unfinished.labels(status).set(count)
        for cause in get_args(Cause):
            unapplied.labels(cause).set(cause in coordinator.settings.unapplied)
        for agent in coordinator.directory.glance():
            agent_up.labels(agent.name).set(agent.status != "down")
            replicas_down.labels(agent.name).set(len(agent.replicas_down))
        for name, member in coordinator.directory.members.items():
            agent_calls.labels(name).set(member.load)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        shown: Collector = registry
        if coordinator.settings.auth:
            team = coordinator.seen_by(user_of(request.scope))
            shown = _OnlyAgents(registry, {*team.roster.members, *team.flows})
        return Response(encode(shown), headers={"Content-Type": media_type, "Cache-Control": "no-store"})

    return Route("/metrics", metrics)


@dataclass
class _OnlyAgents(Collector):
    """It lists what to keep, since an agent's counters outlast its entry in the team file, and so its `users`."""

    whole: Collector
    names: Collection[str]

    def collect(self) -> Iterator[Metric]:
        for metric in self.whole.collect():
            metric.samples = [sample for sample in metric.samples if self._keeps(sample.labels)]
            yield metric

    def _keeps(self, labels: dict[str, str]) -> bool:
        return "agent" not in labels or labels["agent"] in self.names
