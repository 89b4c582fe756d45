"""What a retry takes over from the runs that it retries: whatever succeeded at the same path with the same input."""

from collections.abc import Iterable

from moot_coordinator.routing.decision import Decision
from moot_coordinator.runs.log import RunLog, is_under
from moot_protocol import Reply
from moot_protocol.messages import is_approval

Key = tuple[str, str]


class Reusable:
    def __init__(self, earlier: Iterable[RunLog] = ()) -> None:
        """`earlier` comes oldest first."""
        self.replies: dict[Key, Reply] = {}
        self.routes: dict[Key, Decision] = {}
        self.approvals: dict[Key, str] = {}
        self.settled: dict[str, list[int]] = {}
        for log in earlier:
            self.settled |= {path: value for (path, what), value in log.decisions.items() if what == "settled"}
            invalid = [path for path, what in log.decisions if what == "invalid"]
            for call in log.calls.values():
                if call.finished and call.finished.reply and not any(is_under(call.path, path) for path in invalid):
                    self.replies[without_attempts(call.path), call.digest] = call.finished.reply
            for path, routed in log.routes.items():
                if routed.decision.agents:
                    self.routes[path, routed.digest] = routed.decision
            for key, answered in log.answers.items():
                asked = log.asked[key]
                if asked.agent is None and is_approval(answered.text):
                    self.approvals[asked.path, asked.digest] = answered.text


def without_attempts(path: str) -> str:
    return "/".join(part.partition("#")[0] for part in path.split("/"))
