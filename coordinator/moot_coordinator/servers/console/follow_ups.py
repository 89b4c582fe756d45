"""A request that goes on from an earlier one: in its thread, and to its recipient."""

from dataclasses import replace

from moot_coordinator.access.permissions import owns
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.ids import run_id_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.team_client import Request
from moot_core.errors import Refusal
from moot_core.users import User


async def follow_up(coordinator: Coordinator, run_id: str, request: Request, user: User) -> None:
    run = await coordinator.state(run_id, user)
    if not owns(user, run.started.owner):
        raise Refusal("Only whoever made a request can follow it up. Ask one of your own.", "forbidden")
    is_sent_again = request.id and await coordinator.store.runs.count(
        RunQuery(1, ids=[run_id_of(request.id, user.name)])
    )
    if not is_sent_again:
        await check_thread_is_free(coordinator, run, user)
        await coordinator.start(replace(request, to=Request.of_run(run.started).to, thread=run.started.thread), user)


async def check_thread_is_free(coordinator: Coordinator, run: RunState, user: User) -> None:
    """A run that is started behind one that waits for a person fails at once."""
    started = run.started
    if await coordinator.store.runs.count(RunQuery(1, user, started.thread, ["input_required"], owner=started.owner)):
        raise Refusal("A run in this thread waits for an answer. Answer or cancel it first.", "wrong_state")
