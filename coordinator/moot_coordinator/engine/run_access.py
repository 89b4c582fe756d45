"""What a run may use. It acts for its requester, by the team file as that is at each moment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from moot_coordinator.access.permissions import hidden_among, requester_of
from moot_coordinator.engine.services import Services
from moot_coordinator.flows import Step
from moot_coordinator.flows.scope import Scope
from moot_coordinator.journal.decisions import REFUSED, Decision
from moot_coordinator.journal.paths import without_attempts
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.writer import Journal
from moot_coordinator.team_settings import TeamSettings
from moot_core import Failure

_MAY_ENTER = Decision[bool]("may enter")


class NotAllowed(Exception):
    """A message is about to be sent, and its call has been refused since it began."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class RunAccess:
    """`held` are the settings that came with the run's roster, and `flows` are the run's own.

    What is done on its word must be journalled, since a replay may get another.
    """

    def __init__(self, journal: Journal, services: Services, held: TeamSettings, flows: Mapping[str, Step]) -> None:
        self._journal = journal
        self._services = services
        self._held = held
        self._flows = flows
        self._hidden: frozenset[str] = frozenset()
        self._judged_by: TeamSettings | None = None
        self._judged_groups: Sequence[str] = ()

    @property
    def hidden(self) -> frozenset[str]:
        """The agents and flows that it may not use."""
        settings, run = self._services.settings(), self._journal.state
        if settings is not self._judged_by or run.groups != self._judged_groups:
            self._judged_by, self._judged_groups = settings, run.groups
            users = {**self._users_of_departed(settings), **settings.users}
            self._hidden = hidden_among(users, requester_of(run, settings.auth)) if users else frozenset()
        return self._hidden

    def _users_of_departed(self, settings: TeamSettings) -> dict[str, Sequence[str]]:
        """A run keeps what is taken out of the team file, which must not open that to everybody."""
        users = {**self._held.users, **{name: flow.users for name, flow in self._flows.items() if flow.users}}
        return {name: allowed for name, allowed in users.items() if not self._is_listed(name, settings)}

    def _is_listed(self, name: str, settings: TeamSettings) -> bool:
        member = self._services.directory.members.get(name)
        return name in settings.flows or (member is not None and not member.policy.leased)

    def refusal_of_call(self, scope: Scope, agent: str, drawn_on: Iterable[str] = ()) -> Failure | None:
        """The call needs its agent, all that it is made for, and whatever a reply that it reuses has `drawn_on`."""
        hidden = self.hidden
        if not hidden:
            return None
        name = next((name for name in (*scope.within, agent, *drawn_on) if name in hidden), None)
        return self._refuse(scope.path, name) if name else None

    def refusal_of_flow(self, scope: Scope, name: str) -> Failure | None:
        """One that had no `users` when the run began is not stopped here, but each call inside it is."""
        if not self._flows[name].users:
            return None
        if self._journal.pinned(scope.path, _MAY_ENTER, lambda: name not in self.hidden):
            return None
        return self._refuse(scope.path, name)

    def _refuse(self, path: str, name: str) -> Failure:
        self._journal.pinned(path, REFUSED, lambda: name)
        who = self._journal.state.started.user or "A caller with no name"
        message = f"{who} is not among the `users` of {name}. Ask whoever runs the team for access."
        return Failure("unauthorized", message, "unstarted")


def tools_used(*runs: RunState) -> dict[str, set[str]]:
    """By a call's path, the agents and flows that it used as tools, among the other parts of their paths."""
    used: defaultdict[str, set[str]] = defaultdict(set)
    for run in runs:
        paths = [call.path for call in run.calls.values() if call.reply]
        paths += [flow for flow, may_enter in run.all_decided(_MAY_ENTER).items() if may_enter]
        for path in paths:
            parts = without_attempts(path).split("/")
            for depth, part in enumerate(parts):
                if part.startswith("@calls"):
                    used["/".join(parts[:depth])].update(parts[depth:])
    return used
