"""The replies that a step's `cache` keeps."""

from pydantic import TypeAdapter

from moot_coordinator.directory import Member
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.paths import is_under
from moot_coordinator.journal.state import CallState, RunState
from moot_coordinator.journal.writer import Journal
from moot_core import Reply

_REPLY = TypeAdapter(Reply)


async def recall(journal: Journal, member: Member | None, fingerprint: str, seconds: float) -> Reply | None:
    stored = await journal.store.cache.recall(_key(journal.state, member, fingerprint), seconds)
    return _REPLY.validate_json(stored) if stored else None


async def remember(journal: Journal, member: Member | None, call: CallState, reply: Reply, seconds: float) -> None:
    if reply.gaps or _may_have_asked(journal.state, call):
        return
    if any(is_under(step, call.path) for step in journal.state.worktrees):  # A flow among its tools made a patch.
        return
    key = _key(journal.state, member, call.digest)
    await journal.store.cache.remember(key, seconds, _REPLY.dump_json(reply).decode())


def _key(run: RunState, member: Member | None, fingerprint: str) -> str:
    return digest(run.started.user, run.started.workspace, fingerprint, member and member.policy.version)


def _may_have_asked(run: RunState, call: CallState) -> bool:
    """Whether a person had a say in the reply, through this agent or any agent or flow that it used as a tool."""
    if len(call.exchanges) == 1:
        return False
    if run.started.retry_of:  # It may have reused what a person said in an earlier run.
        return True
    if any(is_under(asked.path, call.path) for asked in run.asked.values()):
        return True
    below = [each for each in run.calls.values() if is_under(each.path, call.path)]
    pauses = (exchange.paused for each in below for exchange in each.exchanges)
    return any(paused and paused.question.kind != "calls" for paused in pauses)
