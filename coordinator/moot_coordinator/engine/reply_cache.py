"""The replies that a step's `cache` keeps."""

from collections.abc import Set

from pydantic import TypeAdapter

from moot_coordinator.directory import Member
from moot_coordinator.engine.run_access import tools_used
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.paths import is_under, without_attempts
from moot_coordinator.journal.state import CallState, RunState
from moot_coordinator.journal.writer import Journal
from moot_core import Reply

_REPLY = TypeAdapter(Reply)


async def recall(
    journal: Journal, member: Member | None, fingerprint: str, hidden: Set[str], seconds: float
) -> Reply | None:
    stored = await journal.store.cache.recall(_key(journal.state, member, fingerprint, hidden), seconds)
    return _REPLY.validate_json(stored) if stored else None


async def remember(
    journal: Journal, member: Member | None, call: CallState, reply: Reply, hidden: Set[str], seconds: float
) -> None:
    if reply.gaps or _may_have_asked(journal.state, call):
        return
    if any(is_under(step, call.path) for step in journal.state.worktrees):  # A flow among its tools made a patch.
        return
    if _has_lost_a_tool(journal.state, call, hidden):
        return
    key = _key(journal.state, member, call.digest, hidden)
    await journal.store.cache.remember(key, seconds, _REPLY.dump_json(reply).decode())


def _key(run: RunState, member: Member | None, fingerprint: str, hidden: Set[str]) -> str:
    """A reply may hold what its agent's tools gave, so it is only for a user who may still use the same."""
    withheld = sorted(hidden) if member and member.policy.may_call else []
    return digest(run.started.owner, run.started.workspace, fingerprint, member and member.policy.version, *withheld)


def _has_lost_a_tool(run: RunState, call: CallState, hidden: Set[str]) -> bool:
    """Whether the call used an agent or flow that the user may no longer use."""
    if not hidden or len(call.exchanges) == 1:
        return False
    return not hidden.isdisjoint(tools_used(run).get(without_attempts(call.path), ()))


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
