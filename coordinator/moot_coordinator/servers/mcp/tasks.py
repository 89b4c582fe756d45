"""The tasks extension of 2026-07-28: the client waits for a long run, so the model need not call get_run.

A task is a view of a run, and its id holds the run's. So any process can serve it, after a restart too.
"""

import secrets
from collections.abc import Callable
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from moot_coordinator.access.permissions import view_for
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import Run, view
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.mcp import elicitation
from moot_coordinator.servers.mcp.callers import caller
from moot_coordinator.servers.mcp.size_limits import cut
from moot_core.errors import Refusal

EXTENSION = "io.modelcontextprotocol/tasks"
_POLL_MS = 1000
_MOST_REMEMBERED = 1000
# Whether the call behind a task began its run, or only waits for it.
_BEGAN, _WAITS = "began", "waits"

Context = ServerRequestContext[Any]
Task = dict[str, Any]


class _TaskParams(types.RequestParams):
    task_id: str


class _UpdateParams(_TaskParams):
    input_responses: types.InputResponses


def has_tasks(context: Context) -> bool:
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        return False
    capabilities = context.session.client_capabilities
    return capabilities is not None and EXTENSION in (capabilities.extensions or {})


class Tasks:
    """A task ends when its run does, or when the run has a question that no form settles."""

    def __init__(
        self, coordinator: Coordinator, result_of: Callable[[Context, Run, str], types.CallToolResult]
    ) -> None:
        self._coordinator = coordinator
        self._result_of = result_of
        # Tasks that ended before their runs did. One that is forgotten follows its run again, which loses nothing.
        self._ended_early: dict[tuple[str, str], Task] = {}

    def add_to(self, server: Server[Any]) -> None:
        server.extensions[EXTENSION] = {}
        server.add_request_handler("tasks/get", _TaskParams, self._get)
        server.add_request_handler("tasks/update", _UpdateParams, self._update)
        server.add_request_handler("tasks/cancel", _TaskParams, self._cancel)

    async def create(self, context: Context, run_id: str, *, began_the_run: bool) -> Task:
        task_id = f"{run_id}.{_BEGAN if began_the_run else _WAITS}.{secrets.token_hex(4)}"
        state = await self._coordinator.state(run_id, caller(context))
        return _working(task_id, state) | {"resultType": "task"}

    async def _get(self, context: Context, params: _TaskParams) -> Task:
        task_id = params.task_id
        state = await self._take_up(context, task_id)
        ended = self._ended(context, task_id)
        if ended:
            return ended
        if state.status == "canceled":
            return _task(task_id, state, "cancelled")
        if state.ended:
            return self._completed(context, task_id, state)
        if not state.open:
            return _working(task_id, state)
        questions = elicitation.questions_for(context, view(state))
        if not questions:
            return self._end_early(context, self._completed(context, task_id, state))
        forms = {question.id: _dumped(elicitation.request(question)) for question in questions}
        return _task(task_id, state, "input_required") | {"inputRequests": forms}

    async def _update(self, context: Context, params: _UpdateParams) -> Task:
        task_id, responses = params.task_id, params.input_responses
        state = await self._take_up(context, task_id)
        if self._ended(context, task_id):
            return {}
        questions = [each for each in elicitation.questions_for(context, view(state)) if each.id in responses]
        user = caller(context)
        answered = [
            await elicitation.pass_on(self._coordinator, state.run_id, question, responses[question.id], user)
            for question in questions
        ]
        state = await self._coordinator.state(state.run_id, user)
        note = elicitation.late_note(state, responses, user)
        if note or not all(answered):  # A form may be sent only once, so the model is told of the question.
            self._end_early(context, self._completed(context, task_id, state, note))
        return {}

    async def _cancel(self, context: Context, params: _TaskParams) -> Task:
        """As with a tool call, only the task that began a run takes the run with it."""
        task_id = params.task_id
        state = await self._take_up(context, task_id)
        if state.ended or self._ended(context, task_id):
            return {}
        if task_id.split(".")[1] == _BEGAN:
            with suppress(Refusal):  # It has just ended.
                await self._coordinator.cancel(state.run_id, caller(context))
        else:
            self._end_early(context, _task(task_id, state, "cancelled"))
        return {}

    async def _take_up(self, context: Context, task_id: str) -> RunState:
        """The task's run as it stands. If the run's owner has died, this process now carries it on."""
        if not has_tasks(context):
            required: Any = {"requiredCapabilities": {"extensions": {EXTENSION: {}}}}
            raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, f"Declare the extension {EXTENSION}.", required)
        parts = task_id.split(".")
        if len(parts) == 3 and parts[1] in (_BEGAN, _WAITS) and len(task_id) < 100:
            watch = self._coordinator.follow(parts[0], caller(context))
            with suppress(Refusal):
                async with aclosing(watch.events()) as events:
                    await anext(events)
                return watch.state
        raise MCPError(types.INVALID_PARAMS, "No task has that id. Call list_runs to find its run.")

    def _completed(self, context: Context, task_id: str, state: RunState, note: str = "") -> Task:
        """A run that failed too, since `failed` is only for an error of the protocol's."""
        return _task(task_id, state, "completed") | {
            "result": _dumped(self._result_of(context, view_for(caller(context), state), note))
        }

    def _ended(self, context: Context, task_id: str) -> Task | None:
        return self._ended_early.get((caller(context).name, task_id))

    def _end_early(self, context: Context, task: Task) -> Task:
        self._ended_early[caller(context).name, task["taskId"]] = task
        if len(self._ended_early) > _MOST_REMEMBERED:
            del self._ended_early[next(iter(self._ended_early))]
        return task


def _task(task_id: str, state: RunState, status: str) -> Task:
    return {
        "taskId": task_id,
        "status": status,
        "createdAt": datetime.fromtimestamp(state.started.at, UTC).isoformat(),
        "lastUpdatedAt": datetime.fromtimestamp(state.updated, UTC).isoformat(),
        "ttlMs": None,  # It lasts until its run is pruned.
        "pollIntervalMs": _POLL_MS,
    }


def _working(task_id: str, state: RunState) -> Task:
    agents = ", ".join(dict.fromkeys(call.agent for call in state.unfinished.values()))
    return _task(task_id, state, "working") | {"statusMessage": cut(f"Waiting for {agents or 'the team'}", 300)}


def _dumped(model: types.CallToolResult | types.ElicitRequest) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)
