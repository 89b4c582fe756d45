"""Serves a `TaskService` as an A2A agent, on the SDK's routes."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# The SDK reads this when it is imported. Its own tracing costs about a third of a call's CPU, even with no exporter.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

if TYPE_CHECKING:
    from moot_core.http.serving import serving
    from moot_protocol.a2a.server.agent_host import AgentHost
    from moot_protocol.a2a.server.app import create_app

__all__ = ["AgentHost", "create_app", "serving"]

_HOMES = {"AgentHost": f"{__name__}.agent_host", "create_app": f"{__name__}.app", "serving": "moot_core.http.serving"}


def __getattr__(name: str) -> Any:
    """The SDK takes a second to load, and a cancel that only needs the task store must not wait for it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
