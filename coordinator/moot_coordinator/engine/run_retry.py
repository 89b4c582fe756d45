"""What a retry takes over from the runs that it retries: whatever succeeded at the same path with the same input."""

from collections.abc import Sequence

from moot_coordinator.engine.approval_history import Key, grants_of, has_reusable_reply, key_of
from moot_coordinator.journal.decisions import SETTLED
from moot_coordinator.journal.patches import SAVED_AFTER, Saved
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.journal.state import RunState
from moot_core import Reply


class Reusable:
    def __init__(self, earlier: Sequence[RunState] = ()) -> None:
        """`earlier` comes oldest first."""
        self.runs = earlier
        self.replies: dict[Key, Reply] = {}
        self.files_after: dict[Key, Saved | None] = {}
        self.routes: dict[Key, RoutingChoice] = {}
        self.grants = grants_of(earlier)
        self.settled: dict[str, list[int]] = {}
        for run in earlier:
            self.settled |= run.all_decided(SETTLED)
            for call in run.calls.values():
                if call.reply and has_reusable_reply(call, run):
                    self.replies[key_of(call)] = call.reply
                    self.files_after[key_of(call)] = run.decided(call.path, SAVED_AFTER)
            for path, routed in run.routes.items():
                if routed.decision.agents:
                    self.routes[path, routed.digest] = routed.decision
