"""A job as a turn of a coding agent's session. What is needed to find the session again is in the job's state."""

import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from moot_agents.kinds.acp import prompts
from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.copies import Copy, remove_abandoned
from moot_agents.kinds.acp.pool import Pool
from moot_agents.kinds.acp.profile import Json
from moot_agents.kinds.acp.session import Session
from moot_agents.kinds.acp.turn import Turn, Work
from moot_agents.processes.threads import in_thread
from moot_core import AgentError, Handler, Job, Question, Reply, Usage
from moot_core.messages import is_approval

_PLAIN_NO = ("", "n", "no", "reject", "deny")
_FILES_NAMED = 5
_token = partial(secrets.token_hex, 8)


class _Record(BaseModel):
    """One session of a conversation. `stamp` changes with each turn.

    `instructions` are those that it has had. They are None until it has got through a prompt.
    """

    key: str = Field(default_factory=_token)
    stamp: str = ""
    session_id: str = ""
    folder: str = ""
    instructions: str | None = None
    totals: Usage = Usage()


@asynccontextmanager
async def acp_handler(config: AcpConfig) -> AsyncIterator[Handler]:
    if not config.may_edit:
        await in_thread(remove_abandoned)
    async with aclosing(Pool()) as pool:

        async def handle(job: Job) -> Reply | Question:
            record = _Record.model_validate(job.state.get("sessions", {}).get(str(job.workspace), {}))
            async with pool.locked(record.key):
                return await _Call(config, pool, job, record, _work_so_far(job)).run()

        yield handle


def _work_so_far(job: Job) -> Work:
    if job.answer is None:
        return Work()
    saved = job.state.pop(job.channel.task_id, None)
    if saved is None:
        raise AgentError("It has lost its place in this work, so it cannot use the answer.", code="interrupted")
    return Work.model_validate(saved)


@dataclass
class _Call:
    config: AcpConfig
    pool: Pool
    job: Job
    record: _Record
    work: Work

    async def run(self) -> Reply | Question:
        hints = self.job.channel.hints
        copy = Copy(self.job.workspace, self.record.key) if self.config.needs_copy() else None
        fresh = Session(self.config, self.job.workspace, hints.hops or 1, copy, is_in_worktree=bool(hints.worktree))
        running = await self.pool.take(self.record.key, self.record.stamp, like=fresh)
        session = running or fresh
        try:
            if running is None:
                await self._open(session)
            elif session.copy and self.job.answer is None:
                await session.copy.refresh()
            outcome = await self._take_turn(session)
        except BaseException:
            await session.aclose()  # Only that is sure to stop whatever it was doing.
            raise
        self.pool.keep(self.record.key, self.record.stamp, session)
        return outcome

    async def _open(self, session: Session) -> None:
        record = self.record
        await session.open(record.session_id if record.folder == str(session.folder) else "")
        if session.id == record.session_id and not self.config.profile.restarts_totals:
            session.totals = record.totals

    async def _take_turn(self, session: Session) -> Reply | Question:
        turn = Turn(self.config, session, self.job, self.work)
        try:
            await self._begin(session, turn)
            outcome = await turn.follow(partial(self._store, session))
        except BaseException:
            await turn.interrupt()
            raise
        if isinstance(outcome, Question):
            self.job.state[self.job.channel.task_id] = self.work.model_dump(mode="json")
        elif session.copy:
            outcome = await self._out_of_the_copy(outcome, session.copy)
        self.record.instructions = self.config.instructions
        self._remember(session)
        return outcome

    async def _begin(self, session: Session, turn: Turn) -> None:
        """Prompts the agent, unless it is still waiting for this very answer."""
        answer, work = self.job.answer, self.work
        is_waited_for = session.is_waiting and work.stamp == self.record.stamp
        work.stamp = self.record.stamp = _token()
        if answer is not None:
            answers = work.granted if is_approval(answer) else work.denied
            answers.append(work.question)
            # Only a prompt can carry a person's own words.
            if is_waited_for and (is_approval(answer) or answer.strip().lower().rstrip(".") in _PLAIN_NO):
                return
        if session.held and not await turn.interrupt():
            raise AgentError(f"{session.program.name} did not stop its earlier turn, so it was ended. Ask again.")
        blocks = await in_thread(self._prompt, session)
        if session.id != self.record.session_id and self.record.session_id:
            self.job.progress("Its earlier session could not be loaded, so a new one is told the conversation")
        await self._store(session)
        session.prompt(blocks)

    def _prompt(self, session: Session) -> list[Json]:
        job, is_new = self.job, session.id != self.record.session_id
        opening = []
        if is_new:
            self.record.instructions = None
        if self.record.instructions != self.config.instructions:
            opening.append(self.config.instructions)
        if self.record.instructions is None:
            opening += [self.config.profile.project_instructions(session.setup), prompts.recap(job.history)]
        if session.copy and str(job.workspace) in "".join([job.text, *opening]):
            opening.append(f"You work in {session.folder}, a copy of {job.workspace}. Use the copy for every path.")
        blocks = [prompts.text_block(f"{text}\n\n") for text in opening if text]
        if is_new or job.answer is None:
            blocks += prompts.request_blocks(job, session.save, takes_images=session.takes_images)
        if job.answer is not None:
            blocks.append(prompts.text_block("\n\n" + prompts.after_pause(self.work.question, job.answer)))
        return blocks

    async def _out_of_the_copy(self, reply: Reply, copy: Copy) -> Reply:
        changed = await in_thread(copy.changes)
        gaps = list(reply.gaps)
        if changed:
            names = ", ".join(changed[:_FILES_NAMED]) + (" and more" if len(changed) > _FILES_NAMED else "")
            gaps.append(f"Its changes to {names} were thrown away, because its `access` is read.")
        return replace(reply, text=reply.text.replace(str(copy.folder), str(self.job.workspace)), gaps=tuple(gaps))

    async def _store(self, session: Session) -> None:
        """A turn that fails or is canceled is still part of its session, and what it used must not count twice."""
        self._remember(session)
        await self.job.channel.keep_state()

    def _remember(self, session: Session) -> None:
        record = self.record
        record.session_id, record.folder = session.id, str(session.folder)
        record.totals = session.totals
        # A worktree's session goes when the worktree has.
        sessions = {path: each for path, each in self.job.state.get("sessions", {}).items() if Path(path).is_dir()}
        self.job.state["sessions"] = sessions | {str(self.job.workspace): record.model_dump(mode="json")}
