"""What all pages share."""

from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.state import RunState


@dataclass(frozen=True)
class Page:
    template: str
    values: dict[str, Any] = field(default_factory=dict)
    status: int = 200


async def requested_run(coordinator: Coordinator, request: Request) -> RunState:
    return await coordinator.state(request.path_params["run_id"], request.state.user)
