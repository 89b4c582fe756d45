"""One tool call's wait for a run: progress, questions for the person, and a return before the client gives up."""

import asyncio
from contextlib import aclosing, suppress
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types import InputRequiredResult, InputResponses
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import OpenQuestion, Run, RunEvent
from moot_coordinator.servers.mcp import elicitation
from moot_coordinator.servers.mcp.callers import caller

# A question ends the wait this long after it is asked, if other branches keep the run working.
_QUESTION_SECONDS = 3.0
# Even a call that will not wait takes up a run whose owner died.
_SHORTEST_SECONDS = 0.02
_PROGRESS_GAP_SECONDS = 0.1
_QUIET_SECONDS = 5.0


class Wait:
    def __init__(
        self, coordinator: Coordinator, context: ServerRequestContext[Any], run_id: str, seconds: float
    ) -> None:
        self._coordinator = coordinator
        self._context = context
        self._run_id = run_id
        self._user = caller(context)
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + max(seconds, _SHORTEST_SECONDS)
        self._reports = 0
        self._results: dict[str, object] = {}
        self._last_chunk_at = 0.0

    async def result(self, responses: InputResponses | None) -> Run | InputRequiredResult:
        """`responses` are what the person said to the questions that an earlier try of this call returned."""
        if responses is not None and not await self._take_answers(responses):
            return await self._watch()
        while True:
            run = await self._watch()
            questions = elicitation.questions_for(self._context, run)
            if not questions:
                return run
            if self._context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                requests: Any = {question.id: elicitation.request(question) for question in questions}
                return InputRequiredResult(input_requests=requests, request_state=run.run_id)
            if not await self._elicit(questions[0]):
                return await self._coordinator.get(self._run_id, self._user)

    async def late_note(self) -> str:
        """Empty unless the person filled in a form for a question that had closed."""
        if not self._results:
            return ""
        run = await self._coordinator.state(self._run_id, self._user)
        return elicitation.late_note(run, self._results, self._user)

    async def _take_answers(self, responses: InputResponses) -> bool:
        """False if the person left any form empty, or there was none."""
        self._results.update(responses)
        run = await self._coordinator.get(self._run_id, self._user)
        questions = [question for question in run.questions if question.id in responses]
        results = [await self._take_answer(question, responses[question.id]) for question in questions]
        return bool(results) and all(results)

    async def _watch(self) -> Run:
        """The run once it stops, or as it stands when the time is up."""
        meta = self._context.meta or {}
        if meta.get("progress_token") is None:
            with suppress(TimeoutError):  # Most runs are short, and nobody is listening to their events.
                async with asyncio.timeout_at(self._at_most(_QUIET_SECONDS)):
                    return await self._coordinator.outcome(self._run_id, self._user)
        events = self._coordinator.watch(self._run_id, self._user)
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline) as timeout, aclosing(events):
                async for event in events:
                    if event.run:
                        return event.run
                    if event.type == "question" and not timeout.expired():
                        timeout.reschedule(self._at_most(_QUESTION_SECONDS))
                    await self._report(event)
        return await self._coordinator.get(self._run_id, self._user)

    def _at_most(self, seconds: float) -> float:
        return min(self._deadline, self._clock() + seconds)

    async def _report(self, event: RunEvent) -> None:
        if event.type == "chunk":
            if self._clock() - self._last_chunk_at < _PROGRESS_GAP_SECONDS:
                return
            self._last_chunk_at = self._clock()
        self._reports += 1
        await self._context.session.report_progress(self._reports, None, str(event))

    async def _elicit(self, question: OpenQuestion) -> bool:
        form, context = elicitation.form(question), self._context
        try:
            async with asyncio.timeout_at(self._deadline):
                result = await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
        except (TimeoutError, MCPError, ValueError):
            return False
        self._results[question.id] = result
        return await self._take_answer(question, result)

    async def _take_answer(self, question: OpenQuestion, result: object) -> bool:
        return await elicitation.pass_on(self._coordinator, self._run_id, question, result, self._user)
