"""What a run starts from, beside its own journal: the team, its thread, and the runs that it retries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from moot_coordinator.directory import Roster
from moot_coordinator.engine.run_access import RunAccess
from moot_coordinator.engine.run_retry import Reusable
from moot_coordinator.engine.services import Services
from moot_coordinator.flows import Step
from moot_coordinator.flows.plan import parse_flows
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunStore
from moot_coordinator.journal.store.threads import Attachment, Turn
from moot_coordinator.journal.writer import Journal
from moot_coordinator.team_settings import TeamSettings
from moot_core.background import Background


@dataclass(frozen=True)
class RunContext:
    """`background` holds the tasks that may outlast a step, such as a cancel on its way."""

    journal: Journal
    services: Services
    background: Background
    roster: Roster
    flows: Mapping[str, Step]
    turns: Sequence[Turn]
    attachments: Sequence[Attachment]
    thread: ev.ThreadState
    reusable: Reusable
    access: RunAccess


async def load_context(
    journal: Journal,
    services: Services,
    background: Background,
    roster: Roster,
    settings: TeamSettings,
    flows: Mapping[str, Step] | None,
) -> RunContext:
    """With no `flows`, they are parsed from the run's own copy."""
    run, store = journal.state, services.store
    before = await store.threads.thread_before(run.run_id, run.started)
    thread = before.state
    earlier = await _retried_runs(run, store)
    if earlier:  # A retry sees the thread as the run that it retries did, or its paths and inputs would differ.
        before = await store.threads.thread_before(earlier[0].run_id, earlier[0].started)
        thread = replace(thread, notes=before.state.notes)
    if flows is None:
        flows = parse_flows(run.started.flows)
    reusable = Reusable(earlier)
    access = RunAccess(journal, services, settings, flows)
    return RunContext(
        journal, services, background, roster, flows, before.turns, before.attachments, thread, reusable, access
    )


async def _retried_runs(run: RunState, store: RunStore) -> list[RunState]:
    if not run.started.retry_of:
        return []
    line = await store.threads.line_of(run.run_id, run.started)
    journals = await store.events.read_many(line[: line.index(run.run_id)])
    return [RunState(run_id, events) for run_id, events in journals.items()]
