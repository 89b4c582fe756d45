"""Prometheus counters and histograms of this process's calls and runs."""

from functools import cache
from typing import TYPE_CHECKING

from moot_coordinator.engine.endings import call_ending, run_ending
from moot_coordinator.engine.run_logging import log_event
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import RunState
from moot_core import Usage

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

_BUCKETS = (0.01, 0.05, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0)


class RunMetrics:
    """Hears each event of one coordinator's runs. It counts only once a server has asked for its registry."""

    def __init__(self) -> None:
        self._counters: _Counters | None = None

    def expose(self) -> "CollectorRegistry":
        if self._counters is None:
            self._counters = _Counters()
        return self._counters.registry

    def count(self, run: RunState, event: ev.Event) -> None:
        log_event(run, event)
        if self._counters:
            self._counters.count(run, event)


class _Counters:
    def __init__(self) -> None:
        # Here, because `moot ask` and `moot mcp` serve no metrics, and should not wait for the import.
        from prometheus_client import CollectorRegistry, Counter, Histogram

        self.registry = registry = CollectorRegistry()
        runs = Counter("moot_runs", "Runs that ended here.", ["status", "error"], registry=registry)
        calls = Counter("moot_calls", "Calls to agents that ended.", ["agent", "status", "error"], registry=registry)
        tokens = Counter("moot_tokens", "Tokens that agents reported.", ["agent"], registry=registry)
        cost = Counter("moot_cost_dollars", "US dollars that agents reported.", ["agent"], registry=registry)
        self._run_seconds = Histogram(
            "moot_run_seconds", "From a run's start to its end, waiting included.", buckets=_BUCKETS, registry=registry
        )
        call_seconds = Histogram(
            "moot_call_seconds", "How long agents worked on a call.", ["agent"], buckets=_BUCKETS, registry=registry
        )
        # Finding a series by its labels costs more than adding to it.
        self._runs = cache(runs.labels)
        self._calls = cache(calls.labels)
        self._tokens = cache(tokens.labels)
        self._cost = cache(cost.labels)
        self._call_seconds = cache(call_seconds.labels)

    def count(self, run: RunState, event: ev.Event) -> None:
        match event:
            case ev.Paused():
                self._count_usage(run.calls[event.path].agent, event.question.usage)
            case ev.Finished():
                self._count_call(run, event)
            case ev.Released() if event.used:
                self._count_usage(run.calls[event.path].agent, event.used)
            case ev.Ended():
                ending = run_ending(run, event)
                self._runs(ending.status, ending.error).inc()
                self._run_seconds.observe(ending.seconds)

    def _count_call(self, run: RunState, event: ev.Finished) -> None:
        ending = call_ending(run, event)
        self._calls(event.agent, ending.status, ending.error).inc()
        if event.instead:  # No agent worked on it.
            return
        outcome = event.reply or event.failure
        if outcome:
            self._call_seconds(event.agent).observe(ending.seconds)
            self._count_usage(event.agent, outcome.usage)
        elif event.used:
            self._count_usage(event.agent, event.used)

    def _count_usage(self, agent: str, usage: Usage) -> None:
        # A counter raises if it is made to go down, and these figures are the agent's own.
        self._tokens(agent).inc(max(0, usage.tokens))
        self._cost(agent).inc(max(0.0, usage.cost))
