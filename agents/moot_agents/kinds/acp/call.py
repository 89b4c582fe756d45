"""A job as a turn of a coding agent's session: what it is prompted with, and what is kept afterwards."""

from dataclasses import dataclass, replace

from moot_agents.kinds.acp import prompts
from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.copies import Copy
from moot_agents.kinds.acp.profile import Json
from moot_agents.kinds.acp.record import SessionRecord, Work, new_token
from moot_agents.kinds.acp.session import Session
from moot_agents.kinds.acp.turn import Turn
from moot_agents.processes.threads import in_thread
from moot_core import AgentError, Job, Question, Reply
from moot_core.messages import is_approval

_PLAIN_NO = ("", "n", "no", "reject", "deny")
_FILES_NAMED = 5


@dataclass
class Call:
    config: AcpConfig
    session: Session
    job: Job
    record: SessionRecord
    work: Work

    async def run(self) -> Reply | Question:
        copy = self.session.program.copy
        if not self.session.id:
            await self._open()
        elif copy and self.job.answer is None:
            await copy.refresh()
        turn = Turn(self.config, self.session, self.job, self.work)
        try:
            await self._begin(turn)
            outcome = await turn.follow(self._store)
        except BaseException:
            await turn.interrupt()
            raise
        if isinstance(outcome, Question):
            self.work.put(self.job)
        elif copy:
            outcome = await self._out_of_the_copy(outcome, copy)
        self.record.instructions = self.config.instructions
        self._remember()
        return outcome

    async def _open(self) -> None:
        session, record = self.session, self.record
        await session.open(record.session_id if record.folder == str(session.program.folder) else "")
        if session.id == record.session_id:
            session.totals = record.totals

    async def _begin(self, turn: Turn) -> None:
        """Prompts the agent, unless it is still waiting for this very answer."""
        session, answer, work = self.session, self.job.answer, self.work
        is_waited_for = session.is_waiting and work.stamp == self.record.stamp
        work.stamp = self.record.stamp = new_token()
        if answer is not None:
            answers = work.granted if is_approval(answer) else work.denied
            answers.append(work.question)
            # Only a prompt can carry a person's own words.
            if is_waited_for and (is_approval(answer) or answer.strip().lower().rstrip(".") in _PLAIN_NO):
                return
        if session.held and not await turn.interrupt():
            raise AgentError(f"{session.program.name} did not stop its earlier turn, so it was ended. Ask again.")
        blocks = await in_thread(self._prompt)
        if session.id != self.record.session_id and self.record.session_id:
            self.job.progress("Its earlier session could not be loaded, so a new one is told the conversation")
        await self._store()
        session.prompt(blocks)

    def _prompt(self) -> list[Json]:
        job, program = self.job, self.session.program
        is_new = self.session.id != self.record.session_id
        opening = []
        if is_new:
            self.record.instructions = None
        if self.record.instructions != self.config.instructions:
            opening.append(self.config.instructions)
        if self.record.instructions is None:
            opening += [self.config.profile.project_instructions(program.setup), prompts.recap(job.history)]
        if program.copy and str(job.workspace) in "".join([job.text, *opening]):
            opening.append(f"You work in {program.folder}, a copy of {job.workspace}. Use the copy for every path.")
        blocks = [prompts.text_block(f"{text}\n\n") for text in opening if text]
        takes_images = self.session.takes_images
        if is_new or job.answer is None:
            blocks += prompts.request_blocks(job, program.save, takes_images=takes_images)
        else:
            # What was saved as a file went with the program that asked. The request itself could be done twice.
            blocks += prompts.attachment_blocks(job, program.save, takes_images=takes_images)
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

    async def _store(self) -> None:
        """A turn that fails or is canceled is still part of its session, and what it used must not count twice."""
        self._remember()
        await self.job.channel.keep_state()

    def _remember(self) -> None:
        session, record = self.session, self.record
        record.session_id, record.folder, record.totals = session.id, str(session.program.folder), session.totals
        record.put(self.job)
