"""What all the runs of a process share."""

from collections.abc import Callable
from dataclasses import dataclass

from moot_coordinator.access.config import Auth
from moot_coordinator.access.reads_under_way import ReadsUnderWay
from moot_coordinator.directory import Directory
from moot_coordinator.engine.approval_webhook import ApprovalWebhook
from moot_coordinator.engine.concurrency_limit import ConcurrencyLimit
from moot_coordinator.engine.metrics import RunMetrics
from moot_coordinator.journal.event_bus import EventBus
from moot_coordinator.journal.store import RunStore
from moot_coordinator.routing.lesson_book import LessonBook
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_coordinator.team_settings import TeamSettings, WorktreeHost
from moot_core import Limits


@dataclass(frozen=True)
class Services:
    store: RunStore
    bus: EventBus
    directory: Directory
    matcher: SkillMatcher
    lessons: LessonBook
    limits: Limits
    metrics: RunMetrics
    approval_webhook: ApprovalWebhook
    concurrency: ConcurrencyLimit
    reads: ReadsUnderWay
    # These three give what the team file says now.
    settings: Callable[[], TeamSettings]
    auth: Callable[[], Auth | None]
    worktree_host: Callable[[], WorktreeHost]
