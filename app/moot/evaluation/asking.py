"""Carrying one request of a case as far as its `answers` and `approve` take it."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from moot.evaluation.approving import covers
from moot_coordinator.journal.run_view import OpenQuestion, Run
from moot_coordinator.team_client import Request, TeamClient, result_of
from moot_core.errors import Refusal

# A little more than the minute of `runs_per_minute`.
_PATIENCE_SECONDS = 65
_PAUSE_SECONDS = 0.5


class Outcome(NamedTuple):
    """The run as it ended, or as it waited for what the case does not say. `seconds` omits any wait to start it."""

    run: Run
    seconds: float


class _Script:
    """What the person of a case says. Each answer and each approval is used once."""

    def __init__(self, answers: Sequence[str], approve: Sequence[str]) -> None:
        self._answers = list(answers)
        # The most exact first, so that a loose one is not used up by an approval that another was written for.
        self._approve = sorted(approve, key=len, reverse=True)

    def take_reply(self, question: OpenQuestion) -> str | None:
        if question.by:
            return None
        if question.kind == "question":
            return self._answers.pop(0) if self._answers else None
        for text in self._approve:
            if covers(text, question.text):
                self._approve.remove(text)
                return "yes"
        return None


class Asker:
    """Makes an evaluation's runs, and leaves none of them working or waiting."""

    def __init__(self, team: TeamClient) -> None:
        self._team = team
        self._under_way = 0
        self._last_ended = 0.0

    async def ask(self, request: Request, answers: Sequence[str] = (), approve: Sequence[str] = ()) -> Outcome:
        run_id = await self._start(replace(request, id=secrets.token_hex(), evaluation=True))
        began = time.monotonic()
        self._under_way += 1
        run = None
        try:
            run = await self._carry(run_id, _Script(answers, approve))
            return Outcome(run, time.monotonic() - began)
        finally:
            if run is None or not run.ended:
                await self._cancel(run_id)
            self._under_way -= 1
            self._last_ended = time.monotonic()

    async def _start(self, request: Request) -> str:
        """Waits out the team's limits on runs, which say nothing of how good it is."""
        began = time.monotonic()
        while True:
            try:
                return await self._start_once(request)
            except Refusal as refusal:
                waited = time.monotonic() - max(began, self._last_ended)
                may_clear = self._under_way or waited < _PATIENCE_SECONDS
                if not (refusal.kind == "busy" and may_clear):
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _start_once(self, request: Request) -> str:
        """A start goes on when its caller is canceled, so its run is waited for and canceled too."""
        starting = asyncio.create_task(self._team.start(request))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            with suppress(Refusal):
                await self._cancel(await starting)
            raise

    async def _cancel(self, run_id: str) -> None:
        canceling = asyncio.create_task(self._team.cancel(run_id))
        with suppress(Refusal):  # It ended in that very moment.
            try:
                await asyncio.shield(canceling)
            except asyncio.CancelledError:
                with suppress(Refusal):
                    await canceling
                raise

    async def _carry(self, run_id: str, script: _Script) -> Run:
        while True:
            run = await result_of(self._team.watch(run_id))
            if not await self._reply(run, script):
                return run

    async def _reply(self, run: Run, script: _Script) -> bool:
        """Replies to the first question that the script can. False if there is none."""
        for question in _in_order(run):
            reply = script.take_reply(question)
            if reply is not None:
                await self._answer(run, reply, question)
                return True
        return False

    async def _answer(self, run: Run, reply: str, question: OpenQuestion) -> None:
        try:
            await self._team.answer(run.run_id, reply, question.id)
        except Refusal as refusal:
            # With `wrong_state`, somebody else has just answered or canceled it.
            if refusal.kind != "wrong_state":
                raise


def _in_order(run: Run) -> list[OpenQuestion]:
    """Agents that ask at once do so in any order, but their calls are made in the flow's."""
    waiting = [step.agent for step in run.steps if step.status == "input_required"]
    return sorted(
        run.questions, key=lambda question: waiting.index(question.agent) if question.agent in waiting else -1
    )
