"""What each MCP tool does."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext

from moot_coordinator.access.approvers import with_warnings
from moot_coordinator.access.permissions import model_may_answer
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.engine.answers import open_question
from moot_coordinator.journal.run_view import Run
from moot_coordinator.servers.mcp import listings, results
from moot_coordinator.servers.mcp.advice import advice_for, approval_advice
from moot_coordinator.servers.mcp.arguments import Arguments
from moot_coordinator.servers.mcp.callers import caller
from moot_coordinator.servers.mcp.clients import for_client
from moot_coordinator.servers.mcp.tasks import Task, Tasks, has_tasks
from moot_coordinator.servers.mcp.tools import flow_tools
from moot_coordinator.servers.mcp.waiting import Wait
from moot_coordinator.team_client import Recipient, Request
from moot_core import File
from moot_core.background import Background
from moot_core.errors import Refusal
from moot_core.users import User

Context = ServerRequestContext[Any]
Result = types.CallToolResult | types.InputRequiredResult | Task
# A file of the workspace, by its path. Raises Refusal for one that may not be read.
ReadFile = Callable[[str], File]

# A run that takes longer than this becomes a task, for a client that has them.
_SECONDS_BEFORE_TASK = 2.0


class ToolCalls:
    def __init__(
        self, coordinator: Coordinator, options: str, read_file: ReadFile, wait_seconds: float, background: Background
    ) -> None:
        self._coordinator = coordinator
        self._options = options
        self._read_file = read_file
        self._wait_seconds = wait_seconds
        self._background = background
        self.tasks = Tasks(coordinator, self._task_result)

    async def call(self, context: Context, params: types.CallToolRequestParams, arguments: Arguments) -> Result:
        coordinator, user = self._coordinator, caller(context)
        match params.name:
            case "list_agents":
                agents = [agent for agent in await coordinator.agents(user) if not agent.internal]
                return listings.agents_result(agents, arguments.offset)
            case "list_runs":
                limit = min(arguments.limit or 20, 100)
                return listings.runs_result(
                    await coordinator.run_summaries(limit, user=user), coordinator.settings.auth
                )
            case "cancel":
                return self._result(await coordinator.cancel(arguments.run_id, user), arguments)
            case "get_run" if arguments.only_reads:  # It waits for nothing, and shows the person no form.
                return self._result(await coordinator.get(arguments.run_id, user), arguments)
            case _:
                return await self._act_and_wait(context, params, arguments)

    async def _act_and_wait(
        self, context: Context, params: types.CallToolRequestParams, arguments: Arguments
    ) -> Result:
        user = caller(context)
        if params.request_state:  # The call returned questions and comes again. It must not act a second time.
            run_id, responses = params.request_state, params.input_responses or {}
        else:
            run_id, responses = await self._act(params.name, arguments, user), None
        began_the_run = params.name not in ("get_run", "answer")
        # A model that says how long to wait means to do something else afterwards.
        may_be_task = arguments.wait_seconds is None and has_tasks(context)
        seconds = self._wait_seconds if arguments.wait_seconds is None else arguments.wait_seconds
        if may_be_task:
            seconds = min(seconds, _SECONDS_BEFORE_TASK)
        wait = Wait(self._coordinator, context, run_id, seconds)
        try:
            outcome = await wait.result(responses)
        except asyncio.CancelledError:
            if began_the_run and _was_canceled(context):
                self._background.start(self._cancel(run_id, user))
            raise
        note = await wait.late_note()
        if note:
            return self._result(await self._coordinator.get(run_id, user), arguments, note)
        if not isinstance(outcome, Run):
            return outcome
        if may_be_task and outcome.status == "working" and not outcome.questions:
            return await self.tasks.create(context, run_id, began_the_run=began_the_run)
        return self._result(outcome, arguments)

    async def _act(self, tool: str, arguments: Arguments, user: User) -> str:
        """Does what the tool is for, and gives the run to wait on."""
        coordinator = self._coordinator
        match tool:
            case "ask":
                return await self._start(arguments.steps or arguments.to, arguments, user)
            case "get_run":
                return arguments.run_id
            case "retry":
                return await coordinator.retry(arguments.run_id, user)
            case "answer":
                await self._answer(arguments, user)
                return arguments.run_id
            case _:
                flow = flow_tools(coordinator.settings.public_flows)[tool]
                return await self._start(flow, arguments, user)

    async def _start(self, to: Recipient, arguments: Arguments, user: User) -> str:
        files = await self._read_files(arguments.files) if arguments.files else []
        request = Request(arguments.request, to, arguments.thread, arguments.data, files, shared=arguments.shared)
        return await self._coordinator.start(request, user)

    async def _read_files(self, paths: Sequence[str]) -> list[File]:
        if self._coordinator.settings.auth:
            raise Refusal("This server has users, so `files` may not read its workspace. Put the text in `request`.")
        return await asyncio.to_thread(lambda: list(dict.fromkeys(map(self._read_file, paths))))

    async def _answer(self, arguments: Arguments, user: User) -> None:
        run = await self._coordinator.state(arguments.run_id, user)
        question = open_question(run, arguments.question_id, user)
        if not model_may_answer(question.kind, caller_approves=self._coordinator.settings.caller_approves):
            raise Refusal(approval_advice(run.run_id, question.id, self._options, question.by))
        await self._coordinator.answer(run.run_id, arguments.text, question.id, user)

    async def _cancel(self, run_id: str, user: User) -> None:
        with suppress(Refusal):
            await self._coordinator.cancel(run_id, user)

    def _result(self, run: Run, arguments: Arguments, note: str = "") -> types.CallToolResult:
        advice = advice_for(run, self._options, caller_approves=self._coordinator.settings.caller_approves)
        return results.run_result(run, note + advice, offset=arguments.offset, step=arguments.step)

    def _task_result(self, context: Context, run: Run, note: str) -> types.CallToolResult:
        return for_client(context, self._result(with_warnings(run, self._coordinator.settings.auth), Arguments(), note))


def _was_canceled(context: Context) -> bool:
    """Whether the client sent a cancellation, as opposed to going away.

    The SDK ends the handler in the same way for both, and keeps the difference on the request's channel, under a
    private name that a test watches. Over HTTP from 2026-07-28, both are a closed stream. That counts as going away,
    so that a dropped connection loses no work.
    """
    cancellation = getattr(context.session._request_outbound, "cancel_requested", None)
    return bool(cancellation and cancellation.is_set())
