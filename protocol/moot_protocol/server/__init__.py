"""Serves a `TaskService` as an A2A agent, on the SDK's routes."""

import os

# The SDK reads this when it is imported. Its own tracing costs about a third of a call's CPU, even with no exporter.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

from moot_protocol.server.app import create_app
from moot_protocol.server.host import AgentHost
from moot_protocol.server.serve import serving

__all__ = ["AgentHost", "create_app", "serving"]
