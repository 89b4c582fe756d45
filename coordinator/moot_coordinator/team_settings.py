"""What a team is, apart from its agents, and which requests it takes."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from moot_coordinator.access.config import Auth
from moot_coordinator.access.permissions import hidden_among
from moot_coordinator.directory import Roster
from moot_coordinator.flows import Step
from moot_coordinator.flows.behind_approval import EVERYONE, guarded_names, named_in, ways_to
from moot_coordinator.flows.plan import MOST_STEPS, PLAN, Plan, PlanStep, stored_plan
from moot_coordinator.flows.validation import reachable
from moot_coordinator.journal.store import Gate
from moot_coordinator.team_client import Request
from moot_coordinator.team_view import TeamView
from moot_core import AgentError, Limits
from moot_core.config import Budget, unknown
from moot_core.errors import Refusal
from moot_core.sizes import check_sizes
from moot_core.users import Caller, User

MAX_HOPS = 8
# It goes in an index, whose entries PostgreSQL bounds.
_LONGEST_THREAD = 500

# Why a saved edit is not in force: the team file or its `.env` is refused, the examples are, or it needs a restart.
Cause = Literal["team_file", "examples", "restart"]
# The details of each cause that holds.
Unapplied = dict[Cause, str]


class Hidden(Refusal):
    """The request names what its caller may not use. To them it reads as if there were no such name."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class WorktreeHost:
    """Where worktrees are made, and how a `setup` command is run in one. That raises AgentError if it fails.

    `own_files` are how the real paths of Moot's own files start. `holds_secrets` takes a folder and a path in it.
    """

    folder: Path
    own_files: Sequence[str]
    run_setup: Callable[[Sequence[str], Path], Awaitable[None]]
    holds_secrets: Callable[[Path, str], bool]


@dataclass(frozen=True)
class TeamSettings:
    """`flows` includes `main`. `hops` counts the teams above this process, when an agent's program started it."""

    name: str
    description: str
    flows: Mapping[str, Step]
    workspace: Path
    worktree_host: WorktreeHost
    budget: Budget | None = None
    limits: Limits = field(default_factory=Limits)
    caller_approves: bool = False
    hops: int = 0
    auth: Auth | None = None
    # Those that agents have as tools. Any run may come to call such an agent.
    tool_flows: Sequence[str] = ()
    # The keys of the shared state that a server's callers may set.
    settable: Sequence[str] = ()
    # The agents that say `internal: false`.
    kept_public: frozenset[str] = frozenset()
    # Who may use each agent and flow that is not for everybody.
    users: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whoever follows the team's files keeps it current.
    unapplied: Unapplied = field(default_factory=dict)
    _needed: dict[str, tuple[dict[str, Step], dict[str, Any]]] = field(default_factory=dict, init=False, repr=False)

    def hidden_from(self, caller: Caller) -> frozenset[str]:
        """The agents and flows that they may not use. `UNNAMED` may use only what everybody may."""
        return hidden_among(self.users, caller)

    def unapplied_for(self, caller: Caller) -> Unapplied:
        """The details may quote any part of the files, whatever `users` say, so only admins get them."""
        if self.auth and caller.all_names.isdisjoint(self.auth.admins):
            return dict.fromkeys(self.unapplied, "")
        return dict(self.unapplied)

    def seen_by(self, caller: Caller, roster: Roster) -> TeamView:
        hidden = self.hidden_from(caller)
        roster = roster.without(hidden)
        flows = {name: flow for name, flow in self.flows.items() if name not in hidden}
        return TeamView(hidden, roster, flows, self.open_agents(roster))

    @property
    def public_flows(self) -> dict[str, Step]:
        return {name: flow for name, flow in self.flows.items() if not flow.internal}

    def open_agents(self, roster: Roster) -> list[str]:
        """Those that a caller may ask for by name."""
        return [name for name in roster.public if not self._is_behind_approval(name)]

    def _is_behind_approval(self, agent: str) -> bool:
        """Such an agent cannot be made internal, or `all` would leave it out."""
        return self._open_names is not None and agent not in self._open_names

    @cached_property
    def _open_names(self) -> set[str] | None:
        """None, unless the flows say `all` only after an approval."""
        if EVERYONE not in guarded_names(self.flows, {}):
            return None
        return named_in(self.flows) | self.kept_public

    def flows_for(self, to: str | list[PlanStep]) -> tuple[dict[str, Step], dict[str, Any]]:
        """The flows that a run needs, and the copy of them that it stores."""
        if not isinstance(to, str):
            return self._flows_for_plan(to)
        if to not in self._needed:
            flows = reachable(to, self.flows)
            for tool in self.tool_flows:
                flows |= reachable(tool, self.flows)
            copy = {
                name: flow.model_dump(mode="json", exclude_defaults=True, exclude={"internal"})
                for name, flow in flows.items()
            }
            self._needed[to] = flows, copy
        return self._needed[to]

    def _flows_for_plan(self, steps: list[PlanStep]) -> tuple[dict[str, Step], dict[str, Any]]:
        flows: dict[str, Step] = {PLAN: Plan.of(steps)}
        copy = {PLAN: stored_plan(steps)}
        for step in steps:
            its_flows, its_copy = self.flows_for(step.agent)
            flows |= its_flows
            copy |= its_copy
        return flows, copy

    def bounds(self, user: Caller) -> tuple[list[Gate], tuple[str, dict[str, Any]] | None]:
        """The gates that the user's new run must pass, and their daily budget with its key."""
        team = Gate(None, self.limits.runs, self.limits.runs_per_minute, "limits")
        if not (self.auth and isinstance(user, User) and user.name):
            return [team], None
        quota, key = self.auth.quota(user)
        daily = (key, quota.budget.model_dump(exclude_none=True)) if quota.budget else None
        return [Gate(user.name, quota.runs, quota.runs_per_minute, key), team], daily

    def check(self, request: Request, to: str | list[PlanStep], roster: Roster, caller: Caller) -> None:
        """Raises Refusal for a request that can never be taken."""
        steps = [PlanStep(to)] if isinstance(to, str) else to
        if not 1 <= len(steps) <= MOST_STEPS:
            raise Refusal(f"The plan has {len(steps):,} steps. Name from 1 to {MOST_STEPS} agents or flows.")
        for step in steps:
            self._check_recipient(step.agent, roster, caller)
        if not (request.text.strip() or request.data is not None or request.files):
            raise Refusal("The request is empty. Say what the team should do.")
        if request.thread and (len(request.thread) > _LONGEST_THREAD or "\0" in request.thread):
            raise Refusal(f"A thread's id is text of at most {_LONGEST_THREAD} characters. Choose another.")
        if max(request.hops, self.hops) >= MAX_HOPS:
            raise Refusal(f"The request has made {MAX_HOPS} hops between teams, the most allowed. Is there a circle?")
        instructions = [step.instruction for step in steps if step.instruction]
        try:
            check_sizes(request.data, request.files, self.limits)
            size = len(to_json([request.text, request.data, request.files, request.thread, *instructions]))
        except AgentError as error:
            raise Refusal(str(error)) from error
        except ValueError as error:
            raise Refusal("The request must be valid Unicode text, and its data plain JSON.") from error
        most = self.limits.request_bytes
        if size > most:
            raise Refusal(f"The request is over {most:,} bytes. Send less, or raise limits.request_bytes.")

    def _check_recipient(self, to: str, roster: Roster, caller: Caller) -> None:
        hidden = self.hidden_from(caller)
        if to in hidden:
            raise Hidden(self._unknown(to, roster, caller), to)
        if to in self.flows and not self.flows[to].internal:
            return
        if to in roster.members and not roster.members[to].policy.internal:
            if not self._is_behind_approval(to):
                return
            flows = " or ".join(map(repr, self._ways_to(EVERYONE, hidden) or ["main"]))
            raise Refusal(
                f"The flows reach {to!r} only after an approval. Ask the flow {flows} instead, "
                "or give the agent `internal: false` in the team file."
            )
        ways = self._ways_to(to, hidden)
        if ways:
            flows = " or ".join(map(repr, ways))
            raise Refusal(f"{to!r} is internal, so only a flow may call it. Ask the flow {flows} instead.")
        raise Refusal(self._unknown(to, roster, caller))

    def _ways_to(self, name: str, hidden: frozenset[str]) -> list[str]:
        return [flow for flow in ways_to(name, self.flows) if flow not in hidden]

    def _unknown(self, to: str, roster: Roster, caller: Caller) -> str:
        team = self.seen_by(caller, roster)
        message = unknown("agent or flow", to[:80], [*team.open_agents, *team.public_flows])
        return message[0].upper() + message[1:]
