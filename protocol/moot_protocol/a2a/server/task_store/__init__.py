"""An agent's tasks and conversations, kept so that they outlive its process and its replicas can share them."""

from moot_protocol.a2a.server.task_store.canceling import (
    STOP_POLL_SECONDS,
    are_canceled,
    cancel_stored_task,
    once_stopped,
)
from moot_protocol.a2a.server.task_store.pruning import prune_tasks
from moot_protocol.a2a.server.task_store.records import AgentRecord, export_tasks, import_tasks
from moot_protocol.a2a.server.task_store.store import Claim, TaskStore, later

__all__ = [
    "STOP_POLL_SECONDS",
    "AgentRecord",
    "Claim",
    "TaskStore",
    "are_canceled",
    "cancel_stored_task",
    "export_tasks",
    "import_tasks",
    "later",
    "once_stopped",
    "prune_tasks",
]
