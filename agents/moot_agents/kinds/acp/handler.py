"""Finding a job its session: one whose program still runs, or else one in a program that is started for it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from importlib import import_module

from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.copies import Copy
from moot_agents.kinds.acp.pool import Pool
from moot_agents.kinds.acp.program import AgentProgram, remove_leftovers
from moot_agents.kinds.acp.record import SessionRecord, Work
from moot_agents.processes.threads import in_thread
from moot_core import Handler, Job, Question, Reply


@asynccontextmanager
async def acp_handler(config: AcpConfig) -> AsyncIterator[Handler]:
    await in_thread(remove_leftovers)
    async with aclosing(Pool()) as pool:
        yield partial(_handle, config, pool)


async def _handle(config: AcpConfig, pool: Pool, job: Job) -> Reply | Question:
    record, work = SessionRecord.of(job), Work.taken_from(job)
    copy = Copy(job.workspace, record.key) if config.needs_copy() else None
    program = AgentProgram(config, job.workspace, job.channel.hints, copy)
    # After a failure or a cancel, only ending the program is sure to stop whatever it was doing.
    async with pool.locked(record.key), AsyncExitStack() as on_failure:
        session = await pool.take(record.key, record.stamp, like=program)
        if session is None:
            on_failure.push_async_callback(program.aclose)
            await program.start()
            await in_thread(import_module, "acp")  # The SDK takes a second to load, so it does that meanwhile.
        from moot_agents.kinds.acp.call import Call
        from moot_agents.kinds.acp.session import Session

        session = session or Session(config, program)
        on_failure.push_async_callback(session.aclose)
        outcome = await Call(config, session, job, record, work).run()
        on_failure.pop_all()
        pool.keep(record.key, record.stamp, session)
    return outcome
