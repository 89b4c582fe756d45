"""Whether a run can be retried to any purpose, and which runs are its other tries."""

from pydantic_core import from_json, to_json

from moot_coordinator.access.permissions import check_owns
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.journal.summary import summary_of
from moot_coordinator.servers.console.follow_ups import check_thread_is_free
from moot_coordinator.team_client import Request
from moot_core.errors import Refusal
from moot_core.users import User


async def retry_once(coordinator: Coordinator, run_id: str, user: User) -> str:
    """The retry's id. A page that is out of date is led to the retry that there is, and starts no other."""
    run = await coordinator.state(run_id, user)
    check_owns(user, run)
    line = await coordinator.store.threads.line_of(run_id, run.started)
    if line[-1] != run_id:
        return line[-1]
    await check_retry_would_work(coordinator, run, user)
    return await coordinator.retry(run_id, user)


async def check_retry_would_work(coordinator: Coordinator, run: RunState, user: User) -> None:
    """For the last of a run's tries."""
    if not run.ended:
        raise Refusal("This run has not ended. Answer or cancel it first.", "wrong_state")
    request = Request.of_run(run.started)
    await coordinator.check(request, user)
    if run.is_whole or (_would_be_reused_whole(run) and not _has_flow_changed(coordinator, run, request)):
        raise Refusal("A retry would only repeat this run's answer. For a fresh one, ask again.", "wrong_state")
    await check_thread_is_free(coordinator, run, user)


def _would_be_reused_whole(run: RunState) -> bool:
    """As a run is that is partial only because a loop reached its `max`."""
    if run.status != "completed" or run.invalid:
        return False
    approvals = [run.answers.get(asked.id) for asked in run.asked.values() if asked.kind == "approval"]
    return (
        all(call.reply for call in run.calls.values())
        and all(routed.decision.agents for routed in run.routes.values())
        and all(answer and is_stored_yes(answer.text) for answer in approvals)
    )


def _has_flow_changed(coordinator: Coordinator, run: RunState, request: Request) -> bool:
    _, flows = coordinator.settings.flows_for(request.to or "main")
    return bool(from_json(to_json(flows)) != run.started.flows)


async def retry_values(coordinator: Coordinator, run: RunState, user: User) -> dict[str, object]:
    """For run_actions.html. `no_retry` is None where Retry is offered, and otherwise why not, if that needs saying."""
    line = await coordinator.store.threads.line_of(run.run_id, run.started)
    tries = await coordinator.summaries(RunQuery(len(line), user, ids=line))
    no_retry: str | None = ""
    if run.ended and not run.is_whole and line[-1] == run.run_id:
        try:
            await check_retry_would_work(coordinator, run, user)
            no_retry = None
        except Refusal as refusal:
            no_retry = str(refusal)
    # Of the state that the page shows, since the run may have moved on by now.
    is_queued = any(each.run_id == run.run_id and each.label == "queued" for each in tries)
    return {"summary": summary_of(run, is_queued=is_queued), "tries": tries[::-1], "no_retry": no_retry}
