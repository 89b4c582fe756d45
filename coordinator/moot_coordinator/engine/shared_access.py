"""What of a thread's shared state an agent is sent, and what its reply may depend on."""

from collections.abc import Mapping

from pydantic_core import to_json

from moot_coordinator.directory import Member
from moot_coordinator.flows.scope import Scope
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.ids import digest
from moot_core.shared_state import Readable, State, part_of

_READS = Decision[Readable]("reads")


def shared_for(member: Member, shared: State, exchange: int) -> str | None:
    """An answer states even an empty state, or the agent would go on with the one that came with the request."""
    keys = member.policy.shared_keys
    if not keys or not (shared or exchange):
        return None
    return to_json(part_of(shared, keys)).decode()


def with_shared(fingerprint: str, scope: Scope, agent: str) -> str:
    """A call's digest, which is unchanged if the agent can read nothing that is set."""
    if not scope.frame.shared:
        return fingerprint
    keys = scope.run.pinned(scope.path, _READS, lambda: _keys_behind(agent, scope.run.directory.members))
    readable = part_of(scope.frame.shared, keys)
    return digest(fingerprint, sorted(readable.items())) if readable else fingerprint


def _keys_behind(name: str, members: Mapping[str, Member]) -> Readable:
    """Its own, and those of the agents that it has as tools. A flow among them may read any."""
    if name not in members:
        return "all"
    policy = members[name].policy
    found = [policy.shared_keys, *(_keys_behind(tool, members) for tool in policy.may_call.values())]
    if "all" in found:
        return "all"
    return tuple(dict.fromkeys(key for keys in found for key in keys))
